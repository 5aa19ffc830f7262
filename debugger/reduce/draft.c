#include "debugger/reduce/draft.h"

#include "history/change.h"
#include "ir/analysis/uses.h"
#include "ir/builder/function.h"
#include "ir/builder/rewrite.h"
#include "ir/builder/term_list.h"

enum {
    MAX_ANCESTORS = 64,
    MAX_CALL_DEPTH = 4,
    /* A function with this many arguments shares them, which keeps a large cut linear. */
    MAX_ARGUMENTS = 64,
    OP_WEIGHT = 1000,
    BLOCK_WEIGHT = 100,
    VALUE_WEIGHT = 10,
};

Draft *draft_of(IrBuilder *builder, uint32_t root) {
    Draft *draft = g_new0(Draft, 1);
    draft->builder = builder;
    draft->ir = ir_builder_ir(builder);
    draft->terms = ir_terms(draft->ir);
    draft->root = ir_op(draft->ir, root);
    draft->suspects = g_hash_table_new(NULL, NULL);
    draft->unused = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op))
        draft->has_arith |= g_str_has_prefix(op->form->name, "arith.");
    return draft;
}

Draft *draft_new(History *history, int64_t step) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const Ir *ir =
        step >= 0 && step < history_step_count(history) ? history_seek(cursor, step) : NULL;
    const IrOp *root = ir ? history_root(history, ir, step) : NULL;
    return root ? draft_of(ir_builder_copy(ir), root->node.id) : NULL;
}

void draft_free(Draft *draft) {
    if (!draft)
        return;
    ir_builder_free(draft->builder);
    g_hash_table_unref(draft->suspects);
    g_array_unref(draft->unused);
    g_free(draft);
}

static void add_suspect(Draft *draft, History *history, HistoryCursor *cursor, int64_t step,
                        uint32_t id) {
    for (int i = 0; id && step >= 0 && !ir_op(draft->ir, id) && i < MAX_ANCESTORS; i++) {
        const Ir *ir = history_seek(cursor, step);
        const IrOp *op = ir ? ir_op(ir, id) : NULL;
        HistoryStep maker;
        if (!op || !history_step(history, op->stamp.born, &maker))
            return;
        id = maker.op;
        step = maker.number - 1;
    }
    if (ir_op(draft->ir, id))
        g_hash_table_add(draft->suspects, GUINT_TO_POINTER(id));
}

void draft_add_suspects(Draft *draft, History *history, const HistoryFinding *finding,
                        int64_t step) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    HistoryStep culprit;
    if (history_step(history, step, &culprit))
        add_suspect(draft, history, cursor, step - 1, culprit.op);
    if (!finding)
        return;
    add_suspect(draft, history, cursor, history_finding_anchor(finding), finding->op);
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        add_suspect(draft, history, cursor, note->step, note->op);
    }
}

GHashTable *draft_spared_ops(const Draft *draft) {
    GHashTable *spared = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) suspects = g_hash_table_get_keys(draft->suspects);
    for (const GList *each = suspects; each; each = each->next)
        for (const IrOp *op = ir_op(draft->ir, GPOINTER_TO_UINT(each->data)); op;
             op = ir_op_parent(op))
            g_hash_table_add(spared, GUINT_TO_POINTER(op->node.id));
    return spared;
}

uint64_t draft_weight(const Draft *draft) {
    uint64_t weight = 0;
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        const IrForm *form = op->form;
        weight += OP_WEIGHT + (op->previous ? 0 : BLOCK_WEIGHT);
        weight += VALUE_WEIGHT * (form->operand_count + form->successor_count + form->result_count);
        for (const IrOp *around = op; around->block; around = ir_op_parent(around))
            weight++;
    }
    return weight;
}

/* `op`, or the op around it, that lies directly in its scope. */
static const IrOp *outermost_in_scope(const IrOp *op) {
    while (ir_op_parent(op)->block && !ir_op_has(ir_op_parent(op), WIRE_TRAIT_ISOLATED))
        op = ir_op_parent(op);
    return op;
}

const IrOp *draft_scope(const IrOp *op) {
    return op->block ? ir_op_parent(outermost_in_scope(op)) : op;
}

static uint32_t find_argument(const IrBlock *block, uint32_t type) {
    for (uint32_t i = block->argument_count; i-- > 0;)
        if (block->arguments[i]->type == type)
            return block->arguments[i]->node.id;
    return 0;
}

static uint32_t find_nearby(const IrOp *user, uint32_t type) {
    for (const IrOp *scope = draft_scope(user); user != scope; user = ir_op_parent(user)) {
        for (const IrOp *op = user->previous; op; op = op->previous)
            for (uint32_t i = 0; i < op->form->result_count; i++)
                if (op->results[i].type == type)
                    return op->results[i].node.id;
        uint32_t argument = find_argument(user->block, type);
        if (argument || (argument = find_argument(user->block->region->first, type)))
            return argument;
    }
    return 0;
}

char *draft_literal(const char *type, int number) {
    g_auto(GStrv) parts = g_regex_split_simple(
        "^((?:tensor|vector)<(?:\\[?\\d+\\]?x)*)?([su]?i\\d+|index|[bt]?f\\d\\w*)(?=$|[>,])", type,
        G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 3)
        return NULL;
    const char *fraction = strchr(parts[2], 'f') ? ".0" : "";
    return g_strdup_printf(*parts[1] ? "dense<%d%s> : %s" : "%d%s : %s", number, fraction, type);
}

/* At the start of the scope, where every op of it may use the result. */
static uint32_t insert_source(Draft *draft, const IrOp *user, IrForm shape, uint32_t type) {
    shape.result_count = 1;
    shape.result_types = &type;
    uint32_t op = ir_builder_insert_op(
        draft->builder, outermost_in_scope(user)->block->region->first->node.id, 0,
        ir_builder_form(draft->builder, &shape, NULL), NULL, (IrLocation){0});
    return op ? op + 1 : 0;
}

static uint32_t insert_constant(Draft *draft, const IrOp *user, uint32_t type) {
    g_autofree char *text = ir_term_text(draft->terms, type);
    g_autofree char *literal = draft->has_arith ? draft_literal(text, 1) : NULL;
    if (!literal)
        return 0;
    IrNamedTerm value = {ir_builder_term(draft->builder, "value"),
                         ir_builder_term(draft->builder, literal)};
    IrForm shape = {.name = "arith.constant",
                    .traits = WIRE_TRAIT_CONSTANT | WIRE_TRAIT_NO_MEMORY_EFFECT,
                    .property_count = 1,
                    .properties = &value};
    return insert_source(draft, user, shape, type);
}

/* The callers pass it on from new arguments of their own. */
static uint32_t add_argument(Draft *draft, const IrOp *function, uint32_t type, int depth) {
    const IrBlock *entry = function->regions[0].first;
    uint32_t argument = entry->argument_count >= MAX_ARGUMENTS ? find_argument(entry, type) : 0;
    if (argument || depth > MAX_CALL_DEPTH)
        return argument;
    IrBuilderMark mark = ir_builder_mark(draft->builder);
    if (!(argument = ir_function_add_argument(draft->builder, function, type)))
        return 0;
    g_autoptr(GPtrArray) users = ir_function_users(draft->ir, function);
    for (guint i = 0; i < users->len; i++) {
        const IrOp *call = users->pdata[i];
        const IrOp *caller = draft_scope(call);
        uint32_t passed =
            caller == function ? argument : add_argument(draft, caller, type, depth + 1);
        if (!passed || !ir_rewrite_add_operand(draft->builder, call->node.id, passed)) {
            ir_builder_undo(draft->builder, mark);
            return 0;
        }
    }
    return argument;
}

uint32_t draft_stand_in(Draft *draft, const IrOp *user, uint32_t type, DraftFill fill) {
    if (!user->block)
        return 0;
    uint32_t value = fill == DRAFT_NEARBY     ? find_nearby(user, type)
                     : fill == DRAFT_CONSTANT ? insert_constant(draft, user, type)
                                              : 0;
    if (value || (value = add_argument(draft, draft_scope(user), type, 0)) ||
        (value = find_nearby(user, type)) || (value = insert_constant(draft, user, type)))
        return value;
    return insert_source(draft, user, (IrForm){.name = "builtin.unrealized_conversion_cast"}, type);
}

bool draft_free_value(Draft *draft, uint32_t value, const IrOp *place) {
    g_autoptr(GArray) uses = ir_find_uses_of(draft->ir, value);
    if (uses->len == 0)
        return true;
    uint32_t other = draft_stand_in(draft, place, ir_value(draft->ir, value)->type, DRAFT_ARGUMENT);
    return other && ir_rewrite_replace_uses(draft->builder, value, other);
}

bool draft_erase_op(Draft *draft, const IrOp *op) {
    uint32_t id = op->node.id;
    for (const IrOp *inner = op; inner; inner = ir_op_walk(op, inner))
        g_array_append_vals(draft->unused, inner->refs, inner->form->operand_count);
    return ir_builder_erase_op(draft->builder, id);
}

static void return_unused(Draft *draft) {
    g_autoptr(IrUses) uses = ir_uses_new(draft->root, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < draft->unused->len && g_hash_table_size(seen) < MAX_ARGUMENTS; i++) {
        const IrValue *value = ir_value(draft->ir, g_array_index(draft->unused, uint32_t, i));
        const IrOp *op = value ? ir_value_op(value) : NULL;
        if (!op || !op->block || ir_op_has(op, WIRE_TRAIT_CONSTANT) ||
            ir_uses_of(uses, value->node.id)->len ||
            (op->block->previous && op->block->last->form->successor_count) ||
            !g_hash_table_add(seen, (void *)value))
            continue;
        IrBuilderMark mark = ir_builder_mark(draft->builder);
        g_autoptr(GPtrArray) users = ir_function_users(draft->ir, ir_op_parent(op));
        if (users->len || !ir_function_add_result(draft->builder, ir_op_parent(op), value->node.id))
            ir_builder_undo(draft->builder, mark);
    }
}

static bool is_gone(uint32_t node, const void *ir) {
    return !ir_value(ir, node) && !ir_block(ir, node);
}

bool draft_mend(Draft *draft, DraftFill fill, bool keep_alive) {
    if (keep_alive)
        return_unused(draft);
    g_array_set_size(draft->unused, 0);
    g_autoptr(GArray) uses = ir_find_uses(draft->root, is_gone, draft->ir);
    g_autoptr(GHashTable) stand_ins = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < uses->len; i++) {
        IrUse use = g_array_index(uses, IrUse, i);
        if (use.index >= use.user->form->operand_count)
            return false;
        void *gone = GUINT_TO_POINTER(use.user->refs[use.index]);
        uint32_t value = GPOINTER_TO_UINT(g_hash_table_lookup(stand_ins, gone));
        if (!value)
            value = draft_stand_in(draft, use.user, use.user->form->operand_types[use.index], fill);
        if (!value || !ir_rewrite_set_use(draft->builder, use.user->node.id, use.index, value))
            return false;
        /* What is near one user may be out of another's reach. */
        if (ir_value_block(ir_value(draft->ir, value)) ==
                outermost_in_scope(use.user)->block->region->first &&
            fill != DRAFT_NEARBY)
            g_hash_table_insert(stand_ins, gone, GUINT_TO_POINTER(value));
    }
    return true;
}
