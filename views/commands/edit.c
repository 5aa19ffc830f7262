#include "views/commands/edit.h"

#include "debugger/trials/library.h"
#include "debugger/trials/resume.h"
#include "history/ask/words.h"
#include "ir/print/text.h"
#include "views/commands/editor.h"
#include "views/commands/outcome.h"
#include "views/commands/rerun.h"

#include <glib/gstdio.h>

enum { NAME_DIGITS = 12, MAX_COMPLAINT_LINES = 3 };

/* A file is named after a text, so the next `edit` of the same IR finds what was typed before. */
static char *path_for(const char *text, const char *suffix) {
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    return g_strdup_printf("%s/irstep/edits/%.*s%s", g_get_user_state_dir(), NAME_DIGITS, sum,
                           suffix);
}

static bool show_running(void *context, G_GNUC_UNUSED const char *text) {
    return view_progress(((ViewContext *)context)->progress, "running the compiler");
}

static GStrv with_input(char *const *command, const char *path) {
    GStrv words = g_strdupv((char **)command);
    for (char **word = words; *word; word++) {
        if (g_str_equal(*word, TOOL_INPUT)) {
            g_free(*word);
            *word = g_strdup(path);
        }
    }
    return words;
}

static GString *text_before(ViewContext *context, const HistoryFrame *pass, GError **error) {
    const Ir *ir = history_seek(debugger_scratch(context->debugger), pass->first_step - 1);
    const IrOp *root = ir ? ir_op(ir, pass->root) : NULL;
    if (root)
        return ir_text(ir, root, context->options->generic, NULL, NULL);
    if (history_check(debugger_history(context->debugger), error))
        error_fail(error, "the recording lacks the IR that the pass %s started from", pass->name);
    return NULL;
}

/* Fails with the compiler's words, and sets `line` to the one that they name. */
static bool parses(ViewContext *context, const Tool *tool, const char *path, uint32_t *line,
                   GError **error) {
    g_auto(GStrv) loader = tool_pipeline_command(tool, NULL);
    g_auto(GStrv) command = with_input(loader, path);
    TrialPlan plan = {.command = command,
                      .placeholder = TOOL_INPUT,
                      .seconds = trial_default_seconds(debugger_history(context->debugger))};
    g_autoptr(Trial) trial = trial_run(&plan, ir_slice(""), (Progress){show_running, context});
    if (!trial || trial->error)
        return error_fail(error, "%s", trial ? trial->error->message : "interrupted");
    /* What is too slow to load here can still be watched and stopped in the debugger. */
    if (trial->status == 0 || trial->timed_out)
        return true;
    /* MLIR's default handler, which Triton's parser has, spells a location as the IR does. */
    g_autofree char *as_attribute = g_strdup_printf("loc\\(\"\\Q%s\\E\"(:\\d+:\\d+)\\)", path);
    g_auto(GStrv) pieces = g_regex_split_simple(as_attribute, trial->errors->str, G_REGEX_RAW, 0);
    g_string_truncate(trial->errors, 0);
    for (guint i = 0; pieces[i]; i++)
        g_string_append(g_string_append(trial->errors, i % 2 ? path : ""), pieces[i]);
    const char *place = strstr(trial->errors->str, path);
    if (place && place[strlen(path)] == ':')
        *line = (uint32_t)g_ascii_strtoull(place + strlen(path) + 1, NULL, 10);
    g_autofree char *prefix = g_strconcat(path, ":", NULL);
    g_string_replace(trial->errors, prefix, "line ", 0);
    g_auto(GStrv) lines = g_strsplit(trial->errors->str, "\n", MAX_COMPLAINT_LINES + 1);
    if (g_strv_length(lines) > MAX_COMPLAINT_LINES)
        g_clear_pointer(&lines[MAX_COMPLAINT_LINES], g_free);
    g_autofree char *complaint = g_strjoinv("\n", lines);
    return error_fail(error, "%s", g_strchomp(complaint));
}

static bool open_draft(ViewContext *context, const Tool *tool, const char *draft,
                       const GString *original, GError **error) {
    uint32_t line = 0;
    g_autofree char *folder = g_path_get_dirname(draft);
    if (g_file_test(draft, G_FILE_TEST_EXISTS))
        parses(context, tool, draft, &line, NULL);
    else if (g_mkdir_with_parents(folder, 0700) != 0)
        return error_fail(error, "cannot make %s: %s", folder, g_strerror(errno));
    else if (!g_file_set_contents(draft, original->str, (gssize)original->len, error))
        return false;
    return view_edit_file(context, draft, line, error);
}

/* Sets `path` to a lasting file with the user's valid IR, unless that is as it was. */
static bool edit_text(ViewContext *context, const Tool *tool, const GString *original,
                      bool discards, char **path, GError **error) {
    g_autofree char *draft = path_for(original->str, ".draft.mlir");
    if (discards)
        g_remove(draft);
    g_autofree char *text = NULL;
    if (!open_draft(context, tool, draft, original, error) ||
        !g_file_get_contents(draft, &text, NULL, error))
        return false;
    if (g_str_equal(text, original->str)) {
        g_remove(draft);
        return true;
    }
    g_autoptr(GError) mistake = NULL;
    if (!parses(context, tool, draft, &(uint32_t){0}, &mistake))
        return error_fail(
            error, "%s\nyour text is kept: 'edit' opens it again, 'edit --discard' starts anew",
            mistake->message);
    *path = path_for(text, ".mlir");
    return g_rename(draft, *path) == 0 ||
           error_fail(error, "cannot rename %s: %s", draft, g_strerror(errno));
}

/* From now on, `rerun` repeats this command. */
static bool start(Debugger *debugger, char *const *command, const char *path, GError **error) {
    Launch *launch = &debugger_compiler(debugger)->launch;
    GStrv old = launch->command;
    launch->command = with_input(command, path);
    Choices *choices = debugger_choices(debugger);
    bool was_edited = choices->is_edited;
    choices->is_edited = true;
    choices_skip_none(choices);
    if (debugger_start(debugger, error)) {
        g_strfreev(old);
        return true;
    }
    g_strfreev(launch->command);
    launch->command = old;
    choices->is_edited = was_edited;
    return false;
}

static char *describe_ending(History *history) {
    if (history_state(history) != HISTORY_FINISHED)
        return g_strdup("no end");
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const Ir *ir = history_seek(cursor, history_last_step(history));
    int64_t ops = ir ? (int64_t)ir_op_count(ir) : 0;
    return g_strdup_printf("status %d with %" G_GINT64_FORMAT " op%s", history_exit_status(history),
                           ops, history_plural(ops));
}

static void say_outcome(ViewContext *context, const char *path, const Resumption *resumption,
                        bool confirmed) {
    g_autoptr(Changes) changes = view_find_changes(
        context, (ChangesPlan){.before = path, .first_step = resumption->pass.first_step},
        confirmed);
    if (!changes)
        return;
    g_autofree char *was = describe_ending(changes->before);
    g_autofree char *is = describe_ending(debugger_history(context->debugger));
    if (resumption->lacking)
        view_say(context->console, "now: %s, just before %s, which the *-opt tool lacks", is,
                 resumption->lacking);
    else if (changes->is_compared)
        view_say(context->console, "before: %s; now: %s, in %s IR", was, is,
                 changes->comparison.same_ending ? "the same" : "different");
    view_say(context->console, "the run before stays in %s", path);
}

/* What is run in place of the recorded compiler comes from the recording too. */
static bool confirm(ViewContext *context, const Tool *tool, bool is_chosen, GError **error) {
    if (!view_confirm_rerun(context, error))
        return false;
    if (is_chosen || debugger_live(context->debugger) || !library_runs(tool->opt))
        return true;
    g_autofree char *command = launch_quote(tool->opt);
    g_autofree char *escaped = g_strescape(command, "\"\\");
    g_autofree char *question = g_strdup_printf(
        "The passes are to run through the compiler's Python package:\n  %s\nRun that?", escaped);
    return view_confirm(context->console, question, error);
}

/* So that the user edits no text that cannot be run. */
static bool can_run(ViewContext *context, char *const *command, const GString *original,
                    GError **error) {
    g_auto(LibraryProgram) program = {0};
    g_autoptr(GError) refusal = NULL;
    return !library_runs(command) ||
           library_program_init(&program, command, ir_string_slice(original),
                                trial_default_seconds(debugger_history(context->debugger)),
                                (Progress){show_running, context}, &refusal) ||
           error_fail(error, "%s\nif you have its *-opt tool, name that: edit TOOL",
                      refusal->message);
}

bool view_do_edit(ViewContext *context, const ViewCall *call, GError **error) {
    gboolean confirmed = FALSE;
    gboolean discards = FALSE;
    const GOptionEntry entries[] = {VIEW_FLAG("yes", &confirmed), VIEW_FLAG("discard", &discards),
                                    G_OPTION_ENTRY_NULL};
    g_autofree char *chosen = view_parse_options(call, entries, error);
    if (!chosen)
        return false;
    Debugger *debugger = context->debugger;
    History *history = debugger_history(debugger);
    g_auto(Tool) tool = {0};
    tool_init(&tool, history, *chosen ? chosen : NULL, debugger_compiler(debugger)->launch.probes);
    if (!confirmed && !confirm(context, &tool, *chosen, error))
        return false;
    if (!tool.reads_mlir && !library_runs(tool.opt))
        return error_fail(error, "this compiler reads no MLIR; name its *-opt tool: edit TOOL");
    /* There is nothing to compare with until a live run has ended. */
    changes_run_on(debugger, G_MAXINT64, history);
    g_auto(Resumption) resumption = {0};
    if (!resumption_init(&resumption, history, &tool, debugger_step(debugger)->number,
                         (Progress){show_running, context}, error))
        return false;
    g_autoptr(GString) original = text_before(context, &resumption.pass, error);
    g_autofree char *path = NULL;
    if (!original || !can_run(context, resumption.command, original, error) ||
        !edit_text(context, &tool, original, discards, &path, error))
        return false;
    if (!path) {
        view_say(context->console, "the IR is as it was, so nothing was run");
        return true;
    }
    g_autofree char *before = g_strdup(history_path(history));
    g_autofree char *pass = g_strdup(resumption.pass.name);
    g_autoptr(GError) cause = NULL;
    if (!start(debugger, resumption.command, path, &cause))
        return error_fail(error, "%s\nyour text is in %s", cause->message, path);
    view_say(context->console, "ran the %s from %s%s on the edited IR",
             resumption.is_whole ? "pipeline" : "recorded passes", pass,
             resumption.is_earlier ? ", where this nest of passes begins," : "");
    say_outcome(context, before, &resumption, confirmed);
    return true;
}
