#include "views/commands/command.h"

#include "ir/options.h"

const ViewCommand *view_command_find(const GPtrArray *commands, const char *word, GError **error) {
    const ViewCommand *found = NULL;
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < commands->len; i++) {
        const ViewCommand *command = commands->pdata[i];
        if (g_str_equal(word, command->name) || g_strcmp0(word, command->alias) == 0)
            return command;
        if (g_str_has_prefix(command->name, word)) {
            found = names->len ? NULL : command;
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", command->name);
        }
    }
    if (!found && names->len)
        error_fail(error, "'%s' could be: %s", word, names->str);
    else if (!found)
        error_fail(error, "no command '%s'; 'help' lists them", word);
    return found;
}

bool view_fail_usage(const ViewCall *call, GError **error) {
    return error_fail(error, "usage: %s%s%s", call->command->name, *call->command->usage ? " " : "",
                      call->command->usage);
}

char *view_parse_options(const ViewCall *call, const GOptionEntry *entries, GError **error) {
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) words = view_split_words(call->rest);
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) others = options_parse(context, words, &cause);
    if (others)
        return g_strjoinv(" ", others);
    view_fail_usage(call, error);
    g_prefix_error(error, "%s\n", cause->message);
    return NULL;
}
