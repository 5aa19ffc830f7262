/* All that a recording knows of one op at one step. */
#include "debugger/questions/answer.h"
#include "history/ask/words.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/uses.h"
#include "ir/print/print.h"

enum { MAX_LISTED = 50, TERM_LIMIT = 120 };

typedef struct {
    History *history;
    const Ir *ir;
    const IrOp *op;
    IrDominance *dominance;
    IrUses *uses;
    uint32_t most; /* in each list */
    size_t term_limit;
    bool is_imported;
} Info;

static json_t *term_text(const Info *info, uint32_t term) {
    g_autoptr(GString) text = g_string_new("");
    if (!info->is_imported)
        ir_print_term(ir_terms(info->ir), term, info->term_limit, true, text, NULL);
    return data_of_name(text->str);
}

static json_t *describe_step(const Info *info, int64_t number) {
    HistoryStep step;
    if (!history_step(info->history, number, &step))
        return json_null();
    return DATA_ADD(data_of_step(info->history, &step),
                    FIELD("cxx", data_of_cxx(info->history, number, info->op->node.id)),
                    FIELD("reasons", data_of_reasons(info->history, number)));
}

static json_t *describe_operand(const Info *info, uint32_t index) {
    const IrOp *op = info->op;
    const IrValue *value = ir_value(info->ir, op->refs[index]);
    json_t *operand = DATA(FIELD("name", data_take_text(ir_print_name(info->ir, op->refs[index]))),
                           FIELD("type", term_text(info, op->form->operand_types[index])),
                           FIELD("definition", json_null()));
    if (!value)
        return operand;
    const IrOp *owner = ir_value_owner(value);
    const IrBlock *block = ir_value_op(value) ? NULL : ir_value_block(value);
    json_t *definition =
        DATA(FIELD("op", owner->form->name), FIELD("op_id", owner->node.id),
             FIELD("block", block ? block->name : NULL), FIELD("index", value->index),
             FIELD("dominates", ir_use_is_dominated(info->dominance, value, op)));
    return DATA_ADD(operand, FIELD("definition", definition));
}

static json_t *describe_successor(const Info *info, uint32_t index) {
    uint32_t id = ir_op_successor(info->op, index);
    const IrBlock *block = ir_block(info->ir, id);
    return DATA(
        FIELD("name", data_take_text(ir_print_name(info->ir, id))),
        FIELD("first_op_id", data_of_id(block && block->first ? block->first->node.id : 0)));
}

static json_t *describe_value(const Info *info, const IrValue *value) {
    const GArray *list = ir_uses_of(info->uses, value->node.id);
    json_t *uses = json_array();
    for (guint i = 0; i < MIN(list->len, info->most); i++) {
        IrUse use = g_array_index(list, IrUse, i);
        json_array_append_new(
            uses,
            DATA_ADD(data_of_op(info->ir, use.user), FIELD("operand", use.index),
                     FIELD("dominated", ir_use_is_dominated(info->dominance, value, use.user))));
    }
    return DATA(FIELD("name", data_take_text(ir_print_name(info->ir, value->node.id))),
                FIELD("type", term_text(info, value->type)), FIELD("uses", uses),
                FIELD("use_count", list->len));
}

static json_t *describe_result(const Info *info, uint32_t index) {
    return describe_value(info, &info->op->results[index]);
}

static json_t *describe_region(const Info *info, uint32_t index) {
    const IrRegion *region = &info->op->regions[index];
    int64_t blocks = 0;
    for (const IrBlock *block = region->first; block; block = block->next)
        blocks++;
    uint32_t count = region->first ? region->first->argument_count : 0;
    json_t *arguments = json_array();
    for (uint32_t i = 0; i < MIN(count, info->most); i++)
        json_array_append_new(arguments, describe_value(info, region->first->arguments[i]));
    return DATA(FIELD("blocks", blocks),
                FIELD("graph", json_boolean(ir_region_is_graph(region) && !info->is_imported)),
                FIELD("arguments", arguments), FIELD("argument_count", count));
}

static json_t *list(const Info *info, uint32_t count, json_t *(*describe)(const Info *, uint32_t)) {
    json_t *items = json_array();
    for (uint32_t i = 0; i < MIN(count, info->most); i++)
        json_array_append_new(items, describe(info, i));
    return items;
}

static json_t *describe_entries(const Info *info, const IrNamedTerm *entries, uint32_t count) {
    json_t *items = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(
            items, DATA(FIELD("name", ir_term_start(ir_terms(info->ir), entries[i].name)),
                        FIELD("value", term_text(info, entries[i].value))));
    return items;
}

static json_t *describe_traits(const IrOp *op) {
    static const struct {
        WireTrait trait;
        const char *name;
    } TRAITS[] = {{WIRE_TRAIT_UNREGISTERED, "unregistered"},
                  {WIRE_TRAIT_TERMINATOR, "terminator"},
                  {WIRE_TRAIT_RETURN_LIKE, "return-like"},
                  {WIRE_TRAIT_ISOLATED, "isolated from above"},
                  {WIRE_TRAIT_SYMBOL_TABLE, "symbol table"},
                  {WIRE_TRAIT_NO_TERMINATOR, "no terminator"},
                  {WIRE_TRAIT_REGION_BRANCH, "region branch"},
                  {WIRE_TRAIT_CONSTANT, "constant"},
                  {WIRE_TRAIT_COMMUTATIVE, "commutative"},
                  {WIRE_TRAIT_NO_MEMORY_EFFECT, "no memory effect"},
                  {WIRE_TRAIT_RECURSIVE_EFFECTS, "the effects of its body"}};
    json_t *names = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(TRAITS); i++)
        if (ir_op_has(op, TRAITS[i].trait))
            json_array_append_new(names, json_string(TRAITS[i].name));
    return names;
}

static json_t *describe_block(const Info *info) {
    const IrBlock *block = info->op->block;
    if (!block)
        return json_null();
    const IrOp *parent = block->region->op;
    const IrFlowNode *node = ir_flow_node(info->dominance, block);
    json_t *dominators = json_array();
    int64_t count = 0;
    for (const IrFlowNode *above = node->dominator; above; above = above->dominator)
        if (count++ < info->most)
            json_array_append_new(dominators, history_json_text(above->block->name));
    return DATA(FIELD("name", block->name),
                FIELD("position", ir_op_position(info->dominance, info->op)),
                FIELD("region", block->region - parent->regions), FIELD("op", parent->form->name),
                FIELD("op_id", parent->node.id), FIELD("graph", ir_region_is_graph(block->region)),
                FIELD("reachable", node->reachable), FIELD("dominators", dominators),
                FIELD("dominator_count", count));
}

static json_t *describe(const Info *info, int64_t step) {
    const IrOp *op = info->op;
    const IrForm *form = op->form;
    int64_t touched = ir_op_stamp(op).touched;
    json_t *row = DATA_ADD(
        data_of_op(info->ir, op), FIELD("step", step),
        FIELD("invalid", json_boolean(op->flags & WIRE_OP_INVALID)),
        FIELD("imported", info->is_imported), FIELD("made_by", describe_step(info, op->stamp.born)),
        FIELD("changed_by", touched == op->stamp.born ? NULL : describe_step(info, touched)),
        FIELD("operands", list(info, form->operand_count, describe_operand)),
        FIELD("operand_count", form->operand_count),
        FIELD("successors", list(info, form->successor_count, describe_successor)),
        FIELD("successor_count", form->successor_count),
        FIELD("results", list(info, form->result_count, describe_result)),
        FIELD("result_count", form->result_count),
        FIELD("regions", list(info, form->region_count, describe_region)));
    if (info->is_imported)
        return row;
    HistoryLocation location = history_op_location(ir_terms(info->ir), op->location);
    return DATA_ADD(
        row, FIELD("properties", describe_entries(info, form->properties, form->property_count)),
        FIELD("opaque_properties", term_text(info, form->opaque_properties)),
        FIELD("attributes", describe_entries(info, form->attributes, form->attribute_count)),
        FIELD("traits", describe_traits(op)), FIELD("loc", term_text(info, op->location.text)),
        FIELD("source", data_of_source(info->history, location)),
        FIELD("block", describe_block(info)));
}

static bool is_own_value(uint32_t node, const void *context) {
    const Info *info = context;
    const IrValue *value = ir_value(info->ir, node);
    return value && ir_value_owner(value) == info->op;
}

static bool answer_info(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                        GError **error) {
    if (data_flag(arguments, "cfg"))
        return question_cfg.answer(scope, arguments, answer, error);
    AnswerOp found;
    if (!answer_op(scope, arguments, answer, &found, error))
        return false;
    bool is_full = data_flag(arguments, "full");
    g_autoptr(IrDominance) dominance = ir_dominance_new(found.ir);
    Info info = {.history = scope->history,
                 .ir = found.ir,
                 .op = found.op,
                 .dominance = dominance,
                 .most = is_full ? UINT32_MAX : MAX_LISTED,
                 .term_limit = is_full ? 0 : TERM_LIMIT,
                 .is_imported = history_is_imported(scope->history)};
    /* Finding the users walks the nearest isolated op around it. */
    g_autoptr(IrUses) uses = found.op->form->result_count || found.op->form->region_count
                                 ? ir_uses_new(ir_use_scope(found.op), is_own_value, &info)
                                 : NULL;
    info.uses = uses;
    answer_row(answer, describe(&info, found.target.step));
    return true;
}

const Question question_info = {
    "info", "Show an op's types, attributes, source and users", answer_info,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_REQUIRED),
                   QUESTION_SWITCH_OPTION(
                       "cfg", "Draw the control flow and the dominator tree in or around OP"),
                   QUESTION_SWITCH_OPTION("full", "Do not shorten long lists, constants and types"),
                   QUESTION_STEP_OPTION}};
