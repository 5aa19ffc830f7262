#include "ir/options.h"

GStrv options_parse(GOptionContext *context, char *const *words, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "irstep");
    /* GLib does not take make's "-j4". */
    for (; *words && !g_str_equal(*words, "--"); words++) {
        bool has_count = g_regex_match_simple("^-j\\d+$", *words, G_REGEX_RAW, 0);
        g_strv_builder_add_many(builder, has_count ? "-j" : *words, has_count ? *words + 2 : NULL,
                                NULL);
    }
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &arguments, &cause)) {
        error_set(error, ERROR_USAGE, "%s", cause->message);
        return NULL;
    }
    /* GLib leaves "--" in place when a word with a dash follows it. */
    bool separated = false;
    for (char **word = arguments + 1; *word; word++) {
        if (separated || !g_str_equal(*word, "--"))
            g_strv_builder_add(builder, *word);
        else
            separated = true;
    }
    return g_strv_builder_end(builder);
}
