#include "history/import/pattern.h"

bool import_pattern_match(ImportPattern *pattern, const char *line, GMatchInfo **match) {
    if (g_once_init_enter(&pattern->compiled))
        g_once_init_leave(&pattern->compiled, g_regex_new(pattern->source, G_REGEX_RAW, 0, NULL));
    return g_regex_match(pattern->compiled, line, 0, match);
}

char *import_pattern_group(const GMatchInfo *match, const char *name) {
    char *text = g_match_info_fetch_named(match, name);
    if (text && !*text)
        g_clear_pointer(&text, g_free);
    return text;
}
