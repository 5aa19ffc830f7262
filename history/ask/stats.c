#include "history/ask/stats.h"

static int64_t measure(const HistoryRule *rule, HistoryStatsOrder order) {
    switch (order) {
    case HISTORY_BY_TIME:
        return rule->nanoseconds;
    case HISTORY_BY_ATTEMPTS:
        return rule->attempts;
    case HISTORY_BY_APPLIED:
        return rule->applied;
    case HISTORY_BY_ROLLED_BACK:
        return rule->rolled_back;
    default:
        return 0;
    }
}

static int compare_stats(const void *left, const void *right, void *order) {
    const HistoryRule *a = &((const HistoryStat *)left)->rule;
    const HistoryRule *b = &((const HistoryStat *)right)->rule;
    int64_t first = measure(a, *(HistoryStatsOrder *)order);
    int64_t second = measure(b, *(HistoryStatsOrder *)order);
    if (first != second)
        return first > second ? -1 : 1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : strcmp(a->op_name, b->op_name);
}

/* A driver's time outside its patterns and folds is that of the pass that called it. */
static void add_passes(History *history, GArray *stats) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal); /* index + 1 */
    HistoryFrame frame;
    HistoryFrame pass;
    for (uint32_t id = 1; history_frame(history, id, &frame); id++) {
        if (frame.other_nanoseconds == HISTORY_NONE ||
            !history_enclosing(history, id, WIRE_FRAME_PASS, &pass))
            continue;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, pass.name));
        if (!place) {
            HistoryStat stat = {.rule = {.kind = WIRE_STEP_PASS,
                                         .name = pass.name,
                                         .op_name = pass.op_name,
                                         .cxx_symbol = "",
                                         .action = ""},
                                .first_step =
                                    MIN(pass.first_step, history_step_count(history) - 1)};
            place = g_array_append_val(stats, stat)->len;
            g_hash_table_insert(places, (void *)pass.name, GUINT_TO_POINTER(place));
        }
        int64_t *sum = &g_array_index(stats, HistoryStat, place - 1).rule.nanoseconds;
        *sum += MIN(frame.other_nanoseconds, INT64_MAX - *sum);
    }
}

GArray *history_stats(History *history, HistoryStatsOrder order) {
    GArray *stats = history_rule_totals(history);
    add_passes(history, stats);
    g_array_sort_with_data(stats, compare_stats, &order);
    return stats;
}
