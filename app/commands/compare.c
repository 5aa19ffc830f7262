#include "history/ask/compare.h"
#include "app/shell/asking.h"
#include "app/shell/command.h"

static json_t *side_json(const HistorySide *side) {
    HistoryStep step;
    if (!history_step(side->history, side->step, &step))
        return json_null();
    return json_pack("{s:I, s:s, s:o, s:o, s:o, s:s, s:s}", "step", (json_int_t)step.number, "kind",
                     history_kind_word(step.rule.kind), "name", asking_json_name(&step.rule), "op",
                     reading_json_text(step.rule.op_name), "passes",
                     reading_json_passes(side->history, step.frame.id), "result",
                     history_result_word(step.result), "verdict",
                     history_verdict_word(step.verdict));
}

static int run(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    gboolean exit_code = FALSE;
    const GOptionEntry entries[] = {
        ASKING_JSON_OPTION(&json),
        {"exit-code", 0, 0, G_OPTION_ARG_NONE, &exit_code, "Exit 1 if the recordings part", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 2, 2, error);
    g_autoptr(History) first = operands ? reading_open(operands[0], error) : NULL;
    g_autoptr(History) second = first ? reading_open(operands[1], error) : NULL;
    if (!second)
        return 0;
    HistoryComparison result = history_compare(first, second);
    g_autoptr(HistoryReport) report = json ? NULL : history_compare_report(&result);
    if (!history_check(first, error) || !history_check(second, error))
        return 0;
    if (report)
        history_report_print(report, stdout);
    else
        reading_print_json(json_pack(
            "{s:s, s:I, s:b, s:o, s:o}", "difference", history_parting_word(result.parting),
            "common_steps", (json_int_t)result.common_steps, "same_final_ir", result.same_ending,
            "a", side_json(&result.sides[0]), "b", side_json(&result.sides[1])));
    return exit_code && result.parting != HISTORY_PART_NEVER;
}

const Command command_compare = {"compare", "[--json] [--exit-code] A B",
                                 "Find the first step at which two recordings part.", run,
                                 APP_EXIT_TROUBLE};
