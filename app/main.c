#include "app/commands/questions.h"
#include "app/shell/ask.h"
#include "app/shell/command.h"
#include "debugger/live/launch.h"
#include "history/store/schema.h"
#include "ir/escape.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

static const Command *const COMMANDS[] = {
    &command_record, &command_replay, &command_check, &command_import,
    &command_list,   &command_prune,  &command_probe, &command_doctor,
};

static int print_help(const Command *command, char **words, GError **error) {
    (void)command, (void)words, (void)error;
    printf("Usage: irstep [OPTION...] FILE.mlir [MLIR-OPT FLAGS]\n"
           "  or:  irstep [OPTION...] -- COMPILER ARGS...\n"
           "  or:  irstep COMMAND ...\n"
           "%s\n\nCommands:\n",
           command_debug.summary);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        printf("  %s %s\n      %s\n", COMMANDS[i]->name, COMMANDS[i]->usage, COMMANDS[i]->summary);
    printf("\nQuestions, which the screen's prompt also takes, without REC:\n");
    for (const Question *const *question = questions; *question; question++) {
        g_autofree char *usage = question_usage(*question, false, true);
        printf("  %s %s\n      %s.\n", (*question)->name, usage, (*question)->summary);
    }
    printf("\n  --help     show this help\n"
           "  --version  show the version\n"
           "\n'irstep COMMAND --help' lists a command's options, and 'irstep debug --help' those\n"
           "of the first two forms. For the whole manual: man irstep\n");
    return 0;
}

static int print_version(const Command *command, char **words, GError **error) {
    (void)command, (void)words, (void)error;
    printf("irstep %s\nRecording format: %d\nDefault compiler: %s\n", PACKAGE_VERSION,
           HISTORY_FORMAT_VERSION, launch_default_compiler());
    return 0;
}

static void report(const Command *command, const GError *error) {
    g_autoptr(GString) text = g_string_new("irstep: ");
    ir_escape_append_lines(text, ir_slice(error->message));
    if (error_is(error, ERROR_USAGE))
        g_string_append_printf(text, "\nusage: irstep %s %s\nTry 'irstep --help'.", command->name,
                               command->usage);
    fprintf(stderr, "%s\n", text->str);
}

static int run(const Command *command, char **words) {
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strconcat("irstep ", command->name, NULL);
    g_set_prgname(name);
    int status = command->run(command, words, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_fail(&error, "cannot write the output: %s", g_strerror(errno));
    if (!error)
        return status;
    report(command, error);
    return command->failure_status;
}

static void do_nothing(G_GNUC_UNUSED int number) {}

/* A write past `ulimit -f` then fails, and says why. Unlike SIG_IGN, a handler does not pass to the
 * programs that irstep runs. */
static void survive_file_size_limit(void) {
    struct sigaction inherited;
    if (sigaction(SIGXFSZ, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART},
                  NULL);
}

static const Question *find_question(const char *name) {
    const Question *const *question = questions;
    while (*question && !g_str_equal(name, (*question)->name) &&
           g_strcmp0(name, (*question)->alias) != 0)
        question++;
    return *question;
}

static int ask(const Command *command, char **words, GError **error) {
    return ask_in_shell(find_question(command->name), words, error);
}

int main(int argc, char **argv) {
    survive_file_size_limit();
    setlocale(LC_CTYPE, "");
    const char *first = argc > 1 ? argv[1] : NULL;
    if (!first) {
        fputs("irstep: give a file, a recording or a command\nTry 'irstep --help'.\n", stderr);
        return APP_EXIT_TROUBLE;
    }
    if (g_str_equal(first, "--help") || g_str_equal(first, "-h"))
        return run(&(Command){.name = first, .run = print_help, .failure_status = APP_EXIT_TROUBLE},
                   NULL);
    if (g_str_equal(first, "--version"))
        return run(
            &(Command){.name = first, .run = print_version, .failure_status = APP_EXIT_TROUBLE},
            NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        if (g_str_equal(first, COMMANDS[i]->name))
            return run(COMMANDS[i], argv + 2);
    const Question *question = find_question(first);
    if (question) {
        g_autofree char *usage = question_usage(question, false, true);
        return run(&(Command){question->name, usage, question->summary, ask, APP_EXIT_TROUBLE},
                   argv + 2);
    }
    return run(&command_debug, argv + 1 + g_str_equal(first, command_debug.name));
}
