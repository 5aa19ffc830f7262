/* The cuts that erase an op. They differ in what becomes of its results and operands. */
#include "debugger/reduce/cut.h"

#include "ir/analysis/symbols.h"
#include "ir/builder/rewrite.h"

/* The ops that hold a suspect, and the symbols whose name some op outside them mentions. */
static GHashTable *find_needed(const Draft *draft) {
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new("");
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        for (uint32_t i = 0; i < op->form->reference_count; i++) {
            const char *rest = ir_term_start(draft->terms, op->form->references[i]);
            while (ir_symbol_next_name(&rest, name))
                if (!g_str_equal(name->str, draft_scope(op)->form->symbol))
                    g_hash_table_add(names, g_strdup(name->str));
        }
    }
    GHashTable *needed = draft_spared_ops(draft);
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op))
        if (g_hash_table_contains(names, op->form->symbol))
            g_hash_table_add(needed, GUINT_TO_POINTER(op->node.id));
    return needed;
}

static bool may_go(const IrOp *op, GHashTable *needed) {
    return op->block && !ir_op_has(op, WIRE_TRAIT_TERMINATOR) &&
           !g_hash_table_contains(needed, GUINT_TO_POINTER(op->node.id));
}

static bool is_member(const IrOp *op) {
    return ir_op_has(ir_op_parent(op), WIRE_TRAIT_SYMBOL_TABLE);
}

static void list_symbols(const Draft *draft, const IrOp *op, GHashTable *needed, GArray *places) {
    (void)draft;
    if (may_go(op, needed) && is_member(op))
        cut_add_place(places, op, 0);
}

static void list_ops(const Draft *draft, const IrOp *op, GHashTable *needed, GArray *places) {
    (void)draft;
    if (may_go(op, needed) && !is_member(op))
        cut_add_place(places, op, 0);
}

static void list_users(const Draft *draft, const IrOp *op, GHashTable *needed, GArray *places) {
    if (op->form->operand_count || op->form->region_count)
        list_ops(draft, op, needed, places);
}

static void list_computations(const Draft *draft, const IrOp *op, GHashTable *needed,
                              GArray *places) {
    if (op->form->result_count)
        list_users(draft, op, needed, places);
}

static bool erase(Draft *draft, const IrOp *op, uint32_t index) {
    (void)index;
    return draft_erase_op(draft, op);
}

/* A place for each operand that can stand for the first result, or else one for a nearby value. */
static void list_bypasses(const Draft *draft, const IrOp *op, GHashTable *needed, GArray *places) {
    (void)draft;
    if (!may_go(op, needed) || op->form->result_count == 0)
        return;
    guint before = places->len;
    for (uint32_t i = op->form->operand_count; i-- > 0;)
        if (op->form->operand_types[i] == op->form->result_types[0])
            cut_add_place(places, op, i);
    if (places->len == before)
        cut_add_place(places, op, op->form->operand_count);
}

static bool bypass(Draft *draft, const IrOp *op, uint32_t index) {
    return (index >= op->form->operand_count ||
            ir_rewrite_replace_uses(draft->builder, op->results[0].node.id, op->refs[index])) &&
           draft_erase_op(draft, op);
}

const Cut cut_symbols = {"symbols", list_symbols, erase, .make_table = find_needed};
const Cut cut_ops = {"ops", list_ops, erase, .make_table = find_needed};
const Cut cut_users = {"users", list_users, erase, find_needed, .flags = CUT_KEEPS_ALIVE};
const Cut cut_bypass = {"chains", list_bypasses, bypass, find_needed, .fill = DRAFT_NEARBY};
const Cut cut_to_constants = {"computations", list_computations, erase, find_needed,
                              .fill = DRAFT_CONSTANT};
