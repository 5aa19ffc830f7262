#include "views/commands/execute.h"

#include "views/commands/output.h"

enum { MAX_COUNT = 1000000000 };

static bool check_call(ViewContext *context, ViewCall *call, unsigned required, GError **error) {
    const ViewCommand *command = call->command;
    if ((command->flags & required) != required)
        return error_fail(error, "'%s' cannot stand in the config file", command->name);
    if ((command->flags & VIEW_NEEDS_PROBE) && debugger_is_imported(context->debugger))
        return error_fail(error,
                          "an imported log cannot answer '%s': it has the text after each pass, "
                          "but no patterns, verdicts or command",
                          command->name);
    if (command->question)
        return true;
    if (*call->rest ? !*command->usage : (command->flags & VIEW_NEEDS_WORDS) != 0)
        return view_fail_usage(call, error);
    gint64 count = 1;
    if ((command->flags & VIEW_COUNTS) && *call->rest &&
        !g_ascii_string_to_signed(call->rest, 10, 1, MAX_COUNT, &count, NULL))
        return error_fail(error, "'%s' takes a count from 1, not '%s'", command->name, call->rest);
    call->count = (int)count;
    return true;
}

/* What vim's hands type: a number or "$" goes there, and "!" after a name answers yes. */
static char *spell_out(const char *line) {
    g_autofree char *trimmed = g_strstrip(g_strdup(line));
    const char *rest = trimmed;
    g_autofree char *name = view_take_word(&rest);
    if (g_ascii_isdigit(*name) || g_str_equal(name, "$"))
        return g_strconcat("goto ", g_str_equal(trimmed, "$") ? "last" : trimmed, NULL);
    if (g_str_equal(name, "w!") || g_str_equal(name, "write!"))
        return g_strconcat("write --yes ", rest, NULL);
    return g_str_equal(trimmed, "q!") ? g_strdup("quit") : g_steal_pointer(&trimmed);
}

bool view_execute(ViewContext *context, const char *line, unsigned required, GError **error) {
    g_autofree char *trimmed = g_strchomp(spell_out(line));
    if (!*trimmed || *trimmed == '#')
        return true;
    ViewCall call = {.rest = trimmed};
    g_autofree char *name = view_take_word(&call.rest);
    call.command = view_command_find(context->commands, name, error);
    if (!call.command || !check_call(context, &call, required, error))
        return false;
    view_progress_end(context->progress);
    if (debugger_history(context->debugger))
        view_layout_arrange(context->layout);
    g_autoptr(GError) cause = NULL;
    call.command->run(context, &call, &cause);
    view_progress_end(context->progress);
    if (debugger_history(context->debugger) &&
        !history_check(debugger_history(context->debugger), error)) {
        context->signals->quitting = true;
        return false;
    }
    if (debugger_history(context->debugger))
        view_layout_link_source(context->layout);
    if (debugger_history(context->debugger) && !context->console->screen)
        view_output_flush(context, !cause && (call.command->flags & VIEW_TRAVELS));
    if (!cause)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

bool view_execute_script(ViewContext *context, const char *name, const char *text,
                         unsigned required, GError **error) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint i = 0; lines[i] && !context->signals->quitting && !context->signals->interrupted;
         i++) {
        if (!view_execute(context, lines[i], required, error)) {
            g_prefix_error(error, "%s:%u: ", name, i + 1);
            return false;
        }
    }
    return true;
}
