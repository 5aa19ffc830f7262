#include "app/lit/features.h"

enum { MAX_DEPTH = 100 };

typedef struct {
    const char *at;
    char *const *settings;
    char *unknown;
    unsigned depth;
    bool failed;
} Parser;

static bool take(Parser *parser, const char *token) {
    parser->at += strspn(parser->at, " \t");
    bool found = strncmp(parser->at, token, strlen(token)) == 0;
    parser->at += found ? strlen(token) : 0;
    return found;
}

/* A name may hold {{regular expressions}}. NULL if there is none, or one is malformed. */
static GRegex *take_name(Parser *parser) {
    g_autoptr(GString) pattern = g_string_new("^");
    const char *start = parser->at;
    for (;;) {
        const char *at = parser->at;
        size_t size = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-+=._");
        const char *end = strncmp(at, "{{", 2) == 0 ? strstr(at, "}}") : NULL;
        if (!size && !end)
            break;
        g_string_append_printf(pattern, end ? "(?:%.*s)" : "\\Q%.*s\\E",
                               (int)(end ? (size_t)(end - at) - 2 : size), end ? at + 2 : at);
        parser->at = end ? end + 2 : at + size;
    }
    g_string_append_c(pattern, '$');
    return parser->at > start ? g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL) : NULL;
}

static bool parse_feature(Parser *parser) {
    const char *start = parser->at;
    g_autoptr(GRegex) name = take_name(parser);
    if (!name) {
        parser->failed = true;
        return false;
    }
    bool is_known = strncmp(start, "system-", strlen("system-")) == 0;
    for (char *const *setting = parser->settings; setting && *setting; setting++) {
        const char *value = strrchr(*setting, '=');
        g_autofree char *feature = value ? g_strndup(*setting, (gsize)(value - *setting)) : NULL;
        if (!feature || !g_regex_match(name, feature, 0, NULL))
            continue;
        if (g_str_equal(value, "=true"))
            return true;
        is_known |= g_str_equal(value, "=false");
    }
    if (g_regex_match(name, "true", 0, NULL) || g_regex_match(name, "system-linux", 0, NULL))
        return true;
    if (!is_known && !parser->unknown && !g_regex_match(name, "false", 0, NULL))
        parser->unknown = g_strndup(start, (gsize)(parser->at - start));
    return false;
}

static bool parse_or(Parser *parser);

static bool parse_not(Parser *parser) {
    bool negated = false;
    while (take(parser, "!"))
        negated = !negated;
    if (!take(parser, "("))
        return parse_feature(parser) != negated;
    bool holds = ++parser->depth <= MAX_DEPTH && parse_or(parser);
    parser->failed |= parser->depth-- > MAX_DEPTH || !take(parser, ")");
    return holds != negated;
}

static bool parse_and(Parser *parser) {
    bool holds = parse_not(parser);
    while (take(parser, "&&"))
        holds &= parse_not(parser);
    return holds;
}

static bool parse_or(Parser *parser) {
    bool holds = parse_and(parser);
    while (take(parser, "||"))
        holds |= parse_and(parser);
    return holds;
}

bool features_test(const char *expression, char *const *settings, FeatureTest *test) {
    Parser parser = {.at = expression, .settings = settings};
    test->holds = parse_or(&parser);
    test->unknown = parser.unknown;
    return !parser.failed && !parser.at[strspn(parser.at, " \t")];
}
