#include "debugger/reduce/reduce.h"
#include "app/attach/probes.h"
#include "app/commands/questions.h"
#include "app/commands/repro.h"
#include "app/lit/regression.h"
#include "app/lit/write.h"
#include "debugger/reduce/tidy.h"
#include "history/ask/words.h"
#include "history/store/evidence.h"

#include <unistd.h>

/* A candidate may take this many seconds, and this many times as long as the first test took. */
enum { LEAST_SECONDS = 2, SLOWDOWN = 5 };
enum { MAX_JOBS = 256, MISCOMPILE_NOTES = 2 };

typedef struct {
    QuestionCall *call;
    Tool tool;
    Repro repro; /* unused with the user's own test */
    Reduction reduction;
    double seconds;           /* for the first run */
    double candidate_seconds; /* for the others */
    bool is_interrupted;
} Job;

static void clear_job(Job *job) {
    candidate_clear(&job->reduction.best);
    judge_free(job->reduction.judge);
    repro_clear(&job->repro);
    tool_clear(&job->tool);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static bool show_progress(void *context) {
    Job *job = context;
    const Reduction *reduction = &job->reduction;
    g_autofree char *text =
        reduction->work ? g_strdup_printf("reducing: %zu ops left after %u tries, cutting %s",
                                          reduction->ops, reduction->tries, reduction->work)
                        : g_strdup("running the test");
    job->is_interrupted |= !job->call->front.pulse(job->call->front.context, text);
    return !job->is_interrupted;
}

/* The few last runs go on after Ctrl-C, so that the best so far is a confirmed test too. */
static bool show_ending(void *context) {
    show_progress(context);
    return true;
}

static bool check_words(const QuestionCall *call, GError **error) {
    g_autofree char *test = call->command ? launch_quote(call->command) : NULL;
    if (test && !strstr(test, "{}"))
        return error_set(error, ERROR_USAGE, "the test needs {}, which stands for a file of IR");
    const char *path = question_value(call, "output");
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    return !path || g_str_equal(path, "-") || access(path, W_OK) == 0 ||
           access(folder, W_OK) == 0 || error_fail(error, "%s: %s", path, g_strerror(errno));
}

static bool refuse(GError **error) {
    return error_fail(error, "reducing has to run the compiler; --yes would allow it");
}

/* Each of these two leaves reduction.best.trial NULL if no test shows the finding. */
static bool start_from_finding(Job *job, int64_t step, GError **error) {
    Repro *repro = &job->repro;
    if (!repro_init(repro, job->call->history, &job->tool, step, false, error))
        return false;
    if (!repro_may_run(job->call, "reducing", repro->test.command, repro))
        return refuse(error);
    Reduction *reduction = &job->reduction;
    reduction->judge =
        judge_new(repro->history, repro->finding, repro->step, &job->tool, job->seconds);
    reduction->best.trial = repro_find_test(job->call, repro, reduction->judge, job->seconds);
    reduction->best.command = g_strdupv(repro->test.command);
    reduction->best.ir = g_string_new(repro->test.extract->text->str);
    return true;
}

static bool start_from_test(Job *job, int64_t step, GError **error) {
    QuestionCall *call = job->call;
    g_autoptr(HistoryExtract) extract =
        history_extract(call->history, call->step, NULL,
                        step == HISTORY_NONE ? HISTORY_FROM_LOAD : HISTORY_FROM_PASS,
                        HISTORY_KEEP_ALL, !history_is_imported(call->history), error);
    if (!extract)
        return false;
    g_auto(GStrv) loader = tool_pipeline_command(&job->tool, NULL);
    if (!repro_may_run(call, "verifying each candidate", loader, NULL))
        return refuse(error);
    Reduction *reduction = &job->reduction;
    Candidate *best = &reduction->best;
    reduction->judge = judge_new_for_test(call->command, &job->tool, job->seconds);
    reduction->keeps_command = true;
    best->ir = g_string_new(extract->text->str);
    best->command = extract->pipeline || !job->tool.has_input
                        ? tool_pipeline_command(&job->tool, extract->pipeline)
                        : tool_recorded_command(&job->tool);
    if (judge_accepts(reduction->judge, best->command, ir_string_slice(best->ir), reduction->pulse,
                      &best->trial, error))
        return true;
    const Trial *trial = best->trial;
    if (job->is_interrupted || trial->error)
        return error_fail(error, "%s", job->is_interrupted ? "interrupted" : trial->error->message);
    g_autoptr(GString) complaint = history_stderr(trial->history, HISTORY_NONE, G_MAXINT64);
    if (trial->status)
        return error_fail(error, "the compiler refuses the IR\n%s", g_strchomp(complaint->str));
    return error_fail(error,
                      "the test does not fail on the whole IR, so there is nothing to keep: "
                      "it must exit with 1 to 127, but not 125, within %g s",
                      job->seconds);
}

static bool start(Job *job, GError **error) {
    QuestionCall *call = job->call;
    int64_t step = call->operands[0] ? call->step : HISTORY_NONE;
    return call->command ? start_from_test(job, step, error) : start_from_finding(job, step, error);
}

/* It goes by the trial's finding, since a log cannot tell a refusal from a fault. */
static LitAim choose_aim(const Job *job) {
    if (!job->repro.finding)
        return LIT_AIM_OUTPUT;
    const Trial *trial = job->reduction.best.trial;
    g_auto(JudgeEvidence) evidence = judge_evidence(job->reduction.judge, trial);
    HistoryFindingKind kind = evidence.finding ? evidence.finding->kind : HISTORY_FINDING_UNKNOWN;
    bool is_refusal = kind == HISTORY_FINDING_LEGALIZATION || kind == HISTORY_FINDING_LIVE_USE ||
                      kind == HISTORY_FINDING_PASS_FAILURE ||
                      (kind == HISTORY_FINDING_INVALID_IR && evidence.step == evidence.load);
    return is_refusal && judge_ending(trial) == JUDGE_FAILS ? LIT_AIM_DIAGNOSTIC : LIT_AIM_FAILURE;
}

static const char *describe_test(const Job *job, LitAim aim) {
    static const char *const failures[] = {
        [JUDGE_SUCCEEDS] = "the plain compiler does not notice; 'irstep check' does",
        [JUDGE_FAILS] = "the plain compiler fails on it",
        [JUDGE_CRASHES] = "the plain compiler crashes on it",
        [JUDGE_HANGS] = "the plain compiler hangs on it"};
    if (repro_is_miscompile(&job->repro))
        return "'irstep check --execute --run 1' shows it";
    if (aim == LIT_AIM_FAILURE)
        return failures[judge_ending(job->reduction.best.trial)];
    return aim == LIT_AIM_OUTPUT ? "FileCheck passes"
                                 : "the plain compiler gives the expected errors";
}

/* Only the arguments and the results, its first notes, tell what is wrong with a miscompile. */
static GStrv write_comments(const Job *job, LitAim aim, const char *description) {
    g_auto(JudgeEvidence) evidence =
        judge_evidence(job->reduction.judge, job->reduction.best.trial);
    const HistoryFinding *finding = aim == LIT_AIM_FAILURE ? evidence.finding : NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_strv_builder_add(lines, description);
    if (finding && repro_is_miscompile(&job->repro)) {
        for (guint i = 0; i < MIN(finding->notes->len, MISCOMPILE_NOTES); i++) {
            g_auto(GStrv) note =
                g_strsplit(g_array_index(finding->notes, HistoryNote, i).message, "\n", -1);
            g_strv_builder_addv(lines, (const char **)note);
        }
    } else if (finding && !strstr(finding->message, TRIAL_FILE)) {
        g_strv_builder_add(lines, finding->message);
    }
    return g_strv_builder_end(lines);
}

static GString *make_test(Job *job, LitAim aim, bool bare, const char *description,
                          GError **error) {
    Reduction *reduction = &job->reduction;
    TrialPulse pulse = {show_ending, job};
    tidy_candidate(&reduction->best, &job->tool, reduction->judge, bare, job->candidate_seconds,
                   pulse);
    g_auto(GStrv) comments = write_comments(job, aim, description);
    bool hangs = judge_ending(reduction->best.trial) == JUDGE_HANGS;
    LitRegression regression = {&job->tool, &reduction->best, (const char *const *)comments,
                                hangs ? job->candidate_seconds : job->seconds, pulse};
    return lit_regression_test(&regression, aim, error);
}

static bool is_rule_needless(Job *job) {
    const Candidate *best = &job->reduction.best;
    return judge_finds_rule_needless(job->reduction.judge, best->command, ir_string_slice(best->ir),
                                     best->trial, (TrialPulse){show_ending, job});
}

/* NULL if the plain compiler does not bear it out. */
static GString *make_confirmed_test(Job *job, const char *description) {
    LitAim aim = choose_aim(job);
    g_autoptr(GError) cause = NULL;
    GString *test = make_test(job, aim, true, description, &cause);
    /* An error on the module needs a line to stand above. */
    if (error_is(cause, ERROR_RANGE))
        test = make_test(job, aim, false, description, NULL);
    if (!test && aim == LIT_AIM_DIAGNOSTIC) {
        answer_say(job->call, "the test expects no error, since %s", cause->message);
        g_clear_error(&cause);
        test = make_test(job, aim = LIT_AIM_FAILURE, true, description, &cause);
    }
    if (test)
        answer_say(job->call, "confirmed %s: %s", description, describe_test(job, aim));
    else
        answer_say(job->call, "could not confirm %s without the probe: %s", description,
                   cause->message);
    if (test && is_rule_needless(job))
        answer_say(job->call,
                   "but the test would pass without it too: other steps give the same IR");
    return test;
}

static void shrink(Job *job, double first_seconds) {
    Reduction *reduction = &job->reduction;
    bool hangs = judge_ending(reduction->best.trial) == JUDGE_HANGS;
    job->candidate_seconds =
        question_has(job->call, "timeout")
            ? job->seconds
            : MIN(job->seconds, LEAST_SECONDS + (hangs ? 0 : SLOWDOWN * first_seconds));
    judge_narrow(reduction->judge, reduction->best.trial, job->candidate_seconds,
                 !is_rule_needless(job));
    g_autoptr(GError) cause = NULL;
    if (!reduce_run(reduction, &cause))
        answer_say(job->call, "%s; this is the best so far",
                   cause ? cause->message : "interrupted");
    if (cause)
        job->call->status = REPRO_EXIT_NOT_CONFIRMED;
    reduction->work = NULL;
    if (reduction->first_ops == 0)
        answer_say(job->call, "the compiler dies before it has loaded the IR, so no op was cut");
    else
        answer_say(job->call, "reduced %zu ops to %zu in %u tries", reduction->first_ops,
                   reduction->ops, reduction->tries);
}

static GString *finish(Job *job) {
    Candidate *best = &job->reduction.best;
    g_autofree char *test = job->call->command ? launch_quote(job->call->command) : NULL;
    g_autofree char *description =
        test ? g_strconcat("this fails on it: ", test, NULL) : repro_describe(&job->repro);
    GString *text = best->trial && !test ? make_confirmed_test(job, description) : NULL;
    if (text)
        return text;
    if (test)
        tidy_candidate(best, &job->tool, job->reduction.judge, true, job->candidate_seconds,
                       (TrialPulse){show_ending, job});
    else
        job->call->status = REPRO_EXIT_NOT_CONFIRMED;
    return lit_write_test(&job->tool, best->command, false, (const char *[]){description, NULL},
                          ir_string_slice(best->ir));
}

static bool answer(QuestionCall *call, GError **error) {
    g_auto(Job) job = {.call = call};
    int jobs = (int)MIN(g_get_num_processors(), MAX_JOBS);
    if (!check_words(call, error) || !answer_choose_step(call, call->operands[0], error) ||
        !answer_number(question_value(call, "jobs"), "--jobs", &jobs, error) ||
        !repro_read_timeout(call, &job.seconds, error))
        return false;
    if (jobs < 1 || jobs > MAX_JOBS)
        return error_set(error, ERROR_USAGE, "--jobs takes 1 to %d, not %d", MAX_JOBS, jobs);
    tool_init(&job.tool, call->history, question_value(call, "tool"), &probes_for_launch);
    job.reduction =
        (Reduction){.tool = &job.tool, .jobs = (unsigned)jobs, .pulse = {show_progress, &job}};
    gint64 began = g_get_monotonic_time();
    if (!start(&job, error))
        return false;
    if (job.reduction.best.trial)
        shrink(&job, (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    g_autoptr(GString) test = finish(&job);
    /* The work is not lost for want of a file. */
    g_autoptr(GError) refusal = NULL;
    if (!answer_redirect(call, &refusal)) {
        answer_say(call, "%s; here is the test", refusal->message);
        call->status = REPRO_EXIT_NOT_CONFIRMED;
    }
    fwrite(test->str, 1, test->len, call->out);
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
