#include "views/term/words.h"

#include <string.h>

char *view_take_word(const char **text) {
    size_t length = strcspn(*text, " \t");
    char *word = g_strndup(*text, length);
    *text += length + strspn(*text + length, " \t");
    return word;
}

bool view_take_flag(const char **text, const char *flag) {
    const char *rest = *text;
    g_autofree char *word = view_take_word(&rest);
    if (!g_str_equal(word, flag))
        return false;
    *text = rest;
    return true;
}

char *view_file_name(const char *text) {
    char *name = strchr("'\"", *text) ? g_shell_unquote(text, NULL) : NULL;
    if (name)
        return name;
    return g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL)
                                        : g_strdup(text);
}
