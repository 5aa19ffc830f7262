#include "debugger/bisect/operands.h"

#include "debugger/execute/op.h"
#include "history/change.h"

static const char *describe_constant(const Ir *ir, const IrOp *constant) {
    g_autofree char *text = op_attribute(ir, constant, "value");
    char *end = text;
    double number = text ? g_ascii_strtod(text, &end) : 0;
    if (end == text)
        return "constant";
    return number < 0 ? "negative" : number > 0 ? "positive" : "zero";
}

static const char *describe_operand(const Ir *ir, const IrOp *op, uint32_t position) {
    const IrValue *value = ir_value(ir, op->refs[position]);
    const IrOp *source = value ? ir_value_op(value) : NULL;
    ValueType type = op_operand_type(ir, op, position);
    if (source && ir_op_has(source, WIRE_TRAIT_CONSTANT))
        return describe_constant(ir, source);
    return value && value_is_index(&type) && !type.shape ? ir_value_owner(value)->form->name
                                                         : "any";
}

static GStrv describe(const Ir *ir, const IrOp *op) {
    GStrv words = g_new0(char *, op->form->operand_count + 2);
    words[0] = g_strdup(op->form->name);
    for (uint32_t i = 0; i < op->form->operand_count; i++)
        words[i + 1] = g_strdup(describe_operand(ir, op, i));
    return words;
}

static bool is_changed(const IrOp *op, const Ir *after) {
    const IrOp *now = ir_op(after, op->node.id);
    if (!now || now->form->term != op->form->term)
        return true;
    return op->form->operand_count &&
           memcmp(now->refs, op->refs, op->form->operand_count * sizeof *op->refs) != 0;
}

static void free_words(void *words) {
    g_strfreev(words);
}

/* Those are the changed ops of a kind that it erased, or was applied to. Other users of their
 * results have changed too, but only by the way. */
GPtrArray *operands_of_culprit(History *history, const HistoryFinding *finding) {
    GPtrArray *ops = g_ptr_array_new_with_free_func(free_words);
    g_autoptr(HistoryCursor) earlier = history_cursor_new(history);
    g_autoptr(HistoryCursor) later = history_cursor_new(history);
    const Ir *before = history_seek(earlier, finding->first_step - 1);
    const Ir *after = history_seek(later, finding->last_step);
    const IrOp *root = before ? history_root(history, before, finding->first_step - 1) : NULL;
    if (!root || !after)
        return ops;
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(kinds, finding->op_name);
    for (const IrOp *op = root; op;) {
        bool is_erased = !ir_op(after, op->node.id);
        if (is_erased && !ir_op_has(op, WIRE_TRAIT_TERMINATOR))
            g_hash_table_add(kinds, (char *)op->form->name);
        op = is_erased ? ir_op_walk_over(root, op) : ir_op_walk(root, op);
    }
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (g_hash_table_contains(kinds, op->form->name) && is_changed(op, after))
            g_ptr_array_add(ops, describe(before, op));
    return ops;
}

static bool is_subsequence(char *const *part, char *const *whole) {
    for (; *part && *whole; whole++)
        part += g_str_equal(*part, *whole);
    return !*part;
}

static bool is_kept(const GPtrArray *whole, char *const *op) {
    bool is_known = false;
    for (guint i = 0; i < whole->len; i++) {
        char *const *other = whole->pdata[i];
        if (!g_str_equal(*op, *other))
            continue;
        if (is_subsequence(op, other))
            return true;
        is_known = true;
    }
    return !is_known;
}

bool operands_are_kept(const GPtrArray *whole, const GPtrArray *cut) {
    for (guint i = 0; i < cut->len; i++)
        if (!is_kept(whole, cut->pdata[i]))
            return false;
    return true;
}
