#include "app/attach/advice.h"
#include "app/shell/command.h"
#include "debugger/live/launch.h"
#include "ir/escape.h"

#include <stdio.h>

static int run(const Command *command, char **words, GError **error) {
    g_auto(GStrv) operands = command_parse(command, NULL, words, 1, G_MAXUINT, error);
    if (!operands)
        return 0;
    char **tool = operands + (operands[1] && g_str_equal(operands[0], "--"));
    bool is_file = strchr(*tool, '/') && g_file_test(*tool, G_FILE_TEST_IS_REGULAR);
    g_autofree char *program =
        is_file ? g_canonicalize_filename(*tool, NULL) : g_find_program_in_path(*tool);
    if (!program) {
        error_fail(error, "cannot find the tool '%s'", *tool);
        return 0;
    }
    g_autofree char *quoted = launch_quote(tool);
    g_autofree char *line = g_strconcat(quoted, tool[1] ? "" : " ARGS...", NULL);
    g_autoptr(GString) advice = g_string_new(program);
    g_string_append_c(advice, '\n');
    bool ready = advice_give(advice, program, line, error);
    g_autoptr(GString) shown = g_string_new("");
    ir_escape_append_lines(shown, ir_slice(advice->str));
    fputs(shown->str, stdout);
    return ready ? 0 : 1;
}

const Command command_doctor = {"doctor", "-- TOOL [ARGS...]",
                                "Say how irstep can reach a compiler, and what to do.", run,
                                APP_EXIT_TROUBLE};
