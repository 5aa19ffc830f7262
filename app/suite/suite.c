#include "app/suite/suite.h"

#include "app/attach/probes.h"
#include "debugger/bisect/bisect.h"
#include "debugger/live/experiment.h"
#include "debugger/live/live.h"
#include "debugger/questions/data.h"
#include "debugger/trials/signature.h"
#include "ir/temporary.h"

#include <signal.h>

enum { WAKE_MICROSECONDS = 100000 };

/* What the threads share. */
typedef struct {
    const SuitePlan *plan;
    Suite *suite;
    gint is_stopped;
    GMutex lock; /* for the rest, and for the baseline and the suite's coverage and error */
    GCond has_finished_one;
    guint finished;
    GHashTable *culprits;
} Work;

/* One test, on its thread. */
typedef struct {
    Work *work;
    SuiteResult *result;
    const char *folder;
    GHashTable *outputs; /* by RunLine: the file that a compiler wrote for the next of its pipe */
} TestRun;

static bool goes_on(void *work, G_GNUC_UNUSED const char *text) {
    return !g_atomic_int_get(&((Work *)work)->is_stopped);
}

/* `line` is NULL for the whole test. */
static void add_gap(SuiteResult *result, const RunLine *line, SuiteGapKind kind, const char *why) {
    SuiteGap gap = {kind,
                    line ? g_strdup_printf("RUN line %s: %s", line->label, why) : g_strdup(why)};
    g_array_append_val(result->gaps, gap);
}

static bool is_provoked(const LitTest *test, const RunLine *line, const HistoryFinding *finding) {
    if (json_is_true(json_object_get(finding->facts, "expected")))
        return true;
    if (!finding->is_error)
        return false;
    if (test->conditions.is_expected_to_fail)
        return true;
    if (finding->kind == HISTORY_FINDING_CRASH)
        return line->expects_crash;
    return line->expects_failure && finding->kind != HISTORY_FINDING_LOOP &&
           finding->kind != HISTORY_FINDING_UNPARSABLE &&
           finding->kind != HISTORY_FINDING_MISCOMPILE;
}

/* An error takes the place of a warning with the same culprit. */
static void add_finding(SuiteResult *result, const RunLine *line, HistoryCursor *cursor,
                        History *history, const HistoryFinding *finding) {
    g_autofree char *culprit = signature_culprit(history, finding);
    for (guint i = 0; i < result->findings->len; i++) {
        const SuiteFinding *known = &g_array_index(result->findings, SuiteFinding, i);
        if (!g_str_equal(known->culprit, culprit))
            continue;
        if (known->is_error || !finding->is_error)
            return;
        g_array_remove_index(result->findings, i);
        break;
    }
    SuiteFinding found = {g_steal_pointer(&culprit), finding->is_error, line,
                          data_of_finding(history, cursor, finding)};
    g_array_append_val(result->findings, found);
}

static void take_findings(TestRun *run, const RunLine *line, History *history) {
    Work *work = run->work;
    SuiteResult *result = run->result;
    g_autoptr(GPtrArray) findings = history_findings(history);
    for (guint i = findings->len; i-- > 0;) {
        if (!is_provoked(result->test, line, findings->pdata[i]))
            continue;
        g_ptr_array_remove_index(findings, i);
        result->provoked++;
    }
    guint count = findings->len;
    g_mutex_lock(&work->lock);
    if (!work->suite->error && count &&
        !baseline_filter(work->plan->baseline, history, findings, &work->suite->error))
        g_atomic_int_set(&work->is_stopped, true);
    coverage_add(work->suite->coverage, history);
    g_mutex_unlock(&work->lock);
    result->known += count - findings->len;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    for (guint i = 0; i < findings->len; i++)
        add_finding(result, line, cursor, history, findings->pdata[i]);
}

static void execute(TestRun *run, const RunLine *line, History *history) {
    g_auto(Tool) tool = {0};
    tool_init(&tool, history, NULL, &probes_for_launch);
    BisectPlan plan = {.tool = &tool,
                       .limits = {0, G_MAXINT64},
                       .lowering = run->work->plan->lowering,
                       .executor = run->work->plan->executor,
                       .progress = {goes_on, run->work}};
    g_auto(BisectResult) found = {0};
    g_autoptr(GError) error = NULL;
    if (bisect_run(history, &plan, &found, &error) && found.findings->len)
        bisect_store(history, &plan, &found, &error);
    run->result->functions += found.functions;
    run->result->functions_compared += found.functions_compared;
    run->result->has_unjudged |= found.functions_unjudged > 0 && !found.findings->len;
    if (error && goes_on(run->work, NULL)) {
        g_prefix_error(&error, "--execute: ");
        add_gap(run->result, line, SUITE_NOT_RUN, error->message);
    }
}

static bool is_piped_on(const LitTest *test, const RunLine *line) {
    for (guint i = 0; i < test->lines->len; i++)
        if (((const RunLine *)test->lines->pdata[i])->source == line)
            return true;
    return false;
}

/* Files stand in for the pipes, so that each compiler runs once. Either may be NULL. */
static GStrv command_of(const RunLine *line, const char *input, const char *output) {
    g_auto(GStrv) words = lit_line_command(line);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (guint i = 0; words[i]; i++) {
        g_strv_builder_add(command, words[i]);
        if (i == line->tool && input)
            g_strv_builder_add(command, input);
    }
    if (output)
        g_strv_builder_add_many(command, "-o", output, NULL);
    return g_strv_builder_end(command);
}

/* Returns the compiler's status, unless it sets `error`. */
static int record(Work *work, Live *live, GError **error) {
    live_allow(live, G_MAXINT64, false);
    while (live_wait(live, -1) != LIVE_ENDED)
        if (!goes_on(work, NULL))
            live_signal(live, SIGKILL);
    return live_exit_status(live, error);
}

static void check_line(TestRun *run, const RunLine *line) {
    SuiteResult *result = run->result;
    const SuitePlan *plan = run->work->plan;
    const char *input = line->source ? g_hash_table_lookup(run->outputs, line->source) : NULL;
    if (line->source && !input) {
        add_gap(result, line, SUITE_NOT_RUN, "the compiler before it in the pipe gave no output");
        return;
    }
    g_autofree char *output = is_piped_on(result->test, line)
                                  ? g_strdup_printf("%s/output-%s.mlir", run->folder, line->label)
                                  : NULL;
    g_auto(GStrv) environment = experiment_caches_in(run->folder);
    g_auto(Launch) launch = {.probes = &probes_for_launch,
                             .command = command_of(line, input, output),
                             .recording = g_build_filename(run->folder, "suite.irstep", NULL),
                             .environment = environment,
                             .check = plan->check,
                             .checks_round_trip = true,
                             .timeout = plan->timeout};
    g_autoptr(GError) error = NULL;
    g_autoptr(Live) live = live_start(&launch, LIVE_DETACHED, &error);
    int status = live ? record(run->work, live, &error) : 0;
    if (!error && plan->executes && line->has_pass && status == 0)
        execute(run, line, live_history(live));
    if (!goes_on(run->work, NULL))
        return;
    if (!error)
        take_findings(run, line, live_history(live));
    if (error || !history_check(live_history(live), &error)) {
        add_gap(result, line, SUITE_UNSEEN, error->message);
        return;
    }
    result->compiles++;
    g_autofree char *unseen = history_meta(live_history(live), "unseen");
    if (unseen)
        add_gap(result, line,
                live_coverage(live) == LIVE_MISSED_COMPILE ? SUITE_UNSEEN : SUITE_PARTLY_SEEN,
                unseen);
    if (output && status == 0)
        g_hash_table_insert(run->outputs, (void *)line, g_steal_pointer(&output));
}

bool suite_runs_line(const LitTest *test, const RunLine *line) {
    return !test->conditions.unsupported && !line->problem;
}

static void check_lines(Work *work, SuiteResult *result) {
    const LitTest *test = result->test;
    const char *problem = test->problem ? test->problem : test->conditions.unsupported;
    g_autoptr(GError) error = NULL;
    g_autoptr(TemporaryPath) folder = problem ? NULL : temporary_folder(&error);
    if (!folder) {
        add_gap(result, NULL, problem ? SUITE_NOT_RUN : SUITE_UNSEEN,
                problem ? problem : error->message);
        return;
    }
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    TestRun run = {work, result, folder, outputs};
    guint others = 0;
    for (guint i = 0; i < test->lines->len && goes_on(work, NULL); i++) {
        const RunLine *line = test->lines->pdata[i];
        others += line->has_no_compiler;
        if (suite_runs_line(test, line))
            check_line(&run, line);
        else if (!line->has_no_compiler || others == test->lines->len)
            add_gap(result, line, SUITE_NOT_RUN, line->problem);
    }
    if (result->has_unjudged && work->plan->is_strict)
        add_gap(result, NULL, SUITE_PARTLY_SEEN,
                "it changes a function that --execute could not compare");
}

static void check_test(void *task, void *shared) {
    SuiteResult *result = task;
    Work *work = shared;
    gint64 start = g_get_monotonic_time();
    if (goes_on(work, NULL))
        check_lines(work, result);
    result->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    g_mutex_lock(&work->lock);
    for (guint i = 0; i < result->findings->len; i++)
        g_hash_table_add(work->culprits, g_array_index(result->findings, SuiteFinding, i).culprit);
    work->finished++;
    g_cond_signal(&work->has_finished_one);
    g_mutex_unlock(&work->lock);
}

static void clear_finding(void *element) {
    SuiteFinding *finding = element;
    g_free(finding->culprit);
    json_decref(finding->row);
}

static void clear_gap(void *element) {
    g_free(((SuiteGap *)element)->text);
}

static void clear_result(void *element) {
    g_array_unref(((SuiteResult *)element)->findings);
    g_array_unref(((SuiteResult *)element)->gaps);
}

static GArray *array_of(guint size, GDestroyNotify clear) {
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void await_all(Work *work, Progress progress) {
    guint count = work->suite->results->len;
    g_mutex_lock(&work->lock);
    while (work->finished < count) {
        if (!progress_report(progress, "%u of %u tests; culprits: %u", work->finished, count,
                             g_hash_table_size(work->culprits)))
            g_atomic_int_set(&work->is_stopped, true);
        g_cond_wait_until(&work->has_finished_one, &work->lock,
                          g_get_monotonic_time() + WAKE_MICROSECONDS);
    }
    g_mutex_unlock(&work->lock);
}

Suite *suite_run(const SuitePlan *plan, const GPtrArray *tests, Progress progress) {
    Suite *suite = g_new(Suite, 1);
    *suite = (Suite){array_of(sizeof(SuiteResult), clear_result), coverage_new(), NULL};
    for (guint i = 0; i < tests->len; i++) {
        const LitTest *test = tests->pdata[i];
        if (!test->problem && !test->lines->len)
            continue;
        SuiteResult result = {.test = test,
                              .findings = array_of(sizeof(SuiteFinding), clear_finding),
                              .gaps = array_of(sizeof(SuiteGap), clear_gap)};
        g_array_append_val(suite->results, result);
    }
    g_autoptr(GHashTable) culprits = g_hash_table_new(g_str_hash, g_str_equal);
    /* The first progress blocks the signals, as the threads must inherit. */
    Work work = {plan, suite, !progress_goes_on(progress), .culprits = culprits};
    GThreadPool *pool = g_thread_pool_new(check_test, &work, plan->jobs, TRUE, &suite->error);
    bool has_threads = !suite->error;
    for (guint i = 0; has_threads && i < suite->results->len; i++)
        g_thread_pool_push(pool, &g_array_index(suite->results, SuiteResult, i), NULL);
    if (has_threads)
        await_all(&work, progress);
    if (pool)
        g_thread_pool_free(pool, FALSE, TRUE);
    return suite;
}

void suite_free(Suite *suite) {
    g_array_unref(suite->results);
    coverage_free(suite->coverage);
    g_clear_error(&suite->error);
    g_free(suite);
}
