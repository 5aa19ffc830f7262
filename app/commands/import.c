#include "history/import/import.h"
#include "app/shell/command.h"
#include "ir/escape.h"

#include <stdio.h>
#include <unistd.h>

static int run(const Command *command, char **words, GError **error) {
    g_autofree char *recording = NULL;
    const GOptionEntry entries[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&recording,
                                     "Write the recording to REC", "REC"},
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands =
        command_parse(command, entries, words, isatty(STDIN_FILENO) ? 1 : 0, 1, error);
    if (operands && !recording)
        error_set(error, ERROR_USAGE, "name the recording with -o REC.irstep");
    ImportSummary summary;
    if (!operands || !recording ||
        !import_dumps(operands[0] ? operands[0] : "-", recording, &summary, error))
        return 0;
    g_autofree char *name = ir_escape(recording);
    fprintf(stderr, "irstep: %s has %" G_GINT64_FORMAT " step%s from %u dump%s", name,
            summary.steps, summary.steps == 1 ? "" : "s", summary.dumps,
            summary.dumps == 1 ? "" : "s");
    if (summary.cut_short)
        fprintf(stderr, ", and lacks %u that %s cut short", summary.cut_short,
                summary.cut_short == 1 ? "was" : "were");
    fputc('\n', stderr);
    return 0;
}

const Command command_import = {"import", "-o REC [LOG | FOLDER]",
                                "Make a recording from a log of IR dumps, with a step a pass.", run,
                                APP_EXIT_TROUBLE};
