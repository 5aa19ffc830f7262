#include "ir/print/aliases.h"

#include <stdbool.h>

enum { TAG_LETTERS = 4 };

/* A "<" that is still open, and the name before it. */
typedef struct {
    size_t name, bracket;
} Opening;

static size_t name_start(const GString *text, size_t start) {
    size_t at = text->len;
    while (at > start && (g_ascii_isalnum(text->str[at - 1]) || strchr("._$", text->str[at - 1])))
        at--;
    return at > start && strchr("!#", text->str[at - 1]) ? at - 1 : text->len;
}

static void replace_by_tag(GString *text, size_t bracket) {
    static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyz";
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str + bracket, -1);
    digest[sizeof(guint64)] = '\0';
    guint64 number = g_ascii_strtoull(digest, NULL, 16);
    g_string_append_c(g_string_truncate(text, bracket), '~');
    for (int i = 0; i < TAG_LETTERS; i++, number /= strlen(letters))
        g_string_append_c(text, letters[number % strlen(letters)]);
}

void ir_aliases_apply(GString *text, size_t start, size_t limit) {
    if (text->len - start <= limit)
        return;
    g_autofree char *whole = g_strdup(text->str + start);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Opening));
    g_string_truncate(text, start);
    bool in_string = false;
    for (const char *at = whole; *at; at++) {
        in_string ^= *at == '"';
        if (*at == '<' && !in_string && at[1] != '=')
            g_array_append_vals(open, &(Opening){name_start(text, start), text->len}, 1);
        g_string_append_c(text, *at);
        if (*at != '>' || in_string || open->len == 0 || at[-1] == '-' || at[1] == '=')
            continue;
        Opening last = g_array_index(open, Opening, open->len - 1);
        g_array_set_size(open, open->len - 1);
        if (last.name < last.bracket && text->len - last.name > limit &&
            text->len - last.bracket > TAG_LETTERS + 1)
            replace_by_tag(text, last.bracket);
    }
}
