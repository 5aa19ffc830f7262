/* The commands that keep or print something. */
#include "debugger/questions/answer.h"
#include "ir/print/text.h"
#include "views/commands/complete.h"
#include "views/commands/output.h"
#include "views/commands/table.h"
#include "views/panes/compose.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { MAX_SCREEN_SIDE = 1000 };

static bool is_same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool do_write(ViewContext *context, const ViewCall *call, GError **error) {
    gboolean confirmed = FALSE;
    const GOptionEntry entries[] = {VIEW_FLAG("yes", &confirmed), G_OPTION_ENTRY_NULL};
    g_autofree char *path = view_parse_options(call, entries, error);
    if (!path || !*path)
        return view_fail_usage(call, error);
    if (is_same_file(path, history_path(debugger_history(context->debugger))))
        return error_fail(error, "%s is the recording itself", path);
    g_autofree char *question = g_strdup_printf("Overwrite %s?", path);
    if (!confirmed && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !view_confirm(context->console, question, error))
        return false;
    const HistoryChange *change = view_layout_browser(context->layout)->change;
    g_autoptr(GString) text =
        ir_text(change->diff.after, change->root, context->options->generic, NULL, NULL);
    if (!history_check(debugger_history(context->debugger), error))
        return false;
    if (!answer_write(path, text->str, text->len, error))
        return false;
    view_say(context->console, "wrote the IR after step %" PRId64 " to %s",
             debugger_step(context->debugger)->number, path);
    return true;
}

static bool do_note(ViewContext *context, const ViewCall *call, GError **error) {
    bool deletes = g_str_equal(call->rest, "--delete");
    if (!debugger_set_bookmark(context->debugger, deletes ? NULL : call->rest, error))
        return false;
    view_say(context->console,
             deletes ? "step %" PRId64 " has no note now" : "noted at step %" PRId64,
             debugger_step(context->debugger)->number);
    return true;
}

static bool do_print(ViewContext *context, const ViewCall *call, GError **error) {
    bool all = g_str_equal(call->rest, "all");
    if (*call->rest && !all)
        return view_fail_usage(call, error);
    view_show_report(context, "IR",
                     view_output_listing(view_layout_browser(context->layout),
                                         all ? VIEW_LIST_ALL : VIEW_LIST_CURSOR),
                     0);
    return true;
}

static bool do_screen(ViewContext *context, const ViewCall *call, GError **error) {
    if (context->console->screen)
        return error_fail(error, "'screen' is for --batch");
    if (*call->rest) {
        g_auto(GStrv) sides = g_strsplit(call->rest, "x", -1);
        gint64 width;
        gint64 height;
        if (g_strv_length(sides) != 2 ||
            !g_ascii_string_to_signed(sides[0], 10, 1, MAX_SCREEN_SIDE, &width, NULL) ||
            !g_ascii_string_to_signed(sides[1], 10, 1, MAX_SCREEN_SIDE, &height, NULL))
            return view_fail_usage(call, error);
        context->layout->width = (int)width;
        context->layout->height = (int)height;
    }
    g_autoptr(GPtrArray) canvas =
        view_compose(context->layout, context->progress, context->console, context->keys);
    view_output_lines(canvas);
    return true;
}

// clang-format off
const ViewCommand view_keep_commands[] = {
    {"note", "TEXT|--delete", "Bookmark this step inside the recording", do_note, .flags = VIEW_NEEDS_WORDS, .complete = view_complete_usage, .group = "Keep"},
    {"write", "[--yes] FILE", "Save this step's IR as MLIR text", do_write, .flags = VIEW_TAKES_FILE | VIEW_NEEDS_WORDS, .alias = "w"},
    {"print", "[all]", "Show the op under the cursor, or all the IR, as a report", do_print, .complete = view_complete_usage, .alias = "p"},
    {"screen", "[COLUMNSxROWS]", "Print the screen as text, in batch mode", do_screen, .flags = 0},
    {0},
};
// clang-format on
