#include "history/ask/untried.h"

static void clear_untried(void *untried) {
    g_free(((HistoryUntried *)untried)->reason);
}

/* Where the roots of a pattern are not known, an attempt on such an op elsewhere shows one. */
static bool takes(History *history, const HistoryPattern *pattern, const char *op) {
    HistoryRule rule;
    for (uint32_t id = 1; !*pattern->ops && history_rule(history, id, &rule); id++)
        if (g_str_equal(rule.op_name, op) && history_pattern_has_rule(pattern, &rule))
            return true;
    return history_pattern_takes(pattern, op);
}

static bool was_tried(History *history, const GArray *tries, uint32_t frame,
                      const HistoryPattern *pattern) {
    HistoryRule rule;
    for (guint i = 0; i < tries->len; i++) {
        const HistoryTry *try = &g_array_index(tries, HistoryTry, i);
        if (try->frame == frame && history_rule(history, try->rule, &rule) &&
            history_pattern_has_rule(pattern, &rule))
            return true;
    }
    return false;
}

static char *explain_loss(const HistoryStep *winner, uint32_t benefit) {
    if (winner->rule.kind == WIRE_STEP_DCE)
        return g_strdup("the op was removed as dead code first");
    if (winner->rule.kind != WIRE_STEP_PATTERN)
        return g_strdup("the op was folded first");
    g_autofree char *name = history_rule_label(&winner->rule);
    if (winner->rule.benefit > benefit)
        return g_strdup_printf("%s applied first: its benefit is %u, against %u", name,
                               winner->rule.benefit, benefit);
    if (winner->frame.kind == WIRE_FRAME_CONVERSION)
        return g_strdup_printf("%s applied first: a conversion goes by the shortest way to legal "
                               "ops, then by benefit, then by the order of adding",
                               name);
    return g_strdup_printf("%s applied first%s", name,
                           winner->rule.benefit == benefit
                               ? ": of equal benefits, the one that was added first wins"
                               : "");
}

static int compare_untried(const void *left, const void *right) {
    const HistoryPattern *a = ((const HistoryUntried *)left)->pattern;
    const HistoryPattern *b = ((const HistoryUntried *)right)->pattern;
    int order = a->benefit == b->benefit  ? strcmp(a->name, b->name)
                : a->benefit < b->benefit ? 1
                                          : -1;
    return order ? order : strcmp(a->cxx_symbol, b->cxx_symbol);
}

GArray *history_untried(History *history, const GArray *patterns, const GArray *tries,
                        uint32_t frame, const char *op) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(HistoryUntried));
    g_array_set_clear_func(found, clear_untried);
    int64_t last = HISTORY_NONE;
    for (guint i = 0; i < tries->len; i++)
        if (g_array_index(tries, HistoryTry, i).frame == frame)
            last = MAX(last, g_array_index(tries, HistoryTry, i).step);
    HistoryStep winner;
    bool has_winner = history_step(history, last, &winner) && winner.result != HISTORY_CRASHED;
    g_autoptr(GArray) given = history_given(history, frame);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < given->len; i++) {
        HistoryGiven each = g_array_index(given, HistoryGiven, i);
        if (each.pattern >= patterns->len || !(has_winner || each.is_dropped))
            continue;
        const HistoryPattern *pattern = &g_array_index(patterns, HistoryPattern, each.pattern);
        if (!g_hash_table_add(seen, (void *)pattern) || !takes(history, pattern, op) ||
            was_tried(history, tries, frame, pattern))
            continue;
        HistoryUntried untried = {pattern, each.is_dropped ? HISTORY_NONE : last,
                                  each.is_dropped
                                      ? g_strdup("the driver ruled it out: the ops that it says it "
                                                 "makes cannot all be legalized")
                                      : explain_loss(&winner, pattern->benefit)};
        g_array_append_val(found, untried);
    }
    g_array_sort(found, compare_untried);
    return found;
}
