#include "debugger/glob.h"

#include <fnmatch.h>

void glob_add(GStrvBuilder *globs, const char *glob) {
    g_autoptr(GString) literal = g_string_new(glob);
    g_string_replace(literal, "\\", "\\\\", 0);
    g_string_replace(literal, "[", "\\[", 0);
    g_strv_builder_add(globs, glob);
    if (!g_str_equal(literal->str, glob))
        g_strv_builder_add(globs, literal->str);
}

void glob_add_pattern(GStrvBuilder *globs, const char *glob) {
    static const char *const affixes[][2] = {{"", ""}, {"*::", ""}, {"", "<*"}, {"*::", "<*"}};
    for (size_t i = 0; i < G_N_ELEMENTS(affixes); i++) {
        g_autofree char *spelling = g_strconcat(affixes[i][0], glob, affixes[i][1], NULL);
        glob_add(globs, spelling);
    }
}

bool glob_matches_any(char *const *globs, const char *name) {
    for (; *name && *globs; globs++)
        if (fnmatch(*globs, name, 0) == 0)
            return true;
    return false;
}

bool glob_matches_pattern(const char *glob, const HistoryRule *rule) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    glob_add_pattern(builder, glob);
    g_auto(GStrv) globs = g_strv_builder_end(builder);
    g_autofree char *title = history_rule_title(rule);
    return rule->kind == WIRE_STEP_PATTERN &&
           (glob_matches_any(globs, title) || glob_matches_any(globs, rule->cxx_symbol));
}
