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

GStrv view_split_words(const char *text) {
    g_autoptr(GRegex) pattern =
        g_regex_new("(\"([^\"\\\\]|\\\\.)*+\"|'[^']*')(?![^ \t])|[^ \t]+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *typed = g_match_info_fetch(match, 0);
        g_autofree char *word = view_file_name(typed);
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

char *view_file_name(const char *text) {
    char *name = strchr("'\"", *text) ? g_shell_unquote(text, NULL) : NULL;
    if (name)
        return name;
    return g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL)
                                        : g_strdup(text);
}
