/* `why` and `check`, which print findings alike. */
#include "history/explain/why.h"
#include "app/shell/launch_options.h"
#include "app/shell/reading.h"
#include "app/shell/run.h"
#include "history/explain/explainer.h"

#include <glib/gstdio.h>

static json_t *json_id(uint32_t id) {
    return id ? json_integer(id) : json_null();
}

static json_t *json_text_or_null(const char *text) {
    return text && *text ? reading_json_text(text) : json_null();
}

static json_t *json_notes(History *history, HistoryCursor *cursor, const HistoryFinding *finding) {
    json_t *notes = json_array();
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        g_autofree char *op = why_note_op(cursor, history, note);
        json_array_append_new(notes, json_pack("{s:o, s:o, s:o, s:o, s:o}", "message",
                                               reading_json_text(note->message), "step",
                                               reading_json_step(note->step), "op_id",
                                               json_id(note->op), "ir", json_text_or_null(op),
                                               "location", reading_json_location(note->location)));
    }
    return notes;
}

static void print_json(History *history, HistoryCursor *cursor, const HistoryFinding *finding) {
    HistoryStep step = {0};
    HistoryFrame frame = {0};
    bool has_step = history_step(history, finding->step, &step);
    bool has_frame = finding->frame && history_frame(history, finding->frame, &frame);
    bool unnamed = has_step && step.rule.kind == WIRE_STEP_PATTERN && !*step.rule.name;
    g_autofree char *name = unnamed ? history_rule_title(&step.rule) : g_strdup(step.rule.name);
    json_t *row = json_object();
    json_object_set_new(row, "kind", reading_json_text(finding->word));
    json_object_set_new(row, "severity", json_string(finding->is_error ? "error" : "warning"));
    json_object_set_new(row, "step", reading_json_step(finding->step));
    json_object_set_new(row, "step_kind",
                        has_step ? json_string(history_kind_word(step.rule.kind)) : json_null());
    json_object_set_new(row, "name", name ? reading_json_text(name) : json_null());
    json_object_set_new(row, "op",
                        json_text_or_null(has_step ? step.rule.op_name : finding->op_name));
    json_object_set_new(row, "passes", reading_json_passes(history, finding->frame));
    json_object_set_new(row, "message", reading_json_text(finding->message));
    json_object_set_new(
        row, "range",
        finding->last_step == HISTORY_NONE
            ? json_null()
            : json_pack("[I, I]", (json_int_t)finding->first_step, (json_int_t)finding->last_step));
    json_object_set_new(row, "run", has_frame ? json_integer(frame.run) : json_null());
    json_object_set_new(row, "symbol", json_text_or_null(has_step ? step.symbol : frame.symbol));
    json_object_set_new(row, "location", reading_json_location(step.location));
    json_object_set_new(row, "notes", json_notes(history, cursor, finding));
    reading_print_json(row);
}

static void print_findings(History *history, const GPtrArray *findings, bool json) {
    if (json) {
        g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
        for (guint i = 0; i < findings->len; i++)
            print_json(history, cursor, findings->pdata[i]);
        return;
    }
    g_autoptr(HistoryReport) report = history_report_new();
    why_report_findings(report, history, findings);
    history_report_print(report, stdout);
}

static GOptionEntry json_option(gboolean *json) {
    return (GOptionEntry){"json", 0, 0, G_OPTION_ARG_NONE, json, "Print one JSON object a line",
                          NULL};
}

static int run_why(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry entries[] = {json_option(&json), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 1, error);
    g_autoptr(History) history = operands ? reading_open(operands[0], error) : NULL;
    if (!history)
        return 0;
    g_autoptr(GPtrArray) findings = explainer_findings(history);
    print_findings(history, findings, json);
    if (history_check(history, error) && findings->len == 0 && !json)
        printf("no findings in %" G_GINT64_FORMAT " step%s\n", history_step_count(history),
               history_step_count(history) == 1 ? "" : "s");
    return 0;
}

const Command command_why = {"why", "[--json] REC", "Explain what went wrong, and name the cause.",
                             run_why, APP_EXIT_TROUBLE};

static int check(const Launch *launch, bool json, bool strict, GError **error) {
    g_autoptr(Live) live = run_to_end(launch, LIVE_DETACHED, error);
    if (live)
        live_exit_status(live, error);
    if (*error)
        return 0;
    History *history = live_history(live);
    g_autoptr(GPtrArray) findings = history_findings(history);
    print_findings(history, findings, json);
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
        json_option(&json),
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
