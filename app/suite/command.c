#include "app/shell/command.h"
#include "app/shell/launch_options.h"
#include "app/shell/shell.h"
#include "app/suite/junit.h"
#include "debugger/live/live.h"
#include "debugger/questions/answer.h"
#include "debugger/questions/coverage.h"
#include "history/ask/words.h"
#include "views/answers/renderers.h"

enum { MAX_JOBS = 256, DEFAULT_SECONDS = 300, MAX_LISTED_PROGRAMS = 20 };

typedef struct {
    gboolean json, strict, confirmed;
    ExecuteOptions execute;
    char *check, *junit, *coverage;
    GStrv substitutions;
    Baseline baseline;
    SuitePlan plan;
} SuiteOptions;

static void clear_options(SuiteOptions *options) {
    g_free(options->check);
    execute_options_clear(&options->execute);
    g_free(options->junit);
    g_free(options->coverage);
    g_strfreev(options->substitutions);
    baseline_clear(&options->baseline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SuiteOptions, clear_options)

/* A RUN line may start any program, so the user sees which, with what `env` gives them. */
static bool confirm(const GPtrArray *tests, Shell *shell, GError **error) {
    g_autoptr(GHashTable) programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new("the tests' RUN lines start these programs:");
    for (guint i = 0; i < tests->len; i++) {
        const LitTest *test = tests->pdata[i];
        for (guint j = 0; j < test->lines->len; j++) {
            const RunLine *line = test->lines->pdata[j];
            if (!suite_runs_line(test, line))
                continue;
            g_auto(GStrv) command = lit_line_command(line);
            g_autofree char **start = g_new0(char *, line->tool + 2);
            memcpy((void *)start, (void *)command, (line->tool + 1) * sizeof *start);
            char *program = launch_quote(start);
            if (g_hash_table_add(programs, program) &&
                g_hash_table_size(programs) <= MAX_LISTED_PROGRAMS)
                g_string_append_printf(text, "\n  %s", program);
        }
    }
    if (g_hash_table_size(programs) > MAX_LISTED_PROGRAMS)
        g_string_append_printf(text, "\n  and %u more",
                               g_hash_table_size(programs) - MAX_LISTED_PROGRAMS);
    return !g_hash_table_size(programs) ||
           shell_confirm(shell,
                         g_string_append(text, "\nRun them, with the tests' own flags?")->str) ||
           error_fail(error, "nothing was run; --yes allows it");
}

/* The counts of all tests together. */
typedef struct {
    unsigned tests, compiles, provoked, known, functions, functions_compared;
    unsigned gaps[SUITE_UNSEEN + 1];
} Totals;

/* It also names each gap. */
static Totals sum_up(const Suite *suite, Shell *shell) {
    static const char *const GAPS[] = {[SUITE_NOT_RUN] = "not run",
                                       [SUITE_PARTLY_SEEN] = "partly seen",
                                       [SUITE_UNSEEN] = "not checked"};
    Totals totals = {0};
    for (guint i = 0; i < suite->results->len; i++) {
        const SuiteResult *result = &g_array_index(suite->results, SuiteResult, i);
        totals.tests += result->compiles > 0;
        totals.compiles += result->compiles;
        totals.provoked += result->provoked;
        totals.known += result->known;
        totals.functions += result->functions;
        totals.functions_compared += result->functions_compared;
        for (guint j = 0; j < result->gaps->len; j++) {
            const SuiteGap *gap = &g_array_index(result->gaps, SuiteGap, j);
            g_autofree char *text =
                g_strdup_printf("%s: %s: %s", GAPS[gap->kind], result->test->path, gap->text);
            shell_say(shell, text);
            totals.gaps[gap->kind]++;
        }
    }
    return totals;
}

static void say_totals(const Suite *suite, const SuitePlan *plan, const Totals *totals,
                       size_t culprits, Shell *shell) {
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%zu culprit%s in %u compile%s, from %u of %u test%s", culprits,
                    history_plural((int64_t)culprits), totals->compiles,
                    history_plural(totals->compiles), totals->tests, suite->results->len,
                    history_plural(suite->results->len));
    if (totals->provoked)
        g_string_append_printf(text, "\nleft out: %u finding%s that a test provokes on purpose",
                               totals->provoked, history_plural(totals->provoked));
    if (totals->known)
        g_string_append_printf(text, "\nleft out: %u finding%s that the baseline has",
                               totals->known, history_plural(totals->known));
    if (plan->executes)
        g_string_append_printf(text, "\n--execute compared %u of %u function%s",
                               totals->functions_compared, totals->functions,
                               history_plural(totals->functions));
    if (totals->functions_compared < totals->functions)
        g_string_append(text, "; for the reasons, give a test to 'irstep check --execute --run N'");
    unsigned states[COVERAGE_APPLIED + 1] = {0};
    g_autoptr(GPtrArray) patterns = coverage_patterns(suite->coverage);
    for (guint i = 0; i < patterns->len; i++)
        states[coverage_state(patterns->pdata[i])]++;
    if (patterns->len)
        g_string_append_printf(text, "\npatterns: %u of %u applied, and %u more were tried",
                               states[COVERAGE_APPLIED], patterns->len,
                               states[COVERAGE_NEVER_APPLIED]);
    shell_say(shell, text->str);
}

static bool write_coverage(const Suite *suite, const SuiteOptions *options, GError **error) {
    g_autoptr(GPtrArray) patterns = coverage_patterns(suite->coverage);
    g_autoptr(json_t) rows = json_array();
    for (guint i = 0; i < patterns->len; i++)
        json_array_append_new(rows, data_of_coverage(suite->coverage, patterns->pdata[i]));
    g_auto(ViewText) text = {.json = options->json};
    view_text_render(&text, view_render_coverage, rows, NULL);
    g_autoptr(GString) lines = g_string_new("");
    for (guint i = 0; i < text.report->lines->len; i++)
        g_string_append_printf(lines, "%s\n", history_report_line(text.report, i)->text);
    return answer_write(options->coverage, lines->str, lines->len, error);
}

static bool write_reports(const Suite *suite, const SuiteOptions *options, GError **error) {
    g_autofree char *xml = options->junit ? junit_report(suite, options->strict) : NULL;
    return (!xml || answer_write(options->junit, xml, strlen(xml), error)) &&
           (!options->coverage || write_coverage(suite, options, error));
}

static void refuse_to_pass(const Totals *totals, const SuiteOptions *options, GError **error) {
    if (!totals->compiles)
        error_fail(error, "no test could be run");
    else if (totals->gaps[SUITE_UNSEEN] ||
             (options->strict && (totals->gaps[SUITE_NOT_RUN] || totals->gaps[SUITE_PARTLY_SEEN])))
        error_fail(error, "the suite cannot pass, since irstep did not see all of the work");
    else if (options->execute.is_on && !totals->functions_compared)
        error_fail(error, "nothing could be run and compared, so --execute has shown nothing");
}

static int check_suite(const GPtrArray *tests, const SuiteOptions *options, Shell *shell,
                       GError **error) {
    /* A compiler that reads its standard input would wait for the user's, or use it up. */
    if (!freopen("/dev/null", "r", stdin))
        return error_fail(error, "cannot open /dev/null");
    g_autoptr(Suite) suite = suite_run(&options->plan, tests, shell_progress(shell));
    if (suite->error) {
        g_propagate_error(error, g_steal_pointer(&suite->error));
        return 0;
    }
    Totals totals = sum_up(suite, shell);
    g_autoptr(json_t) rows = suite_findings(suite);
    shell_clear_progress(shell);
    g_auto(ViewText) text = {.json = options->json, .file = stdout};
    view_text_render(&text, view_render_each_finding, rows, NULL);
    fflush(stdout);
    say_totals(suite, &options->plan, &totals, json_array_size(rows), shell);
    if (!progress_goes_on(shell_progress(shell)) || !write_reports(suite, options, error))
        return 0;
    bool failed = false;
    DATA_EACH (row, rows)
        failed |= options->strict || data_is(row, "severity", "error");
    if (!failed)
        refuse_to_pass(&totals, options, error);
    return failed;
}

static bool check_options(SuiteOptions *options, GError **error) {
    SuitePlan *plan = &options->plan;
    plan->is_strict = options->strict;
    plan->executes = options->execute.is_on;
    plan->lowering = options->execute.lowering;
    plan->executor = options->execute.executor;
    plan->baseline = &options->baseline;
    if (plan->jobs < 1 || plan->jobs > MAX_JOBS)
        return error_set(error, ERROR_USAGE, "--jobs takes 1 to %d, not %d", MAX_JOBS, plan->jobs);
    return execute_options_check(&options->execute, error) &&
           launch_check_timeout(plan->timeout, error) &&
           launch_parse_check(options->check, &plan->check, error) &&
           launch_check_substitutions(options->substitutions, error) &&
           baseline_load(&options->baseline, error);
}

static int run_suite(const Command *command, char **words, GError **error) {
    g_auto(SuiteOptions) options = {
        .plan = {.timeout = DEFAULT_SECONDS, .jobs = (int)MIN(g_get_num_processors(), MAX_JOBS)}};
    const GOptionEntry entries[] = {
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.plan.jobs,
         "Run N tests at once; by default one for each processor", "N"},
        {"yes", 0, 0, G_OPTION_ARG_NONE, &options.confirmed, "Run the RUN lines without asking",
         NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print one JSON object a line", NULL},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &options.strict,
         "Fail on a warning too, and on a RUN line that cannot be run", NULL},
        {"subst", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&options.substitutions,
         "In a RUN line, put VALUE for a %NAME or for a tool's name", "NAME=VALUE"},
        EXECUTE_OPTION_ENTRIES(options.execute),
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.baseline.to_read,
         "Pass over the findings that FILE lists", "FILE"},
        {"write-baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.baseline.to_write,
         "Add the findings to FILE, and pass over them", "FILE"},
        {"junit", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.junit,
         "Write each test's result to FILE, as JUnit XML", "FILE"},
        {"coverage", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.coverage,
         "Write to FILE which patterns the tests tried and applied", "FILE"},
        {"check", 0, 0, G_OPTION_ARG_STRING, (void *)&options.check,
         "How to verify each step: auto (the default), incremental or full", "MODE"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options.plan.timeout,
         "Stop a compiler after this long: 300 by default, and 0 for never", "SECONDS"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths = command_parse(command, entries, words, 1, G_MAXUINT, error);
    g_autoptr(GPtrArray) tests = paths && check_options(&options, error)
                                     ? lit_folder_read(paths, options.substitutions, error)
                                     : NULL;
    if (!tests)
        return 0;
    Shell *shell = shell_open(true);
    int status = (options.confirmed || confirm(tests, shell, error)) &&
                 check_suite(tests, &options, shell, error);
    shell_close(shell);
    return status;
}

const Command command_suite = {
    "suite", "[-j N] [--yes] [--strict] [--execute] [--baseline FILE] [--junit FILE] PATH...",
    "Check every compile of a folder of lit tests, and print each culprit once.", run_suite,
    LIVE_EXIT_OWN_FAILURE};
