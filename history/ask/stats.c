#include "history/ask/stats.h"

#include "history/ask/words.h"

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

typedef struct {
    double attempts, applied, rolled_back, nanoseconds;
} Counts;

static void add_row(HistoryReport *report, int64_t step, Counts counts, const char *title) {
    history_report_add(report, step, 0, "%9.0f %8.0f %7.0f %9.3f  %s", counts.attempts,
                       counts.applied, counts.rolled_back, counts.nanoseconds / 1e6, title);
}

HistoryReport *history_stats_report(History *history, HistoryStatsOrder order) {
    HistoryReport *report = history_report_new();
    g_autoptr(GArray) stats = history_stats(history, order);
    if (stats->len == 0) {
        history_report_add(report, HISTORY_NONE, 0, "This recording holds no pattern or fold.");
        return report;
    }
    history_report_add(report, HISTORY_NONE, 0, "%9s %8s %7s %9s  %s", "attempts", "applied",
                       "undone", "time (ms)", "pattern");
    Counts total = {0};
    for (guint i = 0; i < stats->len; i++) {
        const HistoryStat *stat = &g_array_index(stats, HistoryStat, i);
        Counts counts = {(double)stat->rule.attempts, (double)stat->rule.applied,
                         (double)stat->rule.rolled_back, (double)stat->rule.nanoseconds};
        g_autofree char *title = history_words_step(&(HistoryStep){.rule = stat->rule});
        if (stat->rule.kind == WIRE_STEP_PASS)
            history_report_add(report, stat->first_step, 0,
                               "%26s %9.3f  %s, outside patterns and folds", "",
                               counts.nanoseconds / 1e6, title);
        else
            add_row(report, stat->first_step, counts, title);
        total.attempts += counts.attempts;
        total.applied += counts.applied;
        total.rolled_back += counts.rolled_back;
        total.nanoseconds += counts.nanoseconds;
    }
    add_row(report, HISTORY_NONE, total, "in all");
    return report;
}
