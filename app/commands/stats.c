#include "history/ask/stats.h"
#include "app/commands/questions.h"
#include "app/shell/reading.h"

static bool parse_order(const char *word, HistoryStatsOrder *order, GError **error) {
    static const struct {
        const char *word;
        HistoryStatsOrder order;
    } keys[] = {{"time", HISTORY_BY_TIME},          {"attempts", HISTORY_BY_ATTEMPTS},
                {"applied", HISTORY_BY_APPLIED},    {"rolled-back", HISTORY_BY_ROLLED_BACK},
                {"undone", HISTORY_BY_ROLLED_BACK}, {"name", HISTORY_BY_NAME}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        *order = keys[i].order;
        if (!word || g_str_equal(word, keys[i].word))
            return true;
    }
    return error_set(error, ERROR_USAGE,
                     "--sort takes time, attempts, applied, rolled-back or name, not '%s'", word);
}

static void print_stat(QuestionCall *call, const HistoryStat *stat) {
    const HistoryRule *rule = &stat->rule;
    json_t *row = json_object();
    json_object_set_new(row, "kind", json_string(history_kind_word(rule->kind)));
    json_object_set_new(row, "name", reading_json_name(rule));
    json_object_set_new(row, "op", reading_json_text(rule->op_name));
    json_object_set_new(row, "benefit", json_integer(rule->benefit));
    json_object_set_new(row, "attempts", json_integer(rule->attempts));
    json_object_set_new(row, "applied", json_integer(rule->applied));
    json_object_set_new(row, "rolled_back", json_integer(rule->rolled_back));
    json_object_set_new(row, "nanoseconds", json_integer(rule->nanoseconds));
    json_object_set_new(row, "first_step", reading_json_step(stat->first_step));
    reading_write_json(call->out, row);
}

static bool answer(QuestionCall *call, GError **error) {
    HistoryStatsOrder order;
    if (!parse_order(call->operands[0] ? call->operands[0] : question_value(call, "sort"), &order,
                     error))
        return false;
    if (question_has(call, "json")) {
        g_autoptr(GArray) stats = history_stats(call->history, order);
        for (guint i = 0; i < stats->len; i++)
            print_stat(call, &g_array_index(stats, HistoryStat, i));
        return true;
    }
    HistoryReport *report = history_stats_report(call->history, order);
    /* Namespaces would push the op, and what tells two templates apart, off the screen. */
    for (guint i = 0; call->front.shorten && i < report->lines->len; i++) {
        HistoryLine *line = &g_array_index(report->lines, HistoryLine, i);
        g_autofree char *full = line->text;
        line->text = call->front.shorten(full);
    }
    answer_report(call, report);
    return true;
}

const Question question_stats = {
    .name = "stats",
    .operands = "[time|attempts|applied|rolled-back|name]",
    .summary = "Count each pattern's attempts and time",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION,
                {"sort", 0, "KEY",
                 "Order by time (the default), attempts, applied, rolled-back or name"}},
    .flags = QUESTION_NEEDS_PROBE | QUESTION_WIDE};
