#include "debugger/trace/statement.h"

#include "ir/bytes.h"

enum { MOST_LINES_EACH_WAY = 6 };

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static IrSlice line_of(const HistorySourceFile *file, uint32_t line) {
    return g_array_index(file->lines, IrSlice, line - 1);
}

/* Without its margins and its comment. */
static char *code_of(const HistorySourceFile *file, uint32_t line) {
    char *text = g_strndup(line_of(file, line).data, line_of(file, line).size);
    char *comment = strstr(text, "//");
    if (comment)
        *comment = '\0';
    return g_strstrip(text);
}

static bool continues_previous(const HistorySourceFile *file, uint32_t line) {
    g_autofree char *before = code_of(file, line - 1);
    g_autofree char *own = code_of(file, line);
    return matches("([,(&|=+?<>.-]|\\breturn)$", before) ||
           matches("^([.?:]|&&|\\|\\||<<|->)", own);
}

static bool ends_statement(const HistorySourceFile *file, uint32_t line) {
    g_autofree char *own = code_of(file, line);
    return matches("[;{}]$", own);
}

static StatementKind kind_of(const char *text) {
    if (matches("^\\s*}[\\s});]*(//.*)?$", text))
        return STATEMENT_SCOPE_END;
    if (!matches("^\\s*return\\b", text))
        return STATEMENT_OTHER;
    return matches("^\\s*return\\s*(\\w+::)*((failure|success|[A-Z]\\w*)\\(\\)|{}|nullptr|nullopt|"
                   "false|true|-?\\d+)\\s*;|notifyMatchFailure|emit\\w*Error",
                   text)
               ? STATEMENT_PLAIN_RETURN
               : STATEMENT_RETURN;
}

static char *text_of(const HistorySourceFile *file, uint32_t first, uint32_t last) {
    GString *text = g_string_new("");
    size_t margin = SIZE_MAX;
    for (uint32_t line = first; line <= last; line++) {
        g_autofree char *own = g_strndup(line_of(file, line).data, line_of(file, line).size);
        margin = MIN(margin, *own ? strspn(own, " \t") : margin);
        g_string_append_printf(text, "%s%s", line > first ? "\n" : "", *own ? own + margin : "");
    }
    return g_string_free(text, FALSE);
}

Statement statement_at(const HistorySourceFile *file, uint32_t line) {
    Statement found = {line, line, STATEMENT_OTHER, NULL};
    if (!file->text || line == 0 || line > file->lines->len) {
        found.text = g_strdup("");
        return found;
    }
    while (found.first_line > 1 && line - found.first_line < MOST_LINES_EACH_WAY &&
           continues_previous(file, found.first_line))
        found.first_line--;
    while (found.last_line < file->lines->len && found.last_line - line < MOST_LINES_EACH_WAY &&
           !ends_statement(file, found.last_line))
        found.last_line++;
    found.text = text_of(file, found.first_line, found.last_line);
    found.kind = kind_of(found.text);
    return found;
}

void statement_clear(Statement *statement) {
    g_clear_pointer(&statement->text, g_free);
}

bool statement_feeds(const Statement *setter, const Statement *user) {
    g_auto(GStrv) parts = g_regex_split_simple("(\\w+)\\s*=(?!=)", setter->text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 2)
        return false;
    g_autofree char *word = g_strconcat("\\b", parts[1], "\\b", NULL);
    return matches(word, user->text);
}
