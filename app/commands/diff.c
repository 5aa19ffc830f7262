#include "app/commands/questions.h"
#include "history/ask/words.h"
#include "history/change.h"
#include "history/store/evidence.h"
#include "ir/escape.h"
#include "ir/print/hunks.h"

#include <unistd.h>

enum { TERM_LIMIT = 400, CONTEXT_LINES = 3 };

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

static bool answer(QuestionCall *call, GError **error) {
    History *history = call->history;
    const char *second = call->operands[1];
    int context = CONTEXT_LINES;
    int64_t from;
    int64_t to;
    if (!answer_number(question_value(call, "unified"), "--unified", &context, error) ||
        !history_parse_step(history, call->operands[0], &from, error) ||
        !history_parse_step(history, second ? second : call->operands[0], &to, error))
        return false;
    if (!second)
        from--;
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.generic = question_has(call, "generic"),
                     .term_limit = question_has(call, "full") ? 0 : TERM_LIMIT,
                     .revealed = revealed};
    g_autoptr(HistoryChange) change = history_change_new(history);
    g_autoptr(GString) text = g_string_new("");
    if (history_change_seek(change, from, to, &style))
        ir_hunks(&change->diff, &style, change->root, (unsigned)context, text);
    if (!history_check(history, error))
        return false;
    print_label(history, "---", from);
    print_label(history, "+++", to);
    print_hunks(text->str);
    print_new_errors(history, from, to);
    return true;
}

const Question question_diff = {
    .name = "diff",
    .operands = "STEP [STEP]",
    .summary = "Show what one step changed, or how two steps differ",
    .answer = answer,
    .options = {QUESTION_GENERIC_OPTION,
                {"full", 0, NULL, "Do not shorten long constants and types"},
                {"unified", 'U', "N", "Show N lines around each change"}},
    .flags = QUESTION_IN_IR_PANE};
