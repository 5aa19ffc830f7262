#include "views/match.h"

#include "views/session.h"

const char *view_match_word(ViewMatchKind kind) {
    static const char *const words[] = {"pattern", "op", "pass", "symbol", "line", "kind"};
    return words[kind];
}

char *view_short_name(const char *name) {
    GString *shorter = g_string_new(name);
    g_string_replace(shorter, "(anonymous namespace)::", "", 0);
    g_string_replace(shorter, "{anonymous}::", "", 0);
    for (const char *colons = shorter->str; (colons = strstr(colons, "::"));) {
        const char *start = colons;
        while (start > shorter->str && (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
            start--;
        bool is_class = g_ascii_isupper(*start) && g_ascii_islower(colons[2]);
        if (!is_class)
            g_string_erase(shorter, start - shorter->str, colons + 2 - start);
        colons = is_class ? colons + 2 : start;
    }
    return g_string_free(shorter, FALSE);
}

GStrv view_pattern_globs(const char *glob) {
    g_autofree char *lines = g_strdup_printf("%s\n*::%s\n%s<*\n*::%s<*", glob, glob, glob, glob);
    return g_strsplit(lines, "\n", -1);
}

static bool parse_line(ViewMatch *match, const char *argument) {
    const char *colon = strrchr(argument, ':');
    guint64 line;
    if (!g_ascii_string_to_unsigned(colon ? colon + 1 : argument, 10, 1, UINT32_MAX, &line, NULL))
        return false;
    g_autofree char *file =
        colon > argument ? g_strndup(argument, (size_t)(colon - argument)) : g_strdup("*");
    g_autofree char *lines = g_strdup_printf("%s\n*/%s", file, file);
    match->globs = g_strsplit(lines, "\n", -1);
    match->line = (uint32_t)line;
    return true;
}

static bool is_kind_word(const char *word) {
    for (WireStepKind kind = 0; history_step_kind(kind); kind++)
        if (g_str_equal(word, history_kind_word(kind)))
            return true;
    return false;
}

/* Moves `text` past the kind's word, if it has one. */
static ViewMatchKind take_kind(const char **text) {
    size_t length = strcspn(*text, " \t");
    g_autofree char *word = g_strndup(*text, length);
    for (ViewMatchKind kind = 0; kind < VIEW_BY_COUNT; kind++) {
        if (g_str_equal(word, view_match_word(kind)) ||
            (kind == VIEW_BY_SYMBOL && g_str_equal(word, "function"))) {
            *text += length + strspn(*text + length, " \t");
            return kind;
        }
    }
    if (*word == '@')
        return VIEW_BY_SYMBOL;
    if (g_regex_match_simple("(^|:)[0-9]+$", *text, G_REGEX_RAW, 0))
        return VIEW_BY_LINE;
    return strchr(word, '.') ? VIEW_BY_OP : VIEW_BY_PATTERN;
}

ViewMatch *view_match_parse(const char *text, GError **error) {
    ViewMatch match = {.kind = take_kind(&text)};
    const char *word = view_match_word(match.kind);
    if (!*text) {
        error_fail(error, "say which %s", word);
    } else if (match.kind == VIEW_BY_LINE) {
        if (!parse_line(&match, text))
            error_fail(error, "'%s' is no line: give LINE or FILE:LINE", text);
    } else if (match.kind == VIEW_BY_KIND && !is_kind_word(text)) {
        error_fail(error, "no kind '%s': give load, pattern, fold, dce, driver or pass", text);
    } else if (match.kind == VIEW_BY_PATTERN) {
        match.globs = view_pattern_globs(text);
    } else {
        match.globs = g_strsplit(text + strspn(text, "@-"), "\n", -1);
    }
    if (!match.globs)
        return NULL;
    match.text = g_strdup_printf("%s %s", word, text);
    return g_memdup2(&match, sizeof match);
}

void view_match_free(void *match) {
    ViewMatch *own = match;
    if (!own)
        return;
    g_free(own->text);
    g_strfreev(own->globs);
    g_free(own);
}

static bool matches(const ViewMatch *match, const char *name) {
    for (char **glob = match->globs; *name && *glob; glob++)
        if (g_pattern_match_simple(*glob, name))
            return true;
    return false;
}

static bool matches_pattern(const ViewMatch *match, const HistoryRule *rule) {
    if (rule->kind != WIRE_STEP_PATTERN)
        return false;
    g_autofree char *title = history_rule_title(rule);
    return matches(match, title) || matches(match, rule->cxx_symbol);
}

bool view_pattern_is_known(History *history, const char *glob) {
    g_auto(GStrv) globs = view_pattern_globs(glob);
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++)
        if (matches_pattern(&(ViewMatch){.globs = globs}, &rule))
            return true;
    return false;
}

static bool matches_pass(const ViewMatch *match, History *history, const HistoryStep *step,
                         bool entry) {
    HistoryFrame frame = step->frame;
    do
        if (frame.kind == WIRE_FRAME_PASS && (!entry || frame.first_step == step->number) &&
            matches(match, frame.name))
            return true;
    while (frame.parent && history_frame(history, frame.parent, &frame));
    return false;
}

bool view_match_step(const ViewMatch *match, History *history, const HistoryStep *step,
                     bool entry) {
    switch (match->kind) {
    case VIEW_BY_PATTERN:
        return matches_pattern(match, &step->rule);
    case VIEW_BY_OP:
        return matches(match, step->rule.op_name);
    case VIEW_BY_PASS:
        return matches_pass(match, history, step, entry);
    case VIEW_BY_SYMBOL:
        return matches(match, step->symbol);
    case VIEW_BY_LINE:
        return step->location.line == match->line && matches(match, step->location.file);
    default:
        return matches(match, history_kind_word(step->rule.kind));
    }
}
