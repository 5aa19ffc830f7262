#include "debugger/reduce/repro.h"

#include "debugger/reduce/excerpt.h"
#include "debugger/reduce/regression.h"

void repro_result_clear(ReproResult *result) {
    if (result->text)
        g_string_free(result->text, TRUE);
    g_free(result->run);
    g_free(result->reason);
    g_clear_pointer(&result->finding, history_finding_free);
    g_free(result->subject);
    g_free(result->other_finding);
    *result = (ReproResult){0};
}

const char *repro_status_word(ReproStatus status) {
    static const char *const words[] = {[REPRO_CONFIRMED] = "confirmed",
                                        [REPRO_NOT_RUN] = "not-run",
                                        [REPRO_INTERRUPTED] = "interrupted",
                                        [REPRO_NOT_FOUND] = "not-found",
                                        [REPRO_RUN_DIFFERS] = "run-differs"};
    return words[status];
}

const char *repro_symptom_word(ReproSymptom symptom) {
    static const char *const words[] = {
        [REPRO_COMPILER_FAILS] = "fails",        [REPRO_COMPILER_CRASHES] = "crashes",
        [REPRO_COMPILER_HANGS] = "hangs",        [REPRO_CHECK_FAILS] = "check",
        [REPRO_EXECUTION_FAILS] = "execute",     [REPRO_USER_TEST_FAILS] = "user-test",
        [REPRO_COMPILER_SUCCEEDS] = "succeeds",  [REPRO_OUTPUT_MATCHES] = "output",
        [REPRO_OUTPUT_UNPARSABLE] = "unparsable"};
    return words[symptom];
}

bool repro_run(History *history, const ReproOptions *options, bool generic, ReproResult *result,
               GError **error) {
    *result = (ReproResult){0};
    g_auto(Goal) goal = {0};
    g_auto(Candidate) test = {0};
    if (!goal_init(&goal, history, options, error))
        return false;
    g_autoptr(Judge) judge = judge_new(history, goal.finding, goal.step, &goal.tool, goal.seconds);
    if (!excerpt_find(&goal, judge, generic, &test, result, error))
        return false;
    regression_write(&goal, judge, &test, false, goal_progress(&goal), result);
    goal_hand_over(&goal, result);
    return true;
}
