#include "history/ask/stats.h"
#include "debugger/questions/answer.h"

/* In the order of HistoryStatsOrder. */
static const char ORDERS[] = "time|attempts|applied|rolled-back|name";

static bool answer_stats(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                         G_GNUC_UNUSED GError **error) {
    g_auto(GStrv) words = g_strsplit(ORDERS, "|", -1);
    HistoryStatsOrder order = HISTORY_BY_TIME;
    while (data_get(arguments, "sort") && !data_is(arguments, "sort", words[order]))
        order++;
    g_autoptr(GArray) stats = history_stats(scope->history, order);
    for (guint i = 0; i < stats->len; i++) {
        const HistoryStat *stat = &g_array_index(stats, HistoryStat, i);
        const HistoryRule *rule = &stat->rule;
        answer_row(answer,
                   DATA_ADD(data_of_rule(rule), FIELD("benefit", rule->benefit),
                            FIELD("attempts", rule->attempts), FIELD("applied", rule->applied),
                            FIELD("rolled_back", rule->rolled_back),
                            FIELD("nanoseconds", rule->nanoseconds),
                            FIELD("first_step", stat->first_step)));
    }
    return true;
}

const Question question_stats = {
    "stats", "Count each pattern's attempts and time", answer_stats,
    .parameters = {{"sort", QUESTION_CHOICE, ORDERS, "Order by this; the default is time",
                    .use = QUESTION_ALSO_OPTION}}};
