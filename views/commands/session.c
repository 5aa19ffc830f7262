/* The commands that keep things, print things, and begin or end the session's input. */
#include "history/store/bookmarks.h"
#include "ir/print/text.h"
#include "views/batch.h"
#include "views/panes/browser.h"
#include "views/commands/handlers.h"
#include "views/term/keys.h"
#include "views/panes/report.h"

#include <errno.h>
#include <sys/stat.h>

enum { MAX_SCRIPT_DEPTH = 16, MAX_SCREEN_SIDE = 1000 };

/* A name may be quoted as in a shell, and may start with "~/". */
static char *file_name(const char *text) {
    char *name = strchr("'\"", *text) ? g_shell_unquote(text, NULL) : NULL;
    if (name)
        return name;
    return g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL)
                                        : g_strdup(text);
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool view_do_write(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool confirmed = view_take_flag(&rest, "--yes");
    if (!*rest)
        return view_fail_usage(call, error);
    g_autofree char *path = file_name(rest);
    if (is_same_file(path, history_path(session->history)))
        return error_fail(error, "%s is the recording itself", path);
    g_autofree char *question = g_strdup_printf("Overwrite %s?", path);
    if (!confirmed && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !view_confirm(session, question, error))
        return false;
    g_autoptr(GString) text = ir_text(session->change->diff.after, session->change->root,
                                      session->options.generic, NULL, NULL);
    if (!history_check(session->history, error))
        return false;
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(text->str, 1, text->len, file) == text->len;
    if ((file && fclose(file) != 0) || !written)
        return error_fail(error, "cannot write %s: %s", path, g_strerror(errno));
    view_say(session, "wrote the IR after step %" PRId64 " to %s", session->step.number, path);
    return true;
}

bool view_do_note(ViewSession *session, const ViewCall *call, GError **error) {
    bool deletes = g_str_equal(call->rest, "--delete");
    if (!history_bookmark(session->history, session->step.number, deletes ? NULL : call->rest,
                          error))
        return false;
    view_session_reload(session);
    view_say(session, deletes ? "step %" PRId64 " has no note now" : "noted at step %" PRId64,
             session->step.number);
    return true;
}

bool view_do_notes(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    for (guint i = 0; i < session->bookmarks->len; i++) {
        const HistoryBookmark *note = &g_array_index(session->bookmarks, HistoryBookmark, i);
        history_report_add(report, note->step, 0, "step %-4" PRId64 " %s", note->step, note->text);
    }
    if (session->bookmarks->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "no notes; 'note TEXT' adds one");
    view_report_show(session, "Notes", report, 0);
    return true;
}

bool view_do_print(ViewSession *session, const ViewCall *call, GError **error) {
    bool all = g_str_equal(call->rest, "all");
    if (*call->rest && !all)
        return view_fail_usage(call, error);
    view_report_show(session, "IR",
                     view_batch_listing(session, all ? VIEW_LIST_ALL : VIEW_LIST_CURSOR), 0);
    return true;
}

bool view_do_screen(ViewSession *session, const ViewCall *call, GError **error) {
    if (session->front)
        return error_fail(error, "'screen' is for --batch");
    if (*call->rest) {
        g_auto(GStrv) sides = g_strsplit(call->rest, "x", -1);
        gint64 width;
        gint64 height;
        if (g_strv_length(sides) != 2 ||
            !g_ascii_string_to_signed(sides[0], 10, 1, MAX_SCREEN_SIDE, &width, NULL) ||
            !g_ascii_string_to_signed(sides[1], 10, 1, MAX_SCREEN_SIDE, &height, NULL))
            return view_fail_usage(call, error);
        session->width = (int)width;
        session->height = (int)height;
    }
    g_autoptr(GPtrArray) canvas = view_compose(session, NULL);
    view_batch_print(canvas);
    return true;
}

bool view_do_source(ViewSession *session, const ViewCall *call, GError **error) {
    g_autofree char *path = file_name(call->rest);
    g_autofree char *text = NULL;
    if (session->script_depth == MAX_SCRIPT_DEPTH)
        return error_fail(error, "scripts nest more than %d deep", MAX_SCRIPT_DEPTH);
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    session->script_depth++;
    bool done = view_execute_script(session, path, text, 0, error);
    session->script_depth--;
    return done;
}

bool view_do_prompt(ViewSession *session, const ViewCall *call, GError **error) {
    if (!session->front)
        return error_fail(error, "batch mode has no prompt");
    g_autofree char *text = g_strconcat(call->rest, *call->rest ? " " : "", NULL);
    session->front->open_prompt(session->front->context, text);
    return true;
}

static void add_help(ViewSession *session, HistoryReport *report, const ViewCommand *command) {
    enum { USAGE_COLUMNS = 21, KEY_COLUMNS = 10 };
    g_autofree char *keys = view_keys_of(session->keys, command->name);
    g_autofree char *usage = g_strdup_printf("%s%s%s %s", command->name, command->alias ? ", " : "",
                                             command->alias ? command->alias : "", command->usage);
    if (strlen(usage) > USAGE_COLUMNS || strlen(keys) > KEY_COLUMNS) {
        history_report_add(report, HISTORY_NONE, 0, "  %-*s %s", KEY_COLUMNS, keys, usage);
        *usage = *keys = '\0';
    }
    history_report_add(report, HISTORY_NONE, 0, "  %-*s %-*s  %s", KEY_COLUMNS, keys, USAGE_COLUMNS,
                       usage, command->help);
}

static void add_legend(ViewSession *session, HistoryReport *report) {
    history_report_add(report, HISTORY_NONE, 0, "More keys");
    view_keys_report_phrases(session->keys, report);
    history_report_add_lines(
        report, HISTORY_NONE, 0, "",
        "Words\n"
        "  CONDITION  pattern GLOB, op GLOB, pass GLOB, symbol GLOB, line [FILE:]N or kind KIND\n"
        "  OP         %value, @symbol, dialect.op or FILE:LINE; if left out, the cursor's\n"
        "  N          a count; digits typed before a key give it too\n"
        "Signs\n"
        "  In the IR: + inserted, - erased or old text, ~ new text, > moved, × marked by a "
        "conversion\n"
        "  In the steps: ✗ invalid or to blame, ! warning, ↩ rolled back, • noted");
}

bool view_do_help(ViewSession *session, const ViewCall *call, GError **error) {
    const ViewCommand *only = *call->rest ? view_command_find(call->rest, error) : NULL;
    if (*call->rest && !only)
        return false;
    HistoryReport *report = history_report_new();
    for (const ViewCommand *command = view_commands; command->name; command++) {
        if (command->group && !only)
            history_report_add(report, HISTORY_NONE, 0, "%s", command->group);
        if (!only || command == only)
            add_help(session, report, command);
    }
    if (!only)
        add_legend(session, report);
    view_report_show(session, "Help: keys, and commands for the ':' prompt", report, 0);
    session->options.zoom = !only && session->front;
    return true;
}

bool view_do_quit(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    session->quitting = true;
    return true;
}
