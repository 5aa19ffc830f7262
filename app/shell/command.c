#include "app/shell/command.h"

GOptionContext *command_context(const Command *command) {
    GOptionContext *context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->summary);
    return context;
}

GStrv command_parse_with(const Command *command, GOptionContext *context, char **words,
                         GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, command->name);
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

GStrv command_parse(const Command *command, const GOptionEntry *entries, char **words, guint least,
                    guint most, GError **error) {
    g_autoptr(GOptionContext) context = command_context(command);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) operands = command_parse_with(command, context, words, error);
    if (!operands)
        return NULL;
    guint count = g_strv_length(operands);
    if (count >= least && count <= most)
        return g_steal_pointer(&operands);
    error_set(error, ERROR_USAGE, "too %s arguments", count < least ? "few" : "many");
    return NULL;
}
