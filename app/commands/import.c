#include "history/import/import.h"
#include "app/shell/command.h"
#include "ir/escape.h"

#include <stdio.h>
#include <unistd.h>

static void print_warnings(const GString *warnings) {
    g_auto(GStrv) lines = g_strsplit(warnings->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *escaped = ir_escape(*line);
        if (*escaped)
            fprintf(stderr, "irstep: warning: %s\n", escaped);
    }
}

static void print_summary(const char *recording, const ImportSummary *summary, bool is_whole) {
    g_autofree char *name = ir_escape(recording);
    fprintf(stderr, "irstep: %s has %s%" G_GINT64_FORMAT " step%s from %u dump%s", name,
            is_whole ? "" : "only the first ", summary->steps, summary->steps == 1 ? "" : "s",
            summary->dumps, summary->dumps == 1 ? "" : "s");
    if (summary->runs > 1)
        fprintf(stderr, " in %u runs", summary->runs);
    if (summary->cut_short)
        fprintf(stderr, ", and lacks %u that %s cut short", summary->cut_short,
                summary->cut_short == 1 ? "was" : "were");
    fputc('\n', stderr);
}

static int run(const Command *command, char **words, GError **error) {
    g_autofree char *recording = NULL;
    gboolean force = FALSE;
    const GOptionEntry entries[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&recording,
                                     "Write the recording to REC", "REC"},
                                    {"force", 0, 0, G_OPTION_ARG_NONE, &force,
                                     "Go on past lines that seem wrapped or cut", NULL},
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands =
        command_parse(command, entries, words, isatty(STDIN_FILENO) ? 1 : 0, 1, error);
    if (operands && !recording)
        error_set(error, ERROR_USAGE, "name the recording with -o REC.irstep");
    if (!operands || !recording)
        return 0;
    g_autoptr(GString) warnings = g_string_new("");
    ImportRequest request = {operands[0] ? operands[0] : "-", recording, force};
    ImportSummary summary = {.warnings = warnings};
    bool is_whole = import_dumps(&request, &summary, error);
    print_warnings(warnings);
    if (summary.steps)
        print_summary(recording, &summary, is_whole);
    return 0;
}

const Command command_import = {"import", "-o REC [LOG | FOLDER]",
                                "Make a recording from a log of IR dumps, with a step a pass.", run,
                                APP_EXIT_TROUBLE};
