#include "history/compare/side_by_side.h"

/* `symbols` is NULL for all. */
static bool is_within(const IrOp *op, GHashTable *symbols) {
    while (symbols && op && !g_hash_table_contains(symbols, op->form->symbol))
        op = ir_op_parent(op);
    return op != NULL;
}

static GArray *read_keys(const ComparePipelines *pipelines, int side, const ComparePass *pass,
                         const Ir **ir, GPtrArray *ops) {
    const IrOp *root = compare_root(pipelines, side, pass->steps[side], ir);
    const HistoryPass *either = pass->sides[pass->sides[side] ? side : !side];
    g_autoptr(GHashTable) symbols =
        either && either->only_on ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (guint i = 0; symbols && i < either->only_on->len; i++)
        g_hash_table_add(symbols, either->only_on->pdata[i]);
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(AlignKey));
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (!is_within(op, symbols))
            continue;
        AlignKey key = vocabulary_op(pipelines->vocabulary, side, op->form)->key;
        key.detail = vocabulary_line(pipelines->vocabulary, side, op);
        g_array_append_val(keys, key);
        g_ptr_array_add(ops, (void *)op);
    }
    return keys;
}

GArray *compare_side_by_side(const ComparePipelines *pipelines, const ComparePass *pass,
                             const Ir *irs[2]) {
    g_autoptr(GPtrArray) first_ops = g_ptr_array_new();
    g_autoptr(GPtrArray) second_ops = g_ptr_array_new();
    g_autoptr(GArray) first = read_keys(pipelines, 0, pass, &irs[0], first_ops);
    g_autoptr(GArray) second = read_keys(pipelines, 1, pass, &irs[1], second_ops);
    g_autoptr(GArray) aligned = align_lists(first, second);
    GArray *pairs = g_array_sized_new(FALSE, FALSE, sizeof(CompareOpPair), aligned->len);
    for (guint i = 0; i < aligned->len; i++) {
        const int32_t *at = g_array_index(aligned, AlignPair, i).at;
        CompareOpPair pair = {.ops = {at[0] < 0 ? NULL : first_ops->pdata[at[0]],
                                      at[1] < 0 ? NULL : second_ops->pdata[at[1]]}};
        pair.differs = pair.ops[0] && pair.ops[1] &&
                       vocabulary_op(pipelines->vocabulary, 0, pair.ops[0]->form)->key.detail !=
                           vocabulary_op(pipelines->vocabulary, 1, pair.ops[1]->form)->key.detail;
        g_array_append_val(pairs, pair);
    }
    return pairs;
}
