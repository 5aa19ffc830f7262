#include "app/lit/conditions.h"

#include "app/lit/features.h"

static void heed(LitConditions *conditions, const char *keyword, const char *expression,
                 char *const *settings) {
    FeatureTest test = {.holds = true};
    bool parses = g_str_equal(expression, "*") || features_test(expression, settings, &test);
    g_autofree char *unknown = test.unknown;
    if (conditions->unsupported)
        return;
    if (!parses)
        conditions->unsupported =
            g_strdup_printf("'%s: %.200s' does not parse", keyword, expression);
    else if (g_str_equal(keyword, "XFAIL"))
        conditions->is_expected_to_fail |= test.holds;
    else if (test.holds == g_str_equal(keyword, "REQUIRES"))
        return;
    else if (unknown)
        conditions->unsupported =
            g_strdup_printf("it has '%s: %.200s'; to run it, add --subst '%.200s=true'", keyword,
                            expression, unknown);
    else
        conditions->unsupported = g_strdup_printf("it has '%s: %.200s'", keyword, expression);
}

LitConditions lit_conditions_read(IrSlice text, char *const *settings) {
    LitConditions conditions = {0};
    g_autoptr(GRegex) directive = g_regex_new("(XFAIL|REQUIRES|UNSUPPORTED):((?:[^\\r\\n]*\\\\[ "
                                              "\\t]*\\r?\\n)*[^\\r\\n]*)|END\\.[ \\t]*\\r?\\n",
                                              G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GRegex) line_break = g_regex_new("\\\\\\s*\\n[^:\\n]*:", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(directive, text.data, (gssize)MIN(text.size, G_MAXINT), 0, 0, &match, NULL);
    for (; g_match_info_get_match_count(match) > 1; g_match_info_next(match, NULL)) {
        g_autofree char *keyword = g_match_info_fetch(match, 1);
        g_autofree char *written = g_match_info_fetch(match, 2);
        g_autofree char *joined = g_regex_replace_literal(line_break, written, -1, 0, " ", 0, NULL);
        g_auto(GStrv) expressions = g_strsplit(joined ? joined : written, ",", -1);
        for (char **each = expressions; *each; each++)
            if (*g_strstrip(*each))
                heed(&conditions, keyword, *each, settings);
    }
    return conditions;
}
