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

GArray *history_stats(History *history, HistoryStatsOrder order) {
    GArray *stats = history_rule_totals(history);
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
        add_row(report, stat->first_step, counts, title);
        total.attempts += counts.attempts;
        total.applied += counts.applied;
        total.rolled_back += counts.rolled_back;
        total.nanoseconds += counts.nanoseconds;
    }
    add_row(report, HISTORY_NONE, total, "in all");
    return report;
}
