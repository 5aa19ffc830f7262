#include "app/attach/probes.h"
#include "app/commands/baseline.h"
#include "app/shell/launch_options.h"
#include "app/shell/run.h"
#include "app/shell/shell.h"
#include "debugger/bisect/bisect.h"
#include "debugger/execute/executors/mlir_tools.h"
#include "debugger/repeat/repeat.h"
#include "ir/temporary.h"
#include "views/answers/renderers.h"

typedef struct {
    gboolean json, strict;
    ExecuteOptions execute;
    gint64 reruns;
    Baseline baseline;
} CheckOptions;

static void clear_options(CheckOptions *options) {
    execute_options_clear(&options->execute);
    baseline_clear(&options->baseline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckOptions, clear_options)

typedef struct {
    History *history;
    Shell *shell;
    bool json;
    bool is_early; /* each miscompile is printed when it is found */
    unsigned count;
} Printer;

static void print_finding(void *context, const HistoryFinding *finding) {
    Printer *printer = context;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(printer->history);
    g_autoptr(json_t) rows = json_pack("[o]", data_of_finding(printer->history, cursor, finding));
    shell_clear_progress(printer->shell);
    if (printer->count++ && !printer->json)
        putchar('\n');
    g_auto(ViewText) text = {.json = printer->json, .file = stdout};
    view_text_render(&text, view_render_each_finding, rows, NULL);
    fflush(stdout);
}

/* Stores each miscompile among the findings. If too little could be compared for the check to
 * pass, `doubt` is set to why. */
static bool execute(Printer *printer, const CheckOptions *options, const char **doubt,
                    GError **error) {
    History *history = printer->history;
    Shell *shell = printer->shell;
    g_auto(Tool) tool = {0};
    tool_init(&tool, history, NULL, &probes_for_launch);
    BisectPlan plan = {.tool = &tool,
                       .limits = {0, G_MAXINT64},
                       .lowering = options->execute.lowering,
                       .executor = options->execute.executor,
                       .seeks_all = options->baseline.to_read || options->baseline.to_write,
                       .progress = shell_progress(shell),
                       .show = printer->is_early ? print_finding : NULL,
                       .context = printer};
    g_auto(BisectResult) result = {0};
    if (!bisect_run(history, &plan, &result, error))
        return false;
    g_autofree char *summary = bisect_summary(&plan, &result);
    shell_say(shell, summary);
    if (!result.functions_compared && result.functions_alike)
        *doubt = "the check cannot pass, since each function that ran rests on an unchecked rule";
    else if (!result.functions_compared)
        *doubt = "nothing could be run and compared, so --execute has shown nothing";
    else if (options->strict && result.functions_unjudged)
        *doubt =
            "the check cannot pass, since the compile changed a function that was not compared";
    return !result.findings->len || bisect_store(history, &plan, &result, error);
}

/* Stores any nondeterminism among the findings. It fails if it cannot tell. */
static bool repeat(History *history, const Launch *launch, unsigned reruns, Shell *shell,
                   GError **error) {
    g_auto(RepeatResult) result = {0};
    if (!repeat_command(history, launch, reruns, shell_progress(shell), &result, error))
        return false;
    g_autofree char *summary = repeat_summary(&result);
    shell_say(shell, summary);
    if (result.finding)
        return repeat_store(history, &result, error);
    return !result.has_own_malloc ||
           error_fail(error, "the heap was not varied, so --repeat has shown little");
}

static int check(const Launch *launch, const CheckOptions *options, Shell *shell, GError **error) {
    GThread *tools = options->execute.is_on && !options->execute.executor
                         ? mlir_tools_start_early(launch->probes)
                         : NULL;
    g_autoptr(Live) live = run_to_end(launch, LIVE_DETACHED, error);
    if (tools)
        mlir_tools_finish_starting(tools, launch->probes);
    if (live)
        live_exit_status(live, error);
    if (*error)
        return 0;
    History *history = live_history(live);
    g_autoptr(GError) not_run = NULL;
    Printer printer = {
        history, shell, options->json,
        options->execute.is_on && !options->baseline.to_read && !options->baseline.to_write, 0};
    const char *doubt = NULL;
    if (options->execute.is_on)
        execute(&printer, options, &doubt, &not_run);
    if (options->reruns)
        repeat(history, launch, (unsigned)options->reruns, shell, not_run ? NULL : &not_run);
    g_autoptr(GPtrArray) findings = history_findings(history);
    if (!baseline_apply(&options->baseline, history, findings, error))
        return 0;
    for (guint i = 0; i < findings->len; i++)
        if (!printer.is_early ||
            ((HistoryFinding *)findings->pdata[i])->kind != HISTORY_FINDING_MISCOMPILE)
            print_finding(&printer, findings->pdata[i]);
    bool failed = false;
    for (guint i = 0; i < findings->len; i++)
        failed |= options->strict || ((HistoryFinding *)findings->pdata[i])->is_error;
    if (not_run && failed)
        shell_say(shell, not_run->message);
    if (history_check(history, error) && not_run && !failed)
        g_propagate_error(error, g_steal_pointer(&not_run));
    LiveCoverage coverage = live_coverage(live);
    if (!failed && (coverage == LIVE_MISSED_COMPILE || (coverage && options->strict)))
        error_fail(error, "the check cannot pass, since irstep did not see all of the work");
    if (doubt && failed)
        shell_say(shell, doubt);
    else if (doubt)
        error_fail(error, "%s", doubt);
    return failed;
}

static int run_check(const Command *command, char **words, GError **error) {
    g_auto(CheckOptions) options = {0};
    gint64 reruns = G_MININT64;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &options.json, "Print one JSON object a line", NULL},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &options.strict, "Exit 1 on a warning too", NULL},
        EXECUTE_OPTION_ENTRIES(options.execute),
        {"repeat", 0, 0, G_OPTION_ARG_INT64, &reruns,
         "Run it up to N times more, on other layouts of the heap, to find nondeterminism", "N"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.baseline.to_read,
         "Pass over the findings that FILE lists", "FILE"},
        {"write-baseline", 0, 0, G_OPTION_ARG_FILENAME, (void *)&options.baseline.to_write,
         "Add the findings to FILE, and exit 0", "FILE"},
        G_OPTION_ENTRY_NULL};
    g_auto(Launch) launch = {0};
    if (!launch_parse(&launch, command, entries, words, error) ||
        !baseline_load(&options.baseline, error))
        return 0;
    launch.checks_round_trip = true;
    if (!execute_options_check(&options.execute, error))
        return 0;
    if (reruns != G_MININT64 && !repeat_check_count(options.reruns = reruns, error))
        return 0;
    if (options.reruns && launch.is_default && !launch.input)
        return error_set(error, ERROR_USAGE, "--repeat needs a file, which it can read again");
    g_autoptr(TemporaryPath) directory = launch.recording ? NULL : temporary_folder(error);
    if (directory)
        launch.recording = g_build_filename(directory, "check.irstep", NULL);
    if (!launch.recording)
        return 0;
    Shell *shell = shell_open(true);
    int status = check(&launch, &options, shell, error);
    shell_close(shell);
    return status;
}

const Command command_check = {
    "check",
    "[--strict] [--json] [--execute [--lower PIPELINE | --executor COMMAND]] [--repeat N] "
    "[-o REC] "
    "[--baseline FILE | --write-baseline FILE] "
    "(FILE.mlir [FLAGS] | -- COMPILER ARGS...)",
    "Run a compile, print its findings, and exit 1 if one is an error.", run_check,
    LIVE_EXIT_OWN_FAILURE};
