#include "app/shell/ask.h"
#include "app/shell/command.h"
#include "app/shell/shell.h"
#include "debugger/live/launch.h"
#include "debugger/questions/words.h"
#include "history/store/schema.h"
#include "views/answers/text.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

static const Command *const COMMANDS[] = {
    &command_record, &command_replay, &command_check, &command_suite,
    &command_fuzz,   &command_import, &command_list,  &command_prune,
    &command_probe,  &command_doctor, &command_mcp,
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
    for (const ViewQuestion *each = view_questions; each->question; each++) {
        g_autofree char *usage = question_usage(each->question, false);
        printf("  %s %s\n      %s.\n", each->question->name, usage, each->question->summary);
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

static bool wants_json(char **words) {
    for (; words && *words && !g_str_equal(*words, "--"); words++)
        if (g_str_equal(*words, "--json"))
            return true;
    return false;
}

/* `about` may be NULL. */
static void report(const Command *command, char **words, GError *error, json_t *about) {
    if (wants_json(words)) {
        /* A script that sorts findings or steps by their kind can read this row too. */
        json_t *row = DATA(FIELD("error", error->message), FIELD("kind", json_null()));
        if (data_get(about, "candidates"))
            json_object_update(row, about);
        ask_print_json(row);
    }
    view_text_list_candidates(error, about);
    shell_say(NULL, error->message);
    if (error_is(error, ERROR_USAGE))
        fprintf(stderr, "usage: irstep %s %s\nTry 'irstep --help'.\n", command->name,
                command->usage);
}

/* A command with no handler is a question. */
static int run(const Command *command, char **words) {
    g_autoptr(GError) error = NULL;
    g_auto(Answer) answer = {0};
    g_autofree char *name = g_strconcat("irstep ", command->name, NULL);
    g_set_prgname(name);
    int status = command->run
                     ? command->run(command, words, &error)
                     : ask_in_shell(view_question_named(command->name), words, &answer, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_fail(&error, "cannot write the output: %s", g_strerror(errno));
    if (!error)
        return status;
    report(command, words, error, answer.about);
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
    if (view_question_named(first)) {
        const Question *question = view_question_named(first)->question;
        g_autofree char *usage = question_usage(question, false);
        return run(&(Command){question->name, usage, question->summary, NULL, APP_EXIT_TROUBLE},
                   argv + 2);
    }
    return run(&command_debug, argv + 1 + g_str_equal(first, command_debug.name));
}
