#include "app/command.h"
#include "app/reading.h"
#include "history/change.h"
#include "ir/text.h"

#include <stdio.h>

static int run(const Command *command, char **words, GError **error) {
    gboolean generic = FALSE;
    const GOptionEntry entries[] = {
        {"generic", 0, 0, G_OPTION_ARG_NONE, &generic, "Print every op in the generic form", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 2, 2, error);
    g_autoptr(History) history = operands ? reading_open(operands[0], error) : NULL;
    int64_t step;
    if (!history || !history_parse_step(history, operands[1], &step, error))
        return 0;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const Ir *ir = history_seek(cursor, step);
    const IrOp *root = history_root(history, ir, step);
    g_autoptr(GString) text = root ? ir_text(ir, root, generic, NULL, NULL) : NULL;
    if (history_check(history, error) && text)
        fwrite(text->str, 1, text->len, stdout);
    return 0;
}

const Command command_show = {"show", "[--generic] REC STEP",
                              "Print the whole IR after STEP, a number or 'last'.", run,
                              APP_EXIT_TROUBLE};
