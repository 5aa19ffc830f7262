#include "views/commands/commands.h"

#include "views/batch.h"
#include "views/commands/handlers.h"
#include "views/panes/pane.h"

enum {
    STEPS = VIEW_COUNTS | VIEW_TRAVELS,
    RERUNS = VIEW_NEEDS_PROBE | VIEW_TRAVELS,
    SETTING = VIEW_CONFIGURES | VIEW_NEEDS_WORDS,
    FILE_NAME = VIEW_TAKES_FILE | VIEW_NEEDS_WORDS,
    MAX_COUNT = 1000000000,
};

// clang-format off
const ViewCommand view_commands[] = {
    {"step", "[N]", "Go to the next step", view_do_step, 1, STEPS, .alias = "s", .group = "Move in time"},
    {"back", "[N]", "Go to the step before", view_do_step, -1, STEPS, .alias = "rs"},
    {"next", "[N]", "Step, over the steps nested in this one", view_do_next, 1, STEPS, .alias = "n"},
    {"reverse-next", "[N]", "Go back, over nested steps", view_do_next, -1, STEPS, .alias = "rn"},
    {"finish", "[pass] [N]", "Run to the last step of this driver or pass", view_do_finish, 1, .flags = VIEW_TRAVELS, .complete = view_complete_usage},
    {"reverse-finish", "[pass] [N]", "Go back to just before this driver or pass", view_do_finish, -1, .flags = VIEW_TRAVELS, .complete = view_complete_usage, .alias = "rf"},
    {"continue", "[N]", "Run to a breakpoint, invalid IR, an error or the end", view_do_continue, 1, STEPS, .alias = "c"},
    {"reverse-continue", "[N]", "The same, backwards", view_do_continue, -1, STEPS, .alias = "rc"},
    {"goto", "STEP|last", "Go to a step, and run the compiler that far", view_do_goto, .flags = VIEW_TRAVELS | VIEW_NEEDS_WORDS, .complete = view_complete_usage},
    {"diff", "[FROM [TO]]", "Compare this step, or TO, with step FROM", view_do_diff, .flags = VIEW_TRAVELS},

    {"break", "CONDITION", "Stop at the steps that meet a condition", view_do_break, .flags = VIEW_NEEDS_WORDS, .complete = view_complete_match, .alias = "b", .group = "Stop"},
    {"watch", "[OP]", "Stop at the steps that make, change or erase an op", view_do_watch, .complete = view_complete_op},
    {"breakpoints", "", "List breakpoints and what-if choices", view_do_breakpoints, .flags = 0},
    {"delete", "[N...]", "Delete these breakpoints, or all", view_do_delete, .flags = 0},
    {"disable", "[N...|PATTERN]", "Disable breakpoints, or a pattern in the next run", view_do_enable, false, .complete = view_complete_pattern},
    {"enable", "[N...|PATTERN]", "Enable them again", view_do_enable, true, .complete = view_complete_pattern},

    {"skip", "[STEP|none]", "Do without the coming pattern, or that of STEP", view_do_skip, .flags = RERUNS, .complete = view_complete_usage, .group = "Run again"},
    {"rerun", "[--yes] [--check=full]", "Run the compiler anew to this step", view_do_rerun, .flags = RERUNS, .complete = view_complete_usage},
    {"run", "[LINE [PART]]", "Debug one of the input's RUN lines, or list them", view_do_run, .flags = RERUNS},
    {"gdb", "[--yes] [STEP]", "Attach gdb or lldb just before the coming pattern", view_do_gdb, .flags = RERUNS, .complete = view_complete_usage},

    {"why", "[N|all]", "Explain this step's findings, or all", view_do_why, .complete = view_complete_usage, .group = "Ask"},
    {"findings", "", "List the findings; each leads to its culprit", view_do_findings, .flags = 0},
    {"verify", "[--no-nested] [OP]", "Show what is invalid in an op and those inside it", view_do_verify, .flags = VIEW_NEEDS_PROBE, .complete = view_complete_op},
    {"blame", "[OP [OPERAND]]", "Trace an op or operand back to the source", view_do_blame, .complete = view_complete_op},
    {"whynot", "[OP]", "List the patterns tried on an op, and their reasons", view_do_whynot, .flags = VIEW_NEEDS_PROBE, .complete = view_complete_op},
    {"attempts", "", "List the patterns that declined before this step", view_do_attempts, .flags = VIEW_NEEDS_PROBE},
    {"stats", "[time|attempts|applied|rolled-back|name]", "Count each pattern's attempts and time", view_do_stats, .flags = VIEW_NEEDS_PROBE, .complete = view_complete_usage},
    {"stderr", "", "Show what the compiler wrote, by step", view_do_stderr, .flags = 0},
    {"details", "[OP]", "Show an op's types, attributes, source and users", view_do_details, .complete = view_complete_op},
    {"cfg", "[OP]", "Draw a region's control-flow graph", view_do_flow, false, .complete = view_complete_op},
    {"dominators", "[OP]", "Draw a region's dominator tree", view_do_flow, true, .complete = view_complete_op},
    {"outline", "", "List the symbols", view_do_outline, .flags = 0},

    {"down", "[N]", "Move the cursor down", view_do_move, 1, .flags = VIEW_COUNTS, .group = "Browse"},
    {"up", "[N]", "Move it up", view_do_move, -1, .flags = VIEW_COUNTS},
    {"right", "[N]", "Move it to the next name, or scroll right", view_do_shift, 1, .flags = VIEW_COUNTS},
    {"left", "[N]", "Move it to the name before, or scroll left", view_do_shift, -1, .flags = VIEW_COUNTS},
    {"page-down", "[N]", "Scroll a page down", view_do_page, 1, .flags = VIEW_COUNTS},
    {"page-up", "[N]", "Scroll a page up", view_do_page, -1, .flags = VIEW_COUNTS},
    {"top", "", "Go to the pane's first line", view_do_edge, -1, .flags = 0},
    {"bottom", "", "Go to its last line", view_do_edge, 1, .flags = 0},
    {"open", "", "Follow the line or name under the cursor", view_do_open, .flags = 0},
    {"select", "OP", "Put the cursor on an op", view_do_select, .flags = VIEW_NEEDS_WORDS, .complete = view_complete_op},
    {"search", "[REGEX]", "Search the pane; with no REGEX, clear the marks", view_do_search, .flags = 0},
    {"search-next", "[N]", "Go to the next match", view_do_search_again, 1, .flags = VIEW_COUNTS},
    {"search-previous", "[N]", "Go to the match before", view_do_search_again, -1, .flags = VIEW_COUNTS},
    {"definition", "", "Go to where this value, block or symbol is defined", view_do_definition, .flags = 0},
    {"use-next", "[N]", "Go to its next use", view_do_use, 1, .flags = VIEW_COUNTS},
    {"use-previous", "[N]", "Go to the use before", view_do_use, -1, .flags = VIEW_COUNTS},
    {"change-next", "[N]", "Go to the next change or diagnostic", view_do_change, 1, .flags = VIEW_COUNTS},
    {"change-previous", "[N]", "Go to the one before", view_do_change, -1, .flags = VIEW_COUNTS},
    {"jump-back", "[N]", "Return to where the last jump began", view_do_jump, -1, .flags = VIEW_COUNTS},
    {"jump-forward", "[N]", "Make that jump again", view_do_jump, 1, .flags = VIEW_COUNTS},
    {"fold", "[all]", "Fold or unfold an op's regions, or a part of the step list", view_do_fold, .complete = view_complete_usage},
    {"expand", "", "Show an op's long attributes whole, or shorten them again", view_do_expand, .flags = 0},
    {"filter", "[CONDITION]", "List only the steps that also meet it; with none, all", view_do_filter, .complete = view_complete_match},
    {"focus", "[ir|steps|report]", "Give the keys to a pane, or to the next", view_do_focus, .complete = view_complete_usage},
    {"close", "", "Close the report; with none open, quit", view_do_close, .flags = 0},

    {"note", "TEXT|--delete", "Bookmark this step inside the recording", view_do_note, .flags = VIEW_NEEDS_WORDS, .complete = view_complete_usage, .group = "Keep"},
    {"notes", "", "List the bookmarks", view_do_notes, .flags = 0},
    {"write", "[--yes] FILE", "Save this step's IR as MLIR text", view_do_write, .flags = FILE_NAME},
    {"print", "[all]", "Show the op under the cursor, or all the IR, as a report", view_do_print, .complete = view_complete_usage, .alias = "p"},
    {"screen", "[COLUMNSxROWS]", "Print the screen as text, in batch mode", view_do_screen, .flags = 0},

    {"set", "[OPTION VALUE]", "Set an option, or list them", view_do_set, .flags = VIEW_CONFIGURES, .complete = view_complete_option, .group = "Set up"},
    {"toggle", "OPTION", "Turn an option on or off", view_do_toggle, .flags = SETTING, .complete = view_complete_option},
    {"bind", "KEY COMMAND|none", "Make a key run a command", view_do_bind, .flags = SETTING, .complete = view_complete_command},
    {"color", "ROLE STYLE...", "Choose a colour and attributes", view_do_color, .flags = SETTING, .complete = view_complete_color},
    {"source", "FILE", "Run the commands in a file", view_do_source, .flags = FILE_NAME},
    {"prompt", "[TEXT]", "Open the prompt, with TEXT typed in", view_do_prompt, .flags = 0},
    {"help", "[COMMAND]", "List the commands and their keys", view_do_help, .complete = view_complete_command, .alias = "h"},
    {"quit", "", "Leave irstep", view_do_quit, .alias = "q"},
    {0},
};
// clang-format on

const ViewCommand *view_command_find(const char *word, GError **error) {
    const ViewCommand *found = NULL;
    g_autoptr(GString) names = g_string_new("");
    for (const ViewCommand *command = view_commands; command->name; command++) {
        if (g_str_equal(word, command->name) || g_strcmp0(word, command->alias) == 0)
            return command;
        if (g_str_has_prefix(command->name, word)) {
            found = names->len ? NULL : command;
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", command->name);
        }
    }
    if (!found && names->len)
        error_fail(error, "'%s' could be: %s", word, names->str);
    else if (!found)
        error_fail(error, "no command '%s'; 'help' lists them", word);
    return found;
}

char *view_take_word(const char **text) {
    size_t length = strcspn(*text, " \t");
    char *word = g_strndup(*text, length);
    *text += length + strspn(*text + length, " \t");
    return word;
}

bool view_take_flag(const char **text, const char *flag) {
    const char *rest = *text;
    g_autofree char *word = view_take_word(&rest);
    if (!g_str_equal(word, flag))
        return false;
    *text = rest;
    return true;
}

bool view_fail_usage(const ViewCall *call, GError **error) {
    return error_fail(error, "usage: %s%s%s", call->command->name, *call->command->usage ? " " : "",
                      call->command->usage);
}

static bool check_call(ViewSession *session, ViewCall *call, unsigned required, GError **error) {
    const ViewCommand *command = call->command;
    if ((command->flags & required) != required)
        return error_fail(error, "'%s' cannot stand in the config file", command->name);
    if ((command->flags & VIEW_NEEDS_PROBE) && session->imported)
        return error_fail(error,
                          "an imported log cannot answer '%s': it has the text after each pass, "
                          "but no patterns, verdicts or command",
                          command->name);
    if (*call->rest ? !*command->usage : (command->flags & VIEW_NEEDS_WORDS) != 0)
        return view_fail_usage(call, error);
    gint64 count = 1;
    if ((command->flags & VIEW_COUNTS) && *call->rest &&
        !g_ascii_string_to_signed(call->rest, 10, 1, MAX_COUNT, &count, NULL))
        return error_fail(error, "'%s' takes a count from 1, not '%s'", command->name, call->rest);
    call->count = (int)count;
    return true;
}

bool view_execute(ViewSession *session, const char *line, unsigned required, GError **error) {
    g_autofree char *trimmed = g_strstrip(g_strdup(line));
    if (!*trimmed || *trimmed == '#')
        return true;
    ViewCall call = {.rest = trimmed};
    g_autofree char *name = view_take_word(&call.rest);
    call.command = view_command_find(name, error);
    if (!call.command || !check_call(session, &call, required, error))
        return false;
    view_rest(session);
    if (session->history)
        view_arrange(session);
    g_autoptr(GError) cause = NULL;
    call.command->run(session, &call, &cause);
    view_rest(session);
    if (session->history && !history_check(session->history, error)) {
        session->quitting = true;
        return false;
    }
    if (session->history && !session->front)
        view_batch_flush(session, !cause && (call.command->flags & VIEW_TRAVELS));
    if (!cause)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

GStrv view_script_lines(const char *text) {
    static const char byte_order_mark[] = "\uFEFF";
    return g_strsplit(
        text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0), "\n", -1);
}

bool view_execute_script(ViewSession *session, const char *name, const char *text,
                         unsigned required, GError **error) {
    g_auto(GStrv) lines = view_script_lines(text);
    for (guint i = 0; lines[i] && !session->quitting && !session->interrupted; i++) {
        if (!view_execute(session, lines[i], required, error)) {
            g_prefix_error(error, "%s:%u: ", name, i + 1);
            return false;
        }
    }
    return true;
}
