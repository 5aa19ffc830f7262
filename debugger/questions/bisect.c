#include "debugger/bisect/bisect.h"
#include "debugger/questions/answer.h"

enum { EXIT_NOT_FOUND = 1 };

static bool mentions(char *const *words, const char *placeholder) {
    for (; *words; words++)
        if (strstr(*words, placeholder))
            return true;
    return false;
}

static bool check_test(const BisectPlan *plan, GError **error) {
    if (plan->executor && (plan->test || plan->lowering || plan->reruns))
        return error_set(error, ERROR_USAGE,
                         "--executor takes the place of a TEST, --lower and --rerun");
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

static bool read_plan(const json_t *arguments, BisectPlan *plan, GError **error) {
    plan->limits =
        (SearchRange){MAX(data_number(arguments, "good"), 0),
                      data_get(arguments, "bad") ? data_number(arguments, "bad") : G_MAXINT64};
    plan->is_generic = data_flag(arguments, "generic");
    plan->lowering = data_given(arguments, "lower");
    plan->executor = data_given(arguments, "executor");
    plan->reruns = data_flag(arguments, "rerun");
    plan->seconds = json_real_value(data_get(arguments, "timeout"));
    if (plan->limits.good >= plan->limits.bad)
        return error_set(error, ERROR_USAGE, "the good step must come before the bad one");
    return check_test(plan, error);
}

static bool get_consent(const QuestionScope *scope, const json_t *arguments, const BisectPlan *plan,
                        GError **error) {
    g_autoptr(GString) text = g_string_new("bisect needs to run this, taken from the recording:");
    if (!bisect_list_untrusted(plan, text, error))
        return false;
    return data_flag(arguments, "yes") || (plan->test && !plan->reruns) ||
           scope->confirm(scope->context, g_string_append(text, "\nRun it?")->str) ||
           error_fail(error, "nothing was run; --yes allows it");
}

static bool answer_bisect(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    History *history = scope->history;
    if (history_state(history) == HISTORY_GROWING)
        return error_fail(error, "the compile has not ended%s",
                          scope->selection ? "; 'continue' runs on" : "");
    g_auto(Tool) tool = {0};
    tool_init(&tool, history, NULL, scope->probes);
    g_auto(GStrv) test = data_words(data_get(arguments, "test"));
    BisectPlan plan = {
        .tool = &tool, .test = test, .prefers_main = true, .progress = scope->progress};
    g_auto(BisectResult) result = {0};
    if (!read_plan(arguments, &plan, error) || !get_consent(scope, arguments, &plan, error))
        return false;
    if (!bisect_run(history, &plan, &result, error)) {
        if (result.unfinished.bad)
            answer_say(answer,
                       "to go on from here, add --good=%" G_GINT64_FORMAT
                       " --bad=%" G_GINT64_FORMAT,
                       result.unfinished.good, result.unfinished.bad);
        return false;
    }
    g_autofree char *summary = bisect_summary(&plan, &result);
    if (!plan.test && !result.functions_compared)
        return error_fail(error,
                          "%s\nnothing could be run; a TEST after -- can judge the steps instead",
                          summary);
    DATA_ADD(answer->about, FIELD("tests", result.tests), FIELD("functions", result.functions),
             FIELD("functions_compared", result.functions_compared),
             FIELD("inputs_compared", result.inputs_compared),
             FIELD("remarks", data_of_texts(result.remarks)));
    answer_say(answer, "%s%s", result.findings->len ? "" : "no step to blame: ", summary);
    if (result.findings->len == 0) {
        answer->status = EXIT_NOT_FOUND;
        return true;
    }
    g_autoptr(GError) cause = NULL;
    if (!bisect_store(history, &plan, &result, &cause))
        answer_say(answer, "%s", cause->message);
    answer->destination = history_finding_anchor(result.findings->pdata[0]);
    for (guint i = 0; i < result.findings->len; i++)
        answer_row(answer, data_of_finding(history, scope->cursor, result.findings->pdata[i]));
    return true;
}

const Question question_bisect = {
    "bisect", "Find the step that makes the program compute the wrong answer", answer_bisect,
    .parameters =
        {QUESTION_YES_OPTION,
         {"lower", QUESTION_TEXT, "PIPELINE",
          "Lower each step to the LLVM dialect with these passes", .use = QUESTION_OPTION},
         {"executor", QUESTION_TEXT, "COMMAND", "Run each step with this command",
          .use = QUESTION_OPTION},
         QUESTION_SWITCH_OPTION("rerun",
                                "Test whole compiles, with later patterns and passes switched off"),
         {"good", QUESTION_STEP, "STEP", "Start from STEP, not the first", .use = QUESTION_OPTION},
         {"bad", QUESTION_STEP, "STEP", "End at STEP, not the last", .use = QUESTION_OPTION},
         {"timeout", QUESTION_SECONDS, "SECONDS", "Give up a test or a call after this long",
          .use = QUESTION_OPTION},
         QUESTION_GENERIC_OPTION,
         QUESTION_TEST_OPERAND},
    .runs_programs = true};
