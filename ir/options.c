#include "ir/options.h"

GStrv options_parse(GOptionContext *context, char *const *words, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "irstep");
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
