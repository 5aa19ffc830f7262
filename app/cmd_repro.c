#include "app/asking.h"
#include "app/repro.h"
#include "ir/escape.h"

#include <unistd.h>

enum { EXIT_NOT_CONFIRMED = 1 };

G_GNUC_PRINTF(1, 2) static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) safe = g_string_new("irstep: ");
    ir_escape_append_lines(safe, ir_slice(raw));
    fprintf(stderr, "%s\n", safe->str);
}

/* The command comes from the recording, which may come from anyone. */
static bool may_run(const Repro *repro, const HistoryExtract *extract, bool agreed) {
    g_auto(GStrv) command = repro_command(repro, extract, "TEST.mlir");
    g_autofree char *quoted = launch_quote(command);
    g_autofree char *line = ir_escape(quoted);
    say("confirming the test %s this command, taken from the recording:\n  %s",
        agreed ? "with" : "needs", line);
    if (agreed || !isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return agreed;
    fputs("Run it? [y/N] ", stderr);
    char answer[sizeof "yes\n"];
    return fgets(answer, sizeof answer, stdin) &&
           g_regex_match_simple("^y(es)?$", answer, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Keeps more of the IR until the test shows the same thing. `extract` stays the smallest if none
 * does. */
static bool confirm(const Repro *repro, HistoryExtract **extract) {
    g_autofree char *mismatch = NULL;
    g_autoptr(GError) error = NULL;
    bool ran = repro_confirm(repro, *extract, &mismatch, &error);
    unsigned tried = (*extract)->kept_symbols;
    for (HistoryKeep keep = HISTORY_KEEP_USERS; ran && mismatch && keep <= HISTORY_KEEP_ALL;
         keep++) {
        g_autoptr(HistoryExtract) larger =
            history_extract(repro->history, repro->step.number, repro->finding, keep, NULL);
        if (!larger || larger->kept_symbols == tried)
            continue;
        tried = larger->kept_symbols;
        g_clear_pointer(&mismatch, g_free);
        ran = repro_confirm(repro, larger, &mismatch, &error);
        if (ran && !mismatch) {
            history_extract_free(*extract);
            *extract = g_steal_pointer(&larger);
        }
    }
    g_autofree char *description = repro_describe(repro);
    if (ran && !mismatch)
        say("confirmed, with %u of %u symbols: %s", (*extract)->kept_symbols, (*extract)->symbols,
            description);
    else
        say("could not confirm %s: %s", description, ran ? mismatch : error->message);
    return ran && !mismatch;
}

static int run(const Command *command, char **words, GError **error) {
    g_autofree char *output = NULL;
    g_autofree char *compiler = NULL;
    gboolean agreed = FALSE;
    gboolean refused = FALSE;
    const GOptionEntry entries[] = {
        ASKING_OUTPUT_OPTION(&output),
        {"yes", 'y', 0, G_OPTION_ARG_NONE, &agreed,
         "Run the recording's compiler and plugins without asking", NULL},
        {"no-run", 0, 0, G_OPTION_ARG_NONE, &refused, "Write the test without confirming it", NULL},
        {"compiler", 0, 0, G_OPTION_ARG_FILENAME, (void *)&compiler,
         "Use this *-opt tool, not the recorded one", "TOOL"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 2, error);
    g_autoptr(History) history = operands ? reading_open(operands[0], error) : NULL;
    g_auto(Repro) repro = {0};
    if (!history || !repro_open(&repro, history, operands[1], compiler, error))
        return 0;
    g_autoptr(HistoryExtract) extract =
        history_extract(history, repro.step.number, repro.finding, HISTORY_KEEP_NEEDED, error);
    if (!extract || !history_check(history, error))
        return 0;
    int status = 0;
    if (refused || !may_run(&repro, extract, agreed))
        say("the test keeps %u of %u symbols, and is not confirmed; --yes would rerun it",
            extract->kept_symbols, extract->symbols);
    else if (!confirm(&repro, &extract))
        status = EXIT_NOT_CONFIRMED;
    g_autoptr(GString) test = repro_test(&repro, extract);
    if (asking_redirect(output, error))
        fwrite(test->str, 1, test->len, stdout);
    return status;
}

const Command command_repro = {"repro", "[-o FILE] [--yes | --no-run] REC [STEP]",
                               "Write a small lit test that meets a step or a finding again.", run,
                               APP_EXIT_TROUBLE};
