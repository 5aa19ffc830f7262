#include "app/attach/advice.h"
#include "app/attach/probes.h"
#include "app/shell/ask.h"
#include "app/shell/command.h"
#include "debugger/live/launch.h"
#include "debugger/live/live.h"
#include "ir/escape.h"
#include "ir/temporary.h"

#include <stdio.h>

/* Stops it at its first pass, or at any other first step. */
static bool advise_by_running(const Advice *advice, char **tool, const char *line, GError **error) {
    g_autoptr(TemporaryPath) directory = temporary_folder(error);
    if (!directory)
        return false;
    g_auto(Launch) launch = {.probes = &probes_for_launch,
                             .command = g_strdupv(tool),
                             .recording = g_build_filename(directory, "doctor.irstep", NULL)};
    Live *live = live_start(&launch, LIVE_DETACHED, error);
    while (live && live_wait(live, -1) == LIVE_RUNNING) {
    }
    g_auto(GStrv) files = live ? live_files(live) : NULL;
    bool has_pass = live && live_state(live) == LIVE_PAUSED;
    live_free(live);
    return files && advice_give_after_run(advice, files, has_pass, line);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, G_MAXUINT, error);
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
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(json_t) holders = json_array();
    Advice advice = {text, holders};
    bool ready = tool[1] && advice_needs_run(program)
                     ? advise_by_running(&advice, tool, line, error)
                     : advice_give(&advice, program, line, error);
    if (*error)
        return 0;
    if (json) {
        ask_print_json(DATA(FIELD("tool", program), FIELD("ready", ready),
                            FIELD("mlir", json_incref(holders)), FIELD("advice", text->str)));
    } else {
        g_autoptr(GString) shown = g_string_new("");
        g_string_prepend(g_string_prepend_c(text, '\n'), program);
        ir_escape_append_lines(shown, ir_slice(text->str));
        fputs(shown->str, stdout);
    }
    return ready ? 0 : 1;
}

const Command command_doctor = {"doctor", "[--json] -- TOOL [ARGS...]",
                                "Say how irstep can reach a compiler, and what to do.", run,
                                APP_EXIT_TROUBLE};
