#include "history/ask/details.h"

#include "history/ask/words.h"
#include "ir/analysis/dominance.h"
#include "ir/analysis/uses.h"
#include "ir/print/print.h"

/* In each list. */
enum { MAX_SHOWN = 50 };

typedef struct {
    HistoryReport *report;
    History *history;
    const Ir *ir;
    int64_t step;
    const IrOp *op;
    IrDominance *dominance;
    bool imported;
} Details;

/* A line that leads to `about`. */
#define ADD(details, about, ...)                                                                   \
    history_report_add((details)->report, (details)->step, (about)->node.id, __VA_ARGS__)

static void add_heading(Details *details, const char *heading) {
    history_report_add(details->report, HISTORY_NONE, 0, "%s", heading);
}

static void add_rest(Details *details, size_t count) {
    if (count > MAX_SHOWN)
        ADD(details, details->op, "    and %zu more", count - MAX_SHOWN);
}

static char *type_text(const Details *details, uint32_t type) {
    return history_words_term(ir_terms(details->ir), details->imported ? 0 : type);
}

static void add_step(Details *details, const char *what, int64_t number) {
    HistoryStep step;
    if (!history_step(details->history, number, &step))
        return;
    g_autofree char *title = history_words_step(&step);
    history_report_add(details->report, number, details->op->node.id,
                       "%s step %" G_GINT64_FORMAT ", %s", what, number, title);
    history_report_add_causes(details->report, details->history, number, details->op->node.id,
                              "  ");
}

static void add_operand(Details *details, uint32_t index) {
    const IrOp *op = details->op;
    const IrValue *value = ir_value(details->ir, op->refs[index]);
    g_autofree char *name = ir_print_name(details->ir, op->refs[index]);
    g_autofree char *type = type_text(details, op->form->operand_types[index]);
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "  #%u %s%s%s  ", index, name, *type ? " : " : "", type);
    if (!value) {
        ADD(details, op, "%s<- nothing in the IR defines it", line->str);
        return;
    }
    const IrOp *owner = ir_value_op(value);
    if (owner) {
        g_string_append_printf(line, "<- %s", owner->form->name);
    } else {
        const IrBlock *block = ir_value_block(value);
        owner = block->region->op;
        g_string_append_printf(line, "<- argument #%u of ^%s in %s", value->index, block->name,
                               owner->form->name);
    }
    ADD(details, owner, "%s%s", line->str,
        ir_use_is_dominated(details->dominance, value, op) ? "" : ", which DOES NOT DOMINATE it");
}

static bool is_own_value(uint32_t node, const void *context) {
    const Details *details = context;
    const IrValue *value = ir_value(details->ir, node);
    return value && ir_value_owner(value) == details->op;
}

static void add_value(Details *details, const IrValue *value, const IrUses *uses) {
    const GArray *list = ir_uses_of(uses, value->node.id);
    guint count = list->len;
    g_autofree char *type = type_text(details, value->type);
    ADD(details, details->op, "  %%%s%s%s  %u use%s", value->name, *type ? " : " : "", type, count,
        history_plural(count));
    for (guint i = 0; i < MIN(count, MAX_SHOWN); i++) {
        IrUse use = g_array_index(list, IrUse, i);
        g_autofree char *text = ir_print_op_summary(details->ir, use.user);
        ADD(details, use.user, "    %s#%u of %s",
            ir_use_is_dominated(details->dominance, value, use.user) ? "" : "NOT DOMINATED: ",
            use.index, text);
    }
    add_rest(details, count);
}

static void add_regions(Details *details, const IrUses *uses) {
    const IrOp *op = details->op;
    for (uint32_t i = 0; i < MIN(op->form->region_count, MAX_SHOWN); i++) {
        const IrRegion *region = &op->regions[i];
        int64_t blocks = 0;
        for (const IrBlock *block = region->first; block; block = block->next)
            blocks++;
        ADD(details, op, "Region #%u: %" G_GINT64_FORMAT " block%s%s", i, blocks,
            history_plural(blocks),
            ir_region_is_graph(region) && !details->imported ? ", a graph region" : "");
        uint32_t count = region->first ? region->first->argument_count : 0;
        for (uint32_t argument = 0; argument < MIN(count, MAX_SHOWN); argument++)
            add_value(details, region->first->arguments[argument], uses);
        add_rest(details, count);
    }
}

static void add_values(Details *details) {
    const IrOp *op = details->op;
    const IrForm *form = op->form;
    if (form->operand_count)
        add_heading(details, "Operands");
    for (uint32_t i = 0; i < MIN(form->operand_count, MAX_SHOWN); i++)
        add_operand(details, i);
    add_rest(details, form->operand_count);
    if (form->successor_count)
        add_heading(details, "Successors");
    for (uint32_t i = 0; i < MIN(form->successor_count, MAX_SHOWN); i++) {
        const IrBlock *block = ir_block(details->ir, ir_op_successor(op, i));
        g_autofree char *name = ir_print_name(details->ir, ir_op_successor(op, i));
        ADD(details, block && block->first ? block->first : op, "  #%u %s", i, name);
    }
    add_rest(details, form->successor_count);
    if (!form->result_count && !form->region_count)
        return;
    g_autoptr(IrUses) uses = ir_uses_new(ir_use_scope(op), is_own_value, details);
    if (form->result_count)
        add_heading(details, "Results");
    for (uint32_t i = 0; i < MIN(form->result_count, MAX_SHOWN); i++)
        add_value(details, &op->results[i], uses);
    add_rest(details, form->result_count);
    add_regions(details, uses);
}

static void add_entries(Details *details, const char *heading, const IrNamedTerm *entries,
                        uint32_t count) {
    IrTerms *terms = ir_terms(details->ir);
    if (count)
        add_heading(details, heading);
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *value = history_words_term(terms, entries[i].value);
        ADD(details, details->op, "  %s%s%s", ir_term_start(terms, entries[i].name),
            *value ? " = " : "", value);
    }
}

static void add_traits(Details *details) {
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
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(TRAITS); i++)
        if (ir_op_has(details->op, TRAITS[i].trait))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", TRAITS[i].name);
    if (names->len) {
        add_heading(details, "Traits");
        ADD(details, details->op, "  %s", names->str);
    }
}

static void add_location(Details *details) {
    const IrOp *op = details->op;
    IrTerms *terms = ir_terms(details->ir);
    add_heading(details, "Location");
    g_autofree char *text = history_words_term(terms, op->location.text);
    if (*text || !op->location.file)
        ADD(details, op, "  %s", *text ? text : "unknown");
    history_report_add_source(details->report, details->step, op->node.id, 2, details->history,
                              history_op_location(terms, op->location));
}

static void add_dominance(Details *details) {
    const IrBlock *block = details->op->block;
    if (!block)
        return;
    const IrOp *parent = block->region->op;
    const IrFlowNode *node = ir_flow_node(details->dominance, block);
    add_heading(details, "Dominance");
    ADD(details, parent, "  op #%u of ^%s in region #%td of %s",
        ir_op_position(details->dominance, details->op), block->name,
        block->region - parent->regions, parent->form->name);
    if (ir_region_is_graph(block->region))
        ADD(details, parent, "  a graph region: the order of its ops is free");
    else if (!node->reachable)
        ADD(details, parent, "  the block is unreachable, so its uses are not checked");
    else if (!node->dominator)
        ADD(details, parent, "  the entry block, which dominates its whole region");
    if (!node->dominator)
        return;
    g_autoptr(GString) chain = g_string_new("");
    for (int shown = 0; node->dominator && shown < MAX_SHOWN; shown++) {
        node = node->dominator;
        g_string_append_printf(chain, "%s^%s", shown ? ", " : "", node->block->name);
    }
    ADD(details, parent, "  dominated by %s%s", chain->str, node->dominator ? ", ..." : "");
}

HistoryReport *history_details_report(History *history, const Ir *ir, int64_t step,
                                      const IrOp *op) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(ir);
    Details details = {history_report_new(),        history, ir, step, op, dominance,
                       history_is_imported(history)};
    g_autofree char *text = ir_print_op_summary(ir, op);
    g_autofree char *place = history_words_place(op);
    ADD(&details, op, "%s", text);
    ADD(&details, op, "%s, %s%s", op->form->name, place,
        op->flags & WIRE_OP_INVALID ? ", INVALID" : "");
    add_step(&details, "Made by", op->stamp.born);
    if (ir_op_stamp(op).touched != op->stamp.born)
        add_step(&details, "Last changed by", ir_op_stamp(op).touched);
    add_values(&details);
    if (details.imported) {
        add_heading(&details, "An imported log holds no types, traits, locations or dominance.");
        return details.report;
    }
    add_entries(&details, "Properties", op->form->properties, op->form->property_count);
    if (op->form->opaque_properties) {
        g_autofree char *properties = history_words_term(ir_terms(ir), op->form->opaque_properties);
        add_heading(&details, "Properties");
        ADD(&details, op, "  %s", properties);
    }
    add_entries(&details, "Attributes", op->form->attributes, op->form->attribute_count);
    add_traits(&details);
    add_location(&details);
    add_dominance(&details);
    return details.report;
}
