#include "debugger/reduce/reduce.h"

#include "debugger/reduce/excerpt.h"
#include "debugger/reduce/regression.h"
#include "debugger/reduce/shrink.h"
#include "debugger/reduce/tidy.h"
#include "history/ask/extract.h"
#include "history/ask/words.h"
#include "history/store/evidence.h"

/* A candidate may take this many seconds, and this many times as long as the first test took. */
enum { LEAST_SECONDS = 2, SLOWDOWN = 5 };

typedef struct {
    Goal goal;
    Reduction reduction;
    gint64 deadline; /* of the search; 0 for none */
} Job;

static void clear_job(Job *job) {
    candidate_clear(&job->reduction.best);
    judge_free(job->reduction.judge);
    goal_clear(&job->goal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

void reduce_result_clear(ReduceResult *result) {
    repro_result_clear(&result->repro);
    g_clear_error(&result->failure);
}

static bool show_progress(void *context, G_GNUC_UNUSED const char *text) {
    const Job *job = context;
    const Reduction *reduction = &job->reduction;
    if (job->deadline && g_get_monotonic_time() > job->deadline)
        return false;
    if (!reduction->work)
        return progress_goes_on(goal_progress(&job->goal));
    return progress_report(job->goal.options->progress,
                           "reducing: %zu ops left after %u tries, cutting %s", reduction->ops,
                           reduction->tries, reduction->work);
}

/* The few last runs go on after Ctrl-C, so that the best so far is a confirmed test too. */
static bool show_ending(void *context, const char *text) {
    show_progress(context, text);
    return true;
}

static bool refuse(GError **error) {
    return error_fail(error, "reducing has to run the compiler; --yes would allow it");
}

/* It leaves reduction.best.trial NULL if no test shows the finding. */
static bool start_from_finding(Job *job, ReproResult *result, GError **error) {
    Goal *goal = &job->goal;
    Reduction *reduction = &job->reduction;
    reduction->judge =
        judge_new(goal->history, goal->finding, goal->step, &goal->tool, goal->seconds);
    return excerpt_find(goal, reduction->judge, false, &reduction->best, result, error) &&
           (result->status != REPRO_NOT_RUN || refuse(error));
}

static bool explain_refusal(const Job *job, GError **error) {
    const Trial *trial = job->reduction.best.trial;
    if (!trial || !progress_goes_on(job->reduction.progress))
        return error_fail(error, "interrupted");
    if (trial->error)
        return error_fail(error, "%s", trial->error->message);
    g_autoptr(GString) complaint = history_stderr(trial->history, HISTORY_NONE, G_MAXINT64);
    if (trial->status)
        return error_fail(error, "the compiler refuses the IR\n%s", g_strchomp(complaint->str));
    return error_fail(error,
                      "the test does not fail on the whole IR, so there is nothing to keep: "
                      "it must exit with 1 to 127, but not 125, within %g s",
                      job->goal.seconds);
}

static bool start_from_test(Job *job, ReproResult *result, GError **error) {
    const Goal *goal = &job->goal;
    bool has_step = goal->step != HISTORY_NONE;
    g_autoptr(HistoryExtract) extract =
        history_extract(goal->history, has_step ? goal->step : history_last_step(goal->history),
                        NULL, has_step ? HISTORY_FROM_PASS : HISTORY_FROM_LOAD, HISTORY_KEEP_ALL,
                        !history_is_imported(goal->history), error);
    if (!extract)
        return false;
    Reduction *reduction = &job->reduction;
    Candidate *best = &reduction->best;
    best->ir = g_string_new(extract->text->str);
    best->command = tool_pipeline_command(&goal->tool, NULL);
    if (!goal_may_run(goal, best->command, NULL))
        return refuse(error);
    reduction->judge = judge_new_for_test(goal->test, &goal->tool, goal->seconds);
    reduction->keeps_command = true;
    result->symbols = result->kept_symbols = extract->symbols;
    result->trials++;
    return judge_accepts(reduction->judge, best->command, ir_string_slice(best->ir),
                         reduction->progress, &best->trial, error) ||
           explain_refusal(job, error);
}

static double candidate_seconds(const Job *job, double first_seconds) {
    bool hangs = judge_ending(job->reduction.best.trial) == JUDGE_HANGS;
    return job->goal.options->seconds > 0
               ? job->goal.seconds
               : MIN(job->goal.seconds, LEAST_SECONDS + (hangs ? 0 : SLOWDOWN * first_seconds));
}

static void search(Job *job, double seconds, ReduceResult *result) {
    Reduction *reduction = &job->reduction;
    Candidate *best = &reduction->best;
    Progress to_the_end = {show_ending, job};
    bool is_needless = judge_finds_rule_needless(
        reduction->judge, best->command, ir_string_slice(best->ir), best->trial, to_the_end);
    judge_narrow(reduction->judge, best->trial, seconds, !is_needless);
    result->has_searched = true;
    result->is_interrupted = !shrink_run(reduction, &result->failure) && !result->failure;
    result->first_ops = reduction->first_ops;
    result->ops = reduction->ops;
    result->repro.trials += reduction->tries;
    reduction->work = NULL;
    tidy_candidate(best, reduction->tool, reduction->judge, seconds, to_the_end);
    /* The cuts may have taken away the other steps that gave the same IR. */
    result->is_rule_needless =
        is_needless &&
        judge_finds_rule_needless(reduction->judge, best->command, ir_string_slice(best->ir),
                                  best->trial, to_the_end);
}

bool reduce_run(History *history, const ReduceOptions *options, ReduceResult *result,
                GError **error) {
    *result = (ReduceResult){0};
    g_auto(Job) job = {0};
    if (options->test
            ? !goal_init_for_test(&job.goal, history, &options->repro, options->test, error)
            : !goal_init(&job.goal, history, &options->repro, error))
        return false;
    job.reduction = (Reduction){.tool = &job.goal.tool,
                                .jobs = options->jobs ? options->jobs : g_get_num_processors(),
                                .progress = {show_progress, &job}};
    gint64 began = g_get_monotonic_time();
    if (!(options->test ? start_from_test : start_from_finding)(&job, &result->repro, error))
        return false;
    double first_seconds = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
    if (options->search_seconds > 0)
        job.deadline = g_get_monotonic_time() + (gint64)(options->search_seconds * G_USEC_PER_SEC);
    if (job.reduction.best.trial)
        search(&job, candidate_seconds(&job, first_seconds), result);
    regression_write(&job.goal, job.reduction.judge, &job.reduction.best, true,
                     (Progress){show_ending, &job}, &result->repro);
    goal_hand_over(&job.goal, &result->repro);
    return true;
}
