#include "debugger/repeat/repeat.h"
#include "debugger/questions/answer.h"

enum { DEFAULT_RERUNS = 4 };

static bool get_consent(const QuestionScope *scope, const json_t *arguments, const Launch *launch,
                        GError **error) {
    g_autofree char *command = launch_quote(launch->command);
    g_autofree char *text = g_strdup_printf(
        "repeat needs to run this, taken from the recording:\n  %s\nRun it?", command);
    return data_flag(arguments, "yes") || scope->confirm(scope->context, text) ||
           error_fail(error, "nothing was run; --yes allows it");
}

static bool answer_repeat(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    History *history = scope->history;
    int64_t reruns =
        data_get(arguments, "reruns") ? data_number(arguments, "reruns") : DEFAULT_RERUNS;
    g_auto(Launch) launch = {.probes = scope->probes};
    launch_read_recording(&launch, history);
    launch.timeout = json_real_value(data_get(arguments, "timeout"));
    if (!launch.command)
        return error_fail(error, "the recording has no command to run again");
    g_auto(RepeatResult) result = {0};
    if (!repeat_check_count(reruns, error) || !get_consent(scope, arguments, &launch, error) ||
        !repeat_command(history, &launch, (unsigned)reruns, scope->progress, &result, error))
        return false;
    DATA_ADD(answer->about, FIELD("reruns", result.reruns),
             FIELD("own_malloc", result.has_own_malloc));
    g_autofree char *summary = repeat_summary(&result);
    answer_say(answer, "%s", summary);
    if (!result.finding)
        return true;
    g_autoptr(GError) cause = NULL;
    if (!repeat_store(history, &result, &cause))
        answer_say(answer, "%s", cause->message);
    answer->destination = history_finding_anchor(result.finding);
    answer_row(answer, data_of_finding(history, scope->cursor, result.finding));
    return true;
}

const Question question_repeat = {
    "repeat", "Run the compile again on other layouts of the heap, to find nondeterminism",
    answer_repeat,
    .parameters = {QUESTION_YES_OPTION,
                   {"reruns", QUESTION_NUMBER, "N", "Run it up to N times more; the default is 4",
                    .use = QUESTION_ALSO_OPTION},
                   {"timeout", QUESTION_SECONDS, "SECONDS", "Give up a rerun after this long",
                    .use = QUESTION_OPTION}},
    .runs_programs = true};
