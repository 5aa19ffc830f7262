/* The commands that begin or end the input of commands, and the help. */
#include "history/import/plain.h"
#include "views/commands/ask.h"
#include "views/commands/complete.h"
#include "views/commands/execute.h"
#include "views/commands/table.h"

enum { MAX_SCRIPT_DEPTH = 16 };

static bool do_source(ViewContext *context, const ViewCall *call, GError **error) {
    g_autofree char *path = view_file_name(call->rest);
    if (context->script_depth == MAX_SCRIPT_DEPTH)
        return error_fail(error, "scripts nest more than %d deep", MAX_SCRIPT_DEPTH);
    g_autofree char *text = import_plain_file(path, error);
    if (!text)
        return false;
    context->script_depth++;
    bool done = view_execute_script(context, path, text, 0, error);
    context->script_depth--;
    return done;
}

static bool do_prompt(ViewContext *context, const ViewCall *call, GError **error) {
    if (!context->console->screen)
        return error_fail(error, "batch mode has no prompt");
    g_autofree char *text = g_strconcat(call->rest, *call->rest ? " " : "", NULL);
    context->console->screen->open_prompt(context->console->screen->context, text);
    return true;
}

static void add_help(ViewContext *context, HistoryReport *report, const ViewCommand *command) {
    enum { USAGE_COLUMNS = 21, KEY_COLUMNS = 10 };
    g_autofree char *keys = view_keys_of(context->keys, command->name);
    g_autofree char *usage = g_strdup_printf("%s%s%s %s", command->name, command->alias ? ", " : "",
                                             command->alias ? command->alias : "", command->usage);
    if (strlen(usage) > USAGE_COLUMNS || strlen(keys) > KEY_COLUMNS) {
        history_report_add(report, HISTORY_NONE, 0, "  %-*s %s", KEY_COLUMNS, keys, usage);
        *usage = *keys = '\0';
    }
    history_report_add(report, HISTORY_NONE, 0, "  %-*s %-*s  %s", KEY_COLUMNS, keys, USAGE_COLUMNS,
                       usage, command->help);
}

static void add_legend(ViewContext *context, HistoryReport *report) {
    history_report_add(report, HISTORY_NONE, 0, "More keys");
    view_keys_report_with_arguments(context->keys, report);
    history_report_add_lines(
        report, HISTORY_NONE, 0, "",
        "Words\n"
        "  CONDITION  pattern GLOB, op GLOB, pass GLOB, symbol GLOB, line [FILE:]N,\n"
        "             kind KIND or text REGEX, joined by not, and, or and ( )\n"
        "  OP         %value, @symbol, dialect.op or FILE:LINE; if left out, the cursor's\n"
        "  N          a count; digits typed before a key give it too\n"
        "Signs\n"
        "  In the IR: + inserted, - erased or old text, ~ new text, > moved, × marked by a "
        "conversion\n"
        "             › from the line that is selected in the source\n"
        "  In the steps: ✗ invalid or to blame, ! warning, … mid-pass, ↩ rolled back, • noted");
}

static bool do_help(ViewContext *context, const ViewCall *call, GError **error) {
    const ViewCommand *only =
        *call->rest ? view_command_find(context->commands, call->rest, error) : NULL;
    if (*call->rest && !only)
        return false;
    HistoryReport *report = history_report_new();
    for (guint i = 0; i < context->commands->len; i++) {
        const ViewCommand *command = context->commands->pdata[i];
        if (command->group && !only)
            history_report_add(report, HISTORY_NONE, 0, "%s", command->group);
        if (!only || command == only)
            add_help(context, report, command);
    }
    if (!only)
        add_legend(context, report);
    else if (only->question)
        view_ask_describe_options(only->question, report);
    view_show_report(context, "Help: keys, and commands for the ':' prompt", report, 0);
    context->options->zoom = !only && context->console->screen;
    return true;
}

static bool do_quit(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    context->signals->quitting = true;
    return true;
}

// clang-format off
const ViewCommand view_session_commands[] = {
    {"source", "FILE", "Run the commands in a file", do_source, .flags = VIEW_TAKES_FILE | VIEW_NEEDS_WORDS},
    {"prompt", "[TEXT]", "Open the prompt, with TEXT typed in", do_prompt, .flags = 0},
    {"help", "[COMMAND]", "List the commands and their keys", do_help, .complete = view_complete_command, .alias = "h"},
    {"quit", "", "Leave irstep", do_quit, .alias = "q"},
    {0},
};
// clang-format on
