#include "debugger/native/pattern_line.h"

#include "debugger/native/patterns.h"
#include "history/store/evidence.h"
#include "history/store/patterns.h"
#include "history/store/source_files.h"

enum { MAX_FUNCTION_LINES = 2000 };

/* The pattern to blame, or else the only one that declined the op. */
static bool find_rule(History *history, const HistoryFinding *finding, HistoryRule *rule) {
    HistoryStep step;
    if (history_step(history, finding->step, &step)) {
        *rule = step.rule;
        return rule->kind == WIRE_STEP_PATTERN;
    }
    const char *name = history_finding_text(finding, "pattern");
    for (uint32_t id = 1; name && history_rule(history, id, rule); id++) {
        g_autofree char *title = history_rule_title(rule);
        if (rule->kind == WIRE_STEP_PATTERN && g_str_equal(title, name))
            return true;
    }
    return false;
}

/* It skips comments, literals and calls of modifyOpInPlace. Group 2 is a brace, and 3 a setter. */
static GRegex *new_scanner(void) {
    return g_regex_new("//[^\\n]*|/\\*.*?\\*/|\"(?:[^\"\\\\\\n]|\\\\.)*\"|'(?:[^'\\\\\\n]|\\\\.)'|"
                       "(?:\\w+\\s*(?:\\.|->)\\s*)?modifyOpInPlace\\s*(\\((?:[^()]++|(?1))*\\))|"
                       "\\b\\w*(?:[Rr]ewriter|[Bb]uilder)\\s*(?:\\.|->)\\s*\\w+|([{}])|"
                       "((?:\\.|->)\\s*(?:set(?!InsertionPoint)(?:[A-Z]\\w*)?|remove\\w*Attr|"
                       "\\w+Mutable|replace\\w*Uses\\w*|(?:insert|erase)Operands?)\\s*\\()",
                       G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
}

/* 0 unless the function that starts at `first` has just one such line. */
static uint32_t only_setter(const HistorySourceFile *file, uint32_t first) {
    if (file->origin == HISTORY_SOURCE_NEWER)
        return 0;
    g_autoptr(GString) text = g_string_new("");
    for (guint i = first - 1; i < file->lines->len && i < first + MAX_FUNCTION_LINES; i++) {
        IrSlice line = g_array_index(file->lines, IrSlice, i);
        g_string_append_c(g_string_append_len(text, line.data, (gssize)line.size), '\n');
    }
    g_autoptr(GRegex) scanner = new_scanner();
    g_autoptr(GMatchInfo) match = NULL;
    uint32_t found = 0;
    uint32_t line = first;
    int depth = 0;
    int at = 0;
    for (g_regex_match(scanner, text->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start;
        for (g_match_info_fetch_pos(match, 0, &start, NULL); at < start; at++)
            line += text->str[at] == '\n';
        int group = g_match_info_get_match_count(match) - 1;
        if (group == 2 && (depth += text->str[start] == '{' ? 1 : -1) <= 0)
            return found;
        if (group == 3 && found && found != line)
            return 0;
        found = group == 3 ? line : found;
    }
    return 0;
}

static PatternLineKind line_of_rule(History *history, const HistoryRule *rule, bool was_silent,
                                    HistoryCxxLine *line) {
    g_autoptr(GArray) patterns = history_patterns(history);
    g_autoptr(GHashTable) binaries = native_binaries_new();
    guint i = 0;
    while (i < patterns->len &&
           !history_pattern_has_rule(&g_array_index(patterns, HistoryPattern, i), rule))
        i++;
    if (i == patterns->len ||
        !native_pattern_line(binaries, &g_array_index(patterns, HistoryPattern, i), line))
        return PATTERN_LINE_UNKNOWN;
    uint32_t setter =
        was_silent ? only_setter(history_source_file(history, line->file), line->line) : 0;
    line->line = setter ? setter : line->line;
    return setter ? PATTERN_LINE_SETTER : PATTERN_LINE_START;
}

PatternLineKind pattern_line_of(History *history, const HistoryFinding *finding,
                                HistoryCxxLine *line) {
    HistoryRule rule;
    bool was_silent = g_strcmp0(history_finding_text(finding, "misuse"), "silent-change") == 0;
    return find_rule(history, finding, &rule) ? line_of_rule(history, &rule, was_silent, line)
                                              : PATTERN_LINE_UNKNOWN;
}

bool pattern_was_silent(History *history, const HistoryStep *step) {
    g_autoptr(GArray) seen = step->rule.kind == WIRE_STEP_PATTERN
                                 ? history_observations(history, step->number, step->number)
                                 : NULL;
    for (guint i = 0; seen && i < seen->len; i++)
        if (g_array_index(seen, HistoryObservation, i).kind == WIRE_SAW_SILENT_CHANGE)
            return true;
    return false;
}

bool pattern_setter_line(History *history, const HistoryRule *rule, HistoryCxxLine *line) {
    if (line_of_rule(history, rule, true, line) != PATTERN_LINE_SETTER)
        history_cxx_line_clear(line);
    return line->file != NULL;
}
