/* The two commands that open the screen: on a live compiler, and on a recording. */
#include "app/attach/probes.h"
#include "app/lit/pick.h"
#include "app/shell/launch_options.h"
#include "ir/escape.h"
#include "views/start.h"
#include "views/term/terminal.h"

enum { SHELL_SIGNAL_BASE = 128 };

typedef struct {
    GStrv commands; /* -ex */
    GStrv files;    /* -x */
    gboolean batch;
    GOptionEntry entries[4];
} Script;

static void script_init(Script *script) {
    *script = (Script){
        .entries = {{"ex", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&script->commands,
                     "Run a command of the prompt at the start; also -ex", "COMMAND"},
                    {"command", 'x', 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&script->files,
                     "Run the commands in FILE at the start", "FILE"},
                    {"batch", 0, 0, G_OPTION_ARG_NONE, &script->batch,
                     "Run those commands with no screen, print their answers, and exit", NULL},
                    G_OPTION_ENTRY_NULL}};
}

static void script_clear(Script *script) {
    g_strfreev(script->commands);
    g_strfreev(script->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Script, script_clear)

static bool is_option(const char *word, const char *name) {
    return run_line_flag(word, name) != NULL;
}

/* -ex and -x run in the order in which they were given, which their two arrays do not keep. */
static GStrv script_lines(const Script *script, char **words) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    char **command = script->commands;
    char **file = script->files;
    for (; *words && !g_str_equal(*words, "--"); words++) {
        if (is_option(*words, "ex") && command && *command) {
            g_strv_builder_add(lines, *command++);
        } else if ((is_option(*words, "x") || is_option(*words, "command")) && file && *file) {
            g_autofree char *quoted = g_shell_quote(*file++);
            g_autofree char *line = g_strconcat("source ", quoted, NULL);
            g_strv_builder_add(lines, line);
        }
    }
    return g_strv_builder_end(lines);
}

/* It asks about the command as the user gave it, since a RUN line that was picked names passes. */
static char *describe_run_lines(const Launch *launch) {
    Launch given = *launch;
    given.command = launch->given;
    g_autoptr(GPtrArray) lines = launch->given ? pick_offers(&given) : NULL;
    return lines ? run_lines_describe(lines) : NULL;
}

static void say_where(const Compiler *compiler) {
    for (guint i = 0; compiler->recordings && i < compiler->recordings->len; i++) {
        g_autofree char *path = ir_escape(compiler->recordings->pdata[i]);
        fprintf(stderr, "irstep: recorded in %s\n", path);
    }
    g_autofree char *cause = compiler->not_undone ? ir_escape(compiler->not_undone->message) : NULL;
    if (cause)
        fprintf(stderr, "irstep: %s\n", cause);
}

/* Shows `recording`, or if that is NULL a run of compiler->launch. */
static int run_session(Compiler *compiler, const char *recording, const Script *script,
                       char **words, GError **error) {
    if (!script->batch && !view_terminal_check(error))
        return 0;
    if (!recording && !compiler_init(compiler, error))
        return 0;
    static const ViewRunLines run_lines = {describe_run_lines, pick_command};
    g_auto(GStrv) commands = script_lines(script, words);
    g_autoptr(GPtrArray) offers =
        recording || script->batch ? NULL : pick_offers(&compiler->launch);
    ViewContext *context = view_context_new(compiler, &run_lines);
    view_start(context, &(ViewStart){recording, commands, script->batch, offers != NULL}, error);
    int signal_number = context->signals->fatal;
    view_context_free(context);
    say_where(compiler);
    return signal_number ? SHELL_SIGNAL_BASE + signal_number : 0;
}

static int run_replay(const Command *command, char **words, GError **error) {
    g_auto(Script) script;
    script_init(&script);
    /* The option parser knows gdb's spelling only with two dashes. */
    g_auto(GStrv) respelled = g_strdupv(words);
    for (char **word = respelled; *word && !g_str_equal(*word, "--"); word++) {
        if (is_option(*word, "ex") && (*word)[1] != '-') {
            g_autofree char *old = *word;
            *word = g_strconcat("-", old, NULL);
        }
    }
    g_auto(GStrv) operands = command_parse(command, script.entries, respelled, 1, 1, error);
    g_auto(Compiler) compiler = {.launch.probes = &probes_for_launch};
    return operands ? run_session(&compiler, operands[0], &script, words, error) : 0;
}

static bool is_recording(const char *path) {
    g_autoptr(History) history =
        g_str_has_suffix(path, ".irstep") ? NULL : history_open(path, NULL);
    return history || g_str_has_suffix(path, ".irstep");
}

/* Whether the first operand is a recording. */
static bool wants_replay(char **words) {
    for (; *words && !g_str_equal(*words, "--"); words++) {
        bool takes_value = g_strv_contains(
            (const char *const[]){"-o", "--output", "-x", "--command", "-ex", "--ex", NULL},
            *words);
        if (takes_value && words[1])
            words++;
        else if (**words != '-')
            return is_recording(*words);
    }
    return false;
}

static int run_debug(const Command *command, char **words, GError **error) {
    if (wants_replay(words))
        return run_replay(&command_replay, words, error);
    g_auto(Script) script;
    script_init(&script);
    g_auto(Compiler) compiler = {0};
    if (!launch_parse(&compiler.launch, command, script.entries, words, error))
        return 0;
    if (compiler.launch.timeout > 0)
        return error_set(
            error, ERROR_USAGE,
            "--timeout is for 'record' and 'check'. Here, Ctrl-C shows where the compiler is");
    return run_session(&compiler, NULL, &script, words, error);
}

const Command command_debug = {"debug", "(FILE.mlir [FLAGS] | -- COMPILER ARGS...)",
                               "Step through an MLIR compiler's rewrites, one at a time.",
                               run_debug, APP_EXIT_TROUBLE};

const Command command_replay = {"replay", "[-ex COMMAND] [-x FILE] [--batch] REC",
                                "Open a recording on the screen; 'irstep REC' does the same.",
                                run_replay, APP_EXIT_TROUBLE};
