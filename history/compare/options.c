#include "history/compare/options.h"

#include <stdbool.h>
#include <string.h>

static void clear_option(void *element) {
    CompareOption *option = element;
    g_free(option->name);
    g_free(option->values[0]);
    g_free(option->values[1]);
}

/* Up to a space or a closing brace that lies outside quotes and brackets. */
static size_t word_length(const char *word) {
    int depth = 0;
    char quote = 0;
    size_t length = 0;
    for (char at; (at = word[length]) && (quote || depth || !strchr(" }", at)); length++) {
        if (quote)
            quote = at == quote ? '\0' : quote;
        else if (strchr("\"'", at))
            quote = at;
        else
            depth += (strchr("{([", at) != NULL) - (depth && strchr("})]", at));
    }
    return length;
}

static void read_options(const char *text, int side, GArray *options) {
    text += strcspn(text, "{");
    while (*text && *text != '}') {
        g_autofree char *word = g_strndup(text + 1, word_length(text + 1));
        text += 1 + strlen(word);
        char *equals = strchr(word, '=');
        if (!equals)
            continue;
        *equals = '\0';
        guint at = 0;
        while (at < options->len &&
               !g_str_equal(g_array_index(options, CompareOption, at).name, word))
            at++;
        if (at == options->len)
            g_array_append_vals(options, &(CompareOption){.name = g_strdup(word)}, 1);
        g_free(g_array_index(options, CompareOption, at).values[side]);
        g_array_index(options, CompareOption, at).values[side] = g_strdup(equals + 1);
    }
}

static bool is_plain_value(const char *value) {
    return !value[strspn(value, "-0123456789{}")] || g_str_equal(value, "true") ||
           g_str_equal(value, "false");
}

GArray *compare_options(const char *first, const char *second) {
    GArray *options = g_array_new(FALSE, FALSE, sizeof(CompareOption));
    g_array_set_clear_func(options, clear_option);
    read_options(first, 0, options);
    read_options(second, 1, options);
    for (guint i = options->len; i-- > 0;) {
        char *const *values = g_array_index(options, CompareOption, i).values;
        if (values[0] && values[1] ? g_str_equal(values[0], values[1])
                                   : is_plain_value(values[values[0] == NULL]))
            g_array_remove_index(options, i);
    }
    return options;
}
