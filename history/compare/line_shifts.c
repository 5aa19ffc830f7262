#include "history/compare/line_shifts.h"

#include "history/compare/align.h"

#include <limits.h>

/* A line of the second file. */
typedef struct {
    uint32_t line;
    gboolean is_new;
    int64_t by; /* of the last line up to here that is not new */
} Shift;

static int compare_ops(const void *left, const void *right) {
    const LineOp *a = left;
    const LineOp *b = right;
    return a->line == b->line ? g_strcmp0(a->name, b->name)
                              : (a->line > b->line) - (a->line < b->line);
}

/* Any two lines may pair. How often a line has an op does not count, since one side may compile the
 * file more often. */
static GArray *read_lines(GArray *ops, GArray *numbers) {
    GArray *keys = g_array_new(FALSE, TRUE, sizeof(AlignKey));
    g_array_sort(ops, compare_ops);
    for (guint i = 0; i < ops->len; i++) {
        const LineOp *op = &g_array_index(ops, LineOp, i);
        if (i == 0 || op->line != op[-1].line) {
            g_array_append_val(numbers, op->line);
            g_array_set_size(keys, numbers->len);
        }
        if (i == 0 || compare_ops(op, op - 1) != 0)
            g_array_index(keys, AlignKey, keys->len - 1).detail += g_str_hash(op->name);
    }
    return keys;
}

static gboolean is_alike(GArray *const keys[2], guint first, guint second) {
    return g_array_index(keys[0], AlignKey, first).detail ==
           g_array_index(keys[1], AlignKey, second).detail;
}

static guint count_alike_in_place(GArray *const keys[2], GArray *const numbers[2]) {
    guint count = 0;
    for (guint a = 0, b = 0; a < numbers[0]->len && b < numbers[1]->len;) {
        uint32_t one = g_array_index(numbers[0], uint32_t, a);
        uint32_t other = g_array_index(numbers[1], uint32_t, b);
        count += one == other && is_alike(keys, a, b);
        a += one <= other;
        b += other <= one;
    }
    return count;
}

GArray *line_shifts_find(GArray *first, GArray *second) {
    g_autoptr(GArray) first_numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) second_numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) first_keys = read_lines(first, first_numbers);
    g_autoptr(GArray) second_keys = read_lines(second, second_numbers);
    GArray *const keys[] = {first_keys, second_keys};
    g_autoptr(GArray) pairs = align_lists(first_keys, second_keys);
    g_autoptr(GArray) shifts = g_array_new(FALSE, FALSE, sizeof(Shift));
    guint alike = 0;
    Shift shift = {0};
    for (guint i = 0; i < pairs->len; i++) {
        const int32_t *at = g_array_index(pairs, AlignPair, i).at;
        if (at[1] < 0)
            continue;
        shift.line = g_array_index(second_numbers, uint32_t, at[1]);
        shift.is_new = at[0] < 0;
        if (!shift.is_new) {
            shift.by = (int64_t)g_array_index(first_numbers, uint32_t, at[0]) - shift.line;
            alike += is_alike(keys, (guint)at[0], (guint)at[1]);
        }
        g_array_append_val(shifts, shift);
    }
    return alike > count_alike_in_place(keys, (GArray *[]){first_numbers, second_numbers})
               ? g_steal_pointer(&shifts)
               : NULL;
}

uint64_t line_shifts_apply(const GArray *shifts, uint32_t line) {
    guint end = 0;
    for (guint high = shifts ? shifts->len : 0; end < high;) {
        guint middle = end + ((high - end) / 2);
        if (g_array_index(shifts, Shift, middle).line <= line)
            end = middle + 1;
        else
            high = middle;
    }
    if (!end)
        return line;
    const Shift *shift = &g_array_index(shifts, Shift, end - 1);
    return shift->is_new && shift->line == line ? ((uint64_t)1 << (CHAR_BIT * sizeof line)) | line
                                                : (uint64_t)(line + shift->by);
}
