#include "history/compare/line_sums.h"

struct LineSums {
    Vocabulary *vocabulary;
    GArray *by_line; /* LineSum, whose `line` is 1 while it is in `touched` */
    GArray *touched; /* uint32_t */
};

LineSums *line_sums_new(Vocabulary *vocabulary) {
    LineSums *sums = g_new(LineSums, 1);
    *sums = (LineSums){vocabulary, g_array_new(FALSE, TRUE, sizeof(LineSum)),
                       g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return sums;
}

void line_sums_free(LineSums *sums) {
    g_array_unref(sums->by_line);
    g_array_unref(sums->touched);
    g_free(sums);
}

static void add(LineSums *sums, uint32_t line, int sign, AlignKey key) {
    if (line >= sums->by_line->len)
        g_array_set_size(sums->by_line, line + 1);
    LineSum *sum = &g_array_index(sums->by_line, LineSum, line);
    if (!sum->line)
        g_array_append_val(sums->touched, line);
    sum->line = 1;
    sum->sums[LEVEL_NAMES] += (uint64_t)sign * key.name;
    sum->sums[LEVEL_DETAILS] += (uint64_t)sign * key.detail;
}

static void add_ties(LineSums *sums, int side, const Ir *ir, const IrOp *op, uint32_t line,
                     int sign) {
    enum { TIES_OF_PLACE = 2 };
    for (uint32_t i = 0; i < TIES_OF_PLACE + op->form->operand_count; i++) {
        const IrValue *value = i < TIES_OF_PLACE ? NULL : ir_value(ir, op->refs[i - TIES_OF_PLACE]);
        const IrOp *neighbour = i == 0 ? op->previous : ir_op_parent(op);
        if (i >= TIES_OF_PLACE)
            neighbour = value ? ir_value_owner(value) : NULL;
        uint32_t other = neighbour ? vocabulary_line(sums->vocabulary, side, neighbour) : 0;
        uint64_t tie = vocabulary_mix(vocabulary_mix(i + 1, 0), value ? value->index : 0);
        add(sums, vocabulary_tie(sums->vocabulary, line, other), sign, (AlignKey){.name = tie});
    }
}

void line_sums_add(LineSums *sums, int side, const Ir *ir, const IrOp *top, int sign) {
    for (const IrOp *op = top; op; op = ir_op_walk(top, op)) {
        uint32_t line = vocabulary_line(sums->vocabulary, side, op);
        const VocabularyOp *known = vocabulary_op(sums->vocabulary, side, op->form);
        add(sums, line, sign, known->key);
        add(sums, vocabulary_ops_on(sums->vocabulary, line, known->name), sign, known->key);
        add_ties(sums, side, ir, op, line, sign);
    }
}

void line_sums_take(LineSums *sums, int64_t step, GArray *out) {
    for (guint i = 0; i < sums->touched->len; i++) {
        uint32_t line = g_array_index(sums->touched, uint32_t, i);
        LineSum *sum = &g_array_index(sums->by_line, LineSum, line);
        sum->line = line;
        sum->step = step;
        if (sum->sums[LEVEL_NAMES] | sum->sums[LEVEL_DETAILS])
            g_array_append_vals(out, sum, 1);
        *sum = (LineSum){0};
    }
    g_array_set_size(sums->touched, 0);
}
