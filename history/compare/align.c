#include "history/compare/align.h"

#include <stdbool.h>

enum { MAX_CELLS = 1 << 26, PAIR_SCORE = 4, UNREACHED = -1 };

typedef enum { TAKE_BOTH, TAKE_FIRST, TAKE_SECOND } Move;

/* The best way to the end from each pair of places, within a band around the diagonal. */
typedef struct {
    const AlignKey *a, *b;
    int64_t a_count, b_count, reach;
    uint8_t *moves; /* Move */
} Table;

static int64_t band_start(const Table *table, int64_t row) {
    return MAX(0, (row * table->b_count / MAX(table->a_count, 1)) - table->reach);
}

static int64_t band_width(const Table *table) {
    return MIN(2 * table->reach, table->b_count) + 1;
}

static int64_t band_end(const Table *table, int64_t row) {
    return MIN(band_start(table, row) + band_width(table) - 1, table->b_count);
}

static uint8_t *move_at(const Table *table, int64_t row, int64_t column) {
    return &table->moves[(row * band_width(table)) + column - band_start(table, row)];
}

/* `below` has the scores of the next row, by column. */
static void fill_row(const Table *table, int64_t row, const int32_t *below, int32_t *scores) {
    int64_t start = band_start(table, row);
    int64_t end = band_end(table, row);
    int64_t below_start = row < table->a_count ? band_start(table, row + 1) : G_MAXINT64;
    uint8_t *moves = move_at(table, row, start) - start;
    for (int64_t column = end; column >= start; column--) {
        int32_t best = row == table->a_count && column == table->b_count ? 0 : UNREACHED;
        if (column < end && scores[column + 1] > best) {
            best = scores[column + 1];
            moves[column] = TAKE_SECOND;
        }
        if (column >= below_start && below[column] >= best) {
            best = below[column];
            moves[column] = TAKE_FIRST;
        }
        if (column + 1 >= below_start && column < end && below[column + 1] != UNREACHED &&
            table->a[row].name == table->b[column].name) {
            int32_t paired =
                below[column + 1] + PAIR_SCORE + (table->a[row].detail == table->b[column].detail);
            moves[column] = paired >= best ? TAKE_BOTH : moves[column];
            best = MAX(best, paired);
        }
        scores[column] = best;
    }
}

static void append(GArray *pairs, int64_t first, int64_t second) {
    g_array_append_vals(pairs, &(AlignPair){{(int32_t)first, (int32_t)second}}, 1);
}

static bool is_same(AlignKey one, AlignKey other) {
    return one.name == other.name && one.detail == other.detail;
}

GArray *align_lists(const GArray *first, const GArray *second) {
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(AlignPair));
    int64_t common = 0;
    for (; common < MIN(first->len, second->len) &&
           is_same(g_array_index(first, AlignKey, common), g_array_index(second, AlignKey, common));
         common++)
        append(pairs, common, common);
    Table table = {.a_count = first->len - common, .b_count = second->len - common};
    table.a = table.a_count ? &g_array_index(first, AlignKey, common) : NULL;
    table.b = table.b_count ? &g_array_index(second, AlignKey, common) : NULL;
    /* Each row's band must overlap the next one's. */
    table.reach =
        MAX(MAX_CELLS / (2 * (table.a_count + 1)), (table.b_count / MAX(table.a_count, 1)) + 2);
    table.reach = MIN(table.reach, table.b_count);
    g_autofree uint8_t *moves = g_malloc0((size_t)((table.a_count + 1) * band_width(&table)));
    g_autofree int32_t *scores = g_new0(int32_t, 2 * (table.b_count + 1));
    table.moves = moves;
    for (int64_t row = table.a_count; row >= 0; row--)
        fill_row(&table, row, scores + ((row + 1) % 2 * (table.b_count + 1)),
                 scores + (row % 2 * (table.b_count + 1)));
    for (int64_t row = 0, column = 0; row < table.a_count || column < table.b_count;) {
        Move move = *move_at(&table, row, column);
        append(pairs, move == TAKE_SECOND ? -1 : common + row,
               move == TAKE_FIRST ? -1 : common + column);
        row += move != TAKE_SECOND;
        column += move != TAKE_FIRST;
    }
    return pairs;
}
