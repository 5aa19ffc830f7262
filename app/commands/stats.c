#include "history/ask/stats.h"
#include "app/shell/asking.h"
#include "app/shell/command.h"

static bool parse_order(const char *word, HistoryStatsOrder *order, GError **error) {
    static const char *const words[] = {"time", "attempts", "applied", "undone", "name"};
    for (*order = HISTORY_BY_TIME; *order <= HISTORY_BY_NAME; ++*order)
        if (!word || g_str_equal(word, words[*order]))
            return true;
    error_set(error, ERROR_USAGE, "--sort takes time, attempts, applied, undone or name, not '%s'",
              word);
    return false;
}

static void print_stat(const HistoryStat *stat) {
    const HistoryRule *rule = &stat->rule;
    json_t *row = json_object();
    json_object_set_new(row, "kind", json_string(history_kind_word(rule->kind)));
    json_object_set_new(row, "name", asking_json_name(rule));
    json_object_set_new(row, "op", reading_json_text(rule->op_name));
    json_object_set_new(row, "benefit", json_integer(rule->benefit));
    json_object_set_new(row, "attempts", json_integer(rule->attempts));
    json_object_set_new(row, "applied", json_integer(rule->applied));
    json_object_set_new(row, "rolled_back", json_integer(rule->rolled_back));
    json_object_set_new(row, "nanoseconds", json_integer(rule->nanoseconds));
    json_object_set_new(row, "first_step", reading_json_step(stat->first_step));
    reading_print_json(row);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    g_autofree char *sort = NULL;
    const GOptionEntry entries[] = {
        ASKING_JSON_OPTION(&json),
        {"sort", 0, 0, G_OPTION_ARG_FILENAME, (void *)&sort,
         "Order by time (the default), attempts, applied, undone or name", "KEY"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 1, error);
    HistoryStatsOrder order;
    if (!operands || !parse_order(sort, &order, error))
        return 0;
    g_autoptr(History) history = reading_open(operands[0], error);
    if (history && json) {
        g_autoptr(GArray) stats = history_stats(history, order);
        for (guint i = 0; i < stats->len; i++)
            print_stat(&g_array_index(stats, HistoryStat, i));
        history_check(history, error);
    } else if (history) {
        asking_print(history, history_stats_report(history, order), error);
    }
    return 0;
}

const Command command_stats = {"stats", "[--json] [--sort KEY] REC",
                               "Count each pattern's attempts, successes, rollbacks and time.", run,
                               APP_EXIT_TROUBLE};
