#include "app/commands/repro_test.h"
#include "app/shell/asking.h"
#include "app/shell/command.h"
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

/* NULL if there is nothing left to try. An op's custom syntax does not always parse back. */
static HistoryExtract *next_extract(const Repro *repro, const HistoryExtract *tried,
                                    bool reached_pass) {
    bool generic = tried->generic || !reached_pass;
    for (HistoryKeep keep = HISTORY_KEEP_NEEDED; keep <= HISTORY_KEEP_ALL; keep++) {
        g_autoptr(HistoryExtract) next = history_extract(repro->history, repro->step.number,
                                                         repro->finding, keep, generic, NULL);
        if (next && (next->kept_symbols > tried->kept_symbols ||
                     (generic != tried->generic && next->kept_symbols == tried->kept_symbols)))
            return g_steal_pointer(&next);
    }
    return NULL;
}

/* Tries larger tests until one shows the same thing. `extract` stays the first if none does. */
static bool confirm(const Repro *repro, HistoryExtract **extract) {
    g_autoptr(GError) error = NULL;
    g_autoptr(HistoryExtract) later = NULL;
    ReproOutcome outcome = {0};
    while (repro_confirm(repro, later ? later : *extract, &outcome, &error) && outcome.mismatch) {
        HistoryExtract *next = next_extract(repro, later ? later : *extract, outcome.reached_pass);
        if (!next)
            break;
        history_extract_free(later);
        later = next;
        g_clear_pointer(&outcome.mismatch, g_free);
    }
    g_autofree char *description = repro_describe(repro);
    g_autofree char *mismatch = outcome.mismatch;
    if (error || mismatch) {
        say("could not confirm %s: %s", description, error ? error->message : mismatch);
        return false;
    }
    if (later) {
        history_extract_free(*extract);
        *extract = g_steal_pointer(&later);
    }
    say("confirmed, with %u of %u symbols: %s", (*extract)->kept_symbols, (*extract)->symbols,
        description);
    return true;
}

static int run(const Command *command, char **words, GError **error) {
    g_autofree char *output = NULL;
    g_autofree char *compiler = NULL;
    gboolean agreed = FALSE;
    gboolean refused = FALSE;
    gboolean generic = FALSE;
    const GOptionEntry entries[] = {
        ASKING_OUTPUT_OPTION(&output),
        {"yes", 'y', 0, G_OPTION_ARG_NONE, &agreed,
         "Run the recording's compiler and plugins without asking", NULL},
        {"no-run", 0, 0, G_OPTION_ARG_NONE, &refused, "Write the test without confirming it", NULL},
        {"generic", 0, 0, G_OPTION_ARG_NONE, &generic, "Write the IR in the generic form", NULL},
        {"compiler", 0, 0, G_OPTION_ARG_FILENAME, (void *)&compiler,
         "Use this *-opt tool, not the recorded one", "TOOL"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 2, error);
    g_autoptr(History) history = operands ? reading_open(operands[0], error) : NULL;
    g_auto(Repro) repro = {0};
    if (!history || !repro_open(&repro, history, operands[1], compiler, error))
        return 0;
    g_autoptr(HistoryExtract) extract = history_extract(history, repro.step.number, repro.finding,
                                                        HISTORY_KEEP_NEEDED, generic, error);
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
