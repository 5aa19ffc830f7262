#include "app/shell/asking.h"
#include "app/shell/command.h"
#include "history/ask/words.h"
#include "history/change.h"
#include "history/store/evidence.h"
#include "ir/escape.h"
#include "ir/print/hunks.h"

#include <unistd.h>

enum { TERM_LIMIT = 400 };

static void print_label(History *history, const char *sign, int64_t number) {
    HistoryStep step;
    if (!history_step(history, number, &step)) {
        printf("%s nothing\n", sign);
        return;
    }
    g_autofree char *title = history_words_step(&step);
    g_autofree char *safe = ir_escape(title);
    printf("%s step %" G_GINT64_FORMAT ": %s\n", sign, number, safe);
}

static const char *line_colour(char sign) {
    switch (sign) {
    case '-':
        return "\033[31m";
    case '+':
        return "\033[32m";
    case '>':
        return "\033[33m";
    case '@':
        return "\033[36m";
    default:
        return NULL;
    }
}

static void print_hunks(const char *text) {
    const char *refusal = g_getenv("NO_COLOR");
    bool coloured =
        isatty(STDOUT_FILENO) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    if (!*text)
        puts("(no change)");
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *colour = coloured ? line_colour(*text) : NULL;
        fputs(colour ? colour : "", stdout);
        fwrite(text, 1, length, stdout);
        puts(colour ? "\033[m" : "");
        text += length + (text[length] != '\0');
    }
}

/* What the verifier holds against the IR after `to`, and did not after `from`. */
static void print_new_errors(History *history, int64_t from, int64_t to) {
    g_autoptr(GArray) diagnostics = history_diagnostics(history, to, to);
    g_autoptr(HistoryReport) report = history_report_new();
    for (guint i = 0; i < diagnostics->len; i++) {
        const HistoryDiagnostic *fault = &g_array_index(diagnostics, HistoryDiagnostic, i);
        if (!fault->from_verifier ||
            (fault->step <= from && (fault->until_step < 0 || from < fault->until_step)))
            continue;
        const HistoryLocation *at = &fault->location;
        g_autofree char *place = g_strdup_printf("%s:%u:%u: ", at->file, at->line, at->column);
        history_report_add(report, HISTORY_NONE, 0, "%s%s: %s", *at->file ? place : "",
                           history_severity_word(fault->severity), fault->message);
    }
    history_report_print(report, stdout);
}

static int run(const Command *command, char **words, GError **error) {
    gboolean generic = FALSE;
    gboolean full = FALSE;
    int context = 3;
    const GOptionEntry entries[] = {
        {"generic", 0, 0, G_OPTION_ARG_NONE, &generic, "Print every op in the generic form", NULL},
        {"full", 0, 0, G_OPTION_ARG_NONE, &full, "Do not shorten long constants and types", NULL},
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
    IrStyle style = {.generic = generic, .term_limit = full ? 0 : TERM_LIMIT, .revealed = revealed};
    g_autoptr(HistoryChange) change = history_change_new(history);
    g_autoptr(GString) text = g_string_new("");
    if (history_change_seek(change, from, to, &style))
        ir_hunks(&change->diff, &style, change->root, (unsigned)MAX(context, 0), text);
    if (!history_check(history, error))
        return 0;
    print_label(history, "---", from);
    print_label(history, "+++", to);
    print_hunks(text->str);
    print_new_errors(history, from, to);
    return 0;
}

const Command command_diff = {"diff", "[--generic] [--full] [-U N] REC STEP [STEP]",
                              "Show what one step changed, or how two steps differ.", run,
                              APP_EXIT_TROUBLE};
