#include "debugger/reduce/reduce.h"
#include "app/commands/questions.h"
#include "app/commands/repro.h"

static void show_search(const QuestionCall *call, const ReduceResult *result) {
    if (result->failure || result->is_interrupted)
        answer_say(call, "%s; this is the best so far",
                   result->failure ? result->failure->message : "interrupted");
    if (result->first_ops == 0)
        answer_say(call, "the compiler dies before it has loaded the IR, so no op was cut");
    else
        answer_say(call, "reduced %zu ops to %zu in %u tries", result->first_ops, result->ops,
                   result->repro.trials);
}

static bool answer(QuestionCall *call, GError **error) {
    ReduceOptions options = {.test = call->command};
    int jobs = 0;
    if (!repro_read_options(call, &options.repro, error) ||
        !answer_number(question_value(call, "jobs"), "--jobs", &jobs, error))
        return false;
    if (question_has(call, "jobs") && (jobs < 1 || jobs > REDUCE_MAX_JOBS))
        return error_set(error, ERROR_USAGE, "--jobs takes 1 to %d, not %d", REDUCE_MAX_JOBS, jobs);
    options.jobs = (unsigned)jobs;
    g_auto(ReduceResult) result = {0};
    if (!reduce_run(call->history, &options, &result, error))
        return false;
    if (result.has_searched)
        show_search(call, &result);
    repro_show(call, &result.repro, NULL);
    if (result.is_rule_needless)
        answer_say(call, "but the test would pass without it too: other steps give the same IR");
    if (result.failure)
        call->status = REPRO_EXIT_NOT_CONFIRMED;
    return true;
}

const Question question_reduce = {
    .name = "reduce",
    .operands = "[STEP] [-- TEST ARGS...]",
    .summary = "Write the smallest lit test for a finding or a step",
    .answer = answer,
    .options = {QUESTION_OUTPUT_OPTION,
                QUESTION_YES_OPTION,
                REPRO_TOOL_OPTION,
                REPRO_TIMEOUT_OPTION,
                {"jobs", 'j', "N", "Try N candidates at once; the default is one for each core"}},
    .flags = QUESTION_WIDE};
