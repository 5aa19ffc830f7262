#include "views/term/keys.h"

typedef struct {
    char *name, *label, *command;
} Binding;

struct ViewKeys {
    GArray *bindings;
};

static void clear_binding(void *element) {
    Binding *binding = element;
    g_free(binding->name);
    g_free(binding->label);
    g_free(binding->command);
}

ViewKeys *view_keys_new(void) {
    ViewKeys *keys = g_new(ViewKeys, 1);
    keys->bindings = g_array_new(FALSE, FALSE, sizeof(Binding));
    g_array_set_clear_func(keys->bindings, clear_binding);
    return keys;
}

void view_keys_free(ViewKeys *keys) {
    g_array_unref(keys->bindings);
    g_free(keys);
}

static const Binding *binding_at(const ViewKeys *keys, guint index) {
    return &g_array_index(keys->bindings, Binding, index);
}

static guint find(const ViewKeys *keys, const char *name) {
    guint i = 0;
    while (i < keys->bindings->len &&
           (name[0] && name[1] ? g_ascii_strcasecmp : strcmp)(binding_at(keys, i)->name, name) != 0)
        i++;
    return i;
}

bool view_keys_bind(ViewKeys *keys, const char *name, const char *command, GError **error) {
    if (!g_utf8_validate(name, -1, NULL) ||
        !g_regex_match_simple("^([^0-9]|<(Enter|Tab|Space|Esc|Backspace|Delete|Insert|Up|Down|Left|"
                              "Right|Home|End|PgUp|PgDn|F[1-9]|F1[0-2]|C-[abd-gklnoprt-y])>)$",
                              name, G_REGEX_CASELESS, 0))
        return error_fail(error,
                          "no key '%s': give one character that is no digit, or a name such as "
                          "<Enter>, <PgDn>, <F5> or <C-o>",
                          name);
    guint index = find(keys, name);
    if (index < keys->bindings->len)
        g_array_remove_index(keys->bindings, index);
    if (command) {
        bool bracketed = name[0] == '<' && name[1];
        Binding binding = {g_strdup(name),
                           g_strndup(name + bracketed, strlen(name) - (2 * bracketed)),
                           g_strdup(command)};
        g_array_append_val(keys->bindings, binding);
    }
    return true;
}

const char *view_keys_command(const ViewKeys *keys, const char *name) {
    guint index = find(keys, name);
    return index < keys->bindings->len ? binding_at(keys, index)->command : NULL;
}

const char *view_keys_first(const ViewKeys *keys, const char *command) {
    for (guint i = 0; i < keys->bindings->len; i++)
        if (g_str_equal(binding_at(keys, i)->command, command))
            return binding_at(keys, i)->label;
    return NULL;
}

char *view_keys_of(const ViewKeys *keys, const char *command) {
    GString *labels = g_string_new("");
    for (guint i = 0; i < keys->bindings->len; i++)
        if (g_str_equal(binding_at(keys, i)->command, command))
            g_string_append_printf(labels, "%s%s", labels->len ? " " : "",
                                   binding_at(keys, i)->label);
    return g_string_free(labels, FALSE);
}

void view_keys_report_with_arguments(const ViewKeys *keys, HistoryReport *report) {
    for (guint i = 0; i < keys->bindings->len; i++)
        if (strchr(binding_at(keys, i)->command, ' '))
            history_report_add(report, HISTORY_NONE, 0, "  %-10s %s", binding_at(keys, i)->label,
                               binding_at(keys, i)->command);
}
