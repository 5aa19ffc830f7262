#include "app/shell/command.h"

#include "ir/options.h"

GOptionContext *command_context(const Command *command) {
    GOptionContext *context = g_option_context_new(command->usage);
    g_option_context_set_summary(context, command->summary);
    return context;
}

GStrv command_parse(const Command *command, const GOptionEntry *entries, char **words, guint least,
                    guint most, GError **error) {
    g_autoptr(GOptionContext) context = command_context(command);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) operands = options_parse(context, words, error);
    if (!operands)
        return NULL;
    guint count = g_strv_length(operands);
    if (count >= least && count <= most)
        return g_steal_pointer(&operands);
    error_set(error, ERROR_USAGE, "too %s arguments", count < least ? "few" : "many");
    return NULL;
}
