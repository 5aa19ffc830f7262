#include "app/commands/why.h"
#include "app/shell/launch_options.h"
#include "app/shell/run.h"
#include "history/explain/why.h"

#include <glib/gstdio.h>

static int check(const Launch *launch, bool json, bool strict, GError **error) {
    g_autoptr(Live) live = run_to_end(launch, LIVE_DETACHED, error);
    if (live)
        live_exit_status(live, error);
    if (*error)
        return 0;
    History *history = live_history(live);
    g_autoptr(GPtrArray) findings = history_findings(history);
    if (json) {
        why_print_json(stdout, history, findings);
    } else {
        g_autoptr(HistoryReport) report = history_report_new();
        why_report_findings(report, history, findings);
        history_report_print(report, stdout);
    }
    history_check(history, error);
    bool failed = false;
    for (guint i = 0; i < findings->len; i++)
        failed |= strict || ((HistoryFinding *)findings->pdata[i])->is_error;
    return failed;
}

static int run_check(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    gboolean strict = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object a line", NULL},
        {"strict", 0, 0, G_OPTION_ARG_NONE, &strict, "Exit 1 on a warning too", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(Launch) launch = {0};
    if (!launch_parse(&launch, command, entries, words, error))
        return 0;
    if (launch.recording)
        return check(&launch, json, strict, error);
    g_autofree char *directory = g_dir_make_tmp("irstep-XXXXXX", error);
    if (!directory)
        return 0;
    launch.recording = g_build_filename(directory, "check.irstep", NULL);
    int status = check(&launch, json, strict, error);
    g_unlink(launch.recording);
    g_rmdir(directory);
    return status;
}

const Command command_check = {
    "check", "[--strict] [--json] [-o REC] (FILE.mlir [FLAGS] | -- COMPILER ARGS...)",
    "Run a compile, print its findings, and exit 1 if one is an error.", run_check,
    LIVE_EXIT_OWN_FAILURE};
