#include "app/command.h"
#include "app/reading.h"
#include "history/change.h"
#include "ir/escape.h"
#include "ir/hunks.h"

#include <stdio.h>

static void print_label(History *history, const char *sign, int64_t number) {
    HistoryStep step;
    if (!history_step(history, number, &step))
        return;
    g_autofree char *title = history_step_title(&step);
    g_autofree char *safe = ir_escape(title);
    printf("%s step %" G_GINT64_FORMAT ": %s %s\n", sign, number, history_kind_word(step.rule.kind),
           safe);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean generic = FALSE;
    int context = 3;
    const GOptionEntry entries[] = {
        {"generic", 0, 0, G_OPTION_ARG_NONE, &generic, "Print every op in the generic form", NULL},
        {"unified", 'U', 0, G_OPTION_ARG_INT, &context, "Show N lines around each change", "N"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 2, 3, error);
    g_autoptr(History) history = operands ? reading_open(operands[0], error) : NULL;
    int64_t from;
    int64_t to;
    if (!history || !history_parse_step(history, operands[1], &from, error) ||
        !history_parse_step(history, operands[operands[2] ? 2 : 1], &to, error))
        return 0;
    if (!operands[2])
        from--;
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.generic = generic, .revealed = revealed};
    g_autoptr(HistoryChange) change = history_change_new(history);
    g_autoptr(GString) text = g_string_new("");
    if (history_change_seek(change, from, to, &style))
        ir_hunks(&change->diff, &style, change->root, (unsigned)MAX(context, 0), text);
    if (!history_check(history, error))
        return 0;
    print_label(history, "---", from);
    print_label(history, "+++", to);
    fwrite(text->str, 1, text->len, stdout);
    return 0;
}

const Command command_diff = {"diff", "[--generic] [-U N] REC STEP [STEP]",
                              "Show what one step changed, or how two steps differ.", run,
                              APP_EXIT_TROUBLE};
