#include "debugger/bisect/bisect.h"
#include "app/attach/probes.h"
#include "app/commands/questions.h"
#include "app/commands/why.h"
#include "history/explain/why.h"

enum { EXIT_NOT_FOUND = 1, MAX_SECONDS = 1000000 };

static bool mentions(char *const *words, const char *placeholder) {
    for (; *words; words++)
        if (strstr(*words, placeholder))
            return true;
    return false;
}

static bool check_test(const BisectPlan *plan, GError **error) {
    if (!plan->test)
        return true;
    if (!*plan->test)
        return error_set(error, ERROR_USAGE, "a TEST must follow --");
    if (plan->lowering)
        return error_set(error, ERROR_USAGE,
                         "--lower is for when irstep runs the program, with no TEST");
    if (!plan->reruns && mentions(plan->test, BISECT_STDOUT))
        return error_set(error, ERROR_USAGE, BISECT_STDOUT " needs --rerun");
    return plan->reruns || mentions(plan->test, BISECT_IR) ||
           error_set(error, ERROR_USAGE,
                     "the test needs " BISECT_IR ", which stands for a file with a step's IR");
}

static bool read_step(const QuestionCall *call, const char *option, int64_t *step, GError **error) {
    const char *word = question_value(call, option);
    return !word || history_parse_step(call->history, word, step, error);
}

static bool read_plan(const QuestionCall *call, const Tool *tool, BisectPlan *plan,
                      GError **error) {
    const char *timeout = question_value(call, "timeout");
    char *end = NULL;
    *plan = (BisectPlan){.tool = tool,
                         .limits = {0, G_MAXINT64},
                         .test = call->command,
                         .is_generic = question_has(call, "generic"),
                         .lowering = question_value(call, "lower"),
                         .prefers_main = true,
                         .reruns = question_has(call, "rerun"),
                         .seconds = timeout ? g_ascii_strtod(timeout, &end) : 0,
                         .progress = {call->front.pulse, call->front.context}};
    if (timeout && (*end || !(plan->seconds > 0 && plan->seconds <= MAX_SECONDS)))
        return error_set(error, ERROR_USAGE, "--timeout takes a number of seconds, not '%s'",
                         timeout);
    if (!read_step(call, "good", &plan->limits.good, error) ||
        !read_step(call, "bad", &plan->limits.bad, error))
        return false;
    if (plan->limits.good >= plan->limits.bad)
        return error_set(error, ERROR_USAGE, "the good step must come before the bad one");
    return check_test(plan, error);
}

static bool get_leave(const QuestionCall *call, const BisectPlan *plan, GError **error) {
    g_autoptr(GString) text = g_string_new("bisect needs to run this, taken from the recording:");
    if (!bisect_list_untrusted(plan, text, error))
        return false;
    return question_has(call, "yes") || (plan->test && !plan->reruns) ||
           call->front.confirm(call->front.context, g_string_append(text, "\nRun it?")->str) ||
           error_fail(error, "nothing was run; --yes allows it");
}

static void present(QuestionCall *call, const GPtrArray *findings) {
    call->destination = history_finding_anchor(findings->pdata[0]);
    if (question_has(call, "json")) {
        why_print_json(call->out, call->history, findings);
        return;
    }
    HistoryReport *report = history_report_new();
    why_report_findings(report, call->history, findings);
    answer_report(call, report);
}

static bool answer(QuestionCall *call, GError **error) {
    if (history_state(call->history) == HISTORY_GROWING)
        return error_fail(error, "the compile has not ended%s",
                          call->at_prompt ? "; 'continue' runs on" : "");
    g_auto(Tool) tool = {0};
    tool_init(&tool, call->history, NULL, &probes_for_launch);
    BisectPlan plan;
    g_auto(BisectResult) result = {0};
    if (!read_plan(call, &tool, &plan, error) || !get_leave(call, &plan, error))
        return false;
    if (!bisect_run(call->history, &plan, &result, error)) {
        if (result.unfinished.bad)
            answer_say(
                call, "to go on from here, add --good=%" G_GINT64_FORMAT " --bad=%" G_GINT64_FORMAT,
                result.unfinished.good, result.unfinished.bad);
        return false;
    }
    g_autofree char *summary = bisect_summary(&plan, &result);
    if (!plan.test && !result.functions_compared)
        return error_fail(error,
                          "%s\nnothing could be run; a TEST after -- can judge the steps instead",
                          summary);
    if (result.findings->len == 0) {
        answer_say(call, "no step to blame: %s", summary);
        call->status = EXIT_NOT_FOUND;
        return true;
    }
    answer_say(call, "%s", summary);
    g_autoptr(GError) cause = NULL;
    if (!bisect_store(call->history, &plan, &result, &cause))
        answer_say(call, "%s", cause->message);
    present(call, result.findings);
    return true;
}

const Question question_bisect = {
    .name = "bisect",
    .operands = "[-- TEST ARGS...]",
    .summary = "Find the step that makes the program compute the wrong answer",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION,
                QUESTION_YES_OPTION,
                {"lower", 0, "PIPELINE", "Lower each step to the LLVM dialect with these passes"},
                {"rerun", 0, NULL, "Test whole compiles, with later patterns or passes off"},
                {"good", 0, "STEP", "Start from STEP, not the first"},
                {"bad", 0, "STEP", "End at STEP, not the last"},
                {"timeout", 0, "SECONDS", "Give up a test or a call after this long"},
                QUESTION_GENERIC_OPTION}};
