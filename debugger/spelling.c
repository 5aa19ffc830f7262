#include "debugger/spelling.h"

/* Levenshtein's, whatever the case. */
static size_t distance(const char *word, const char *known) {
    size_t length = strlen(known);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *word; word++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (g_ascii_tolower(*word) != g_ascii_tolower(known[i - 1]));
            size_t shifted = MIN(row[i], row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = MIN(replaced, shifted);
        }
    }
    return row[length];
}

const char *spelling_nearest(const char *word, const GPtrArray *known) {
    const char *nearest = NULL;
    size_t least = G_MAXSIZE;
    for (guint i = 0; i < known->len; i++) {
        size_t edits = distance(word, known->pdata[i]);
        if (edits < least && edits <= (strlen(known->pdata[i]) + 1) / 2) {
            nearest = known->pdata[i];
            least = edits;
        }
    }
    return nearest;
}

char *spelling_advice(const char *word, const GPtrArray *known) {
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < known->len; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)known->pdata[i]);
    const char *nearest = spelling_nearest(word, known);
    return nearest ? g_strdup_printf("did you mean '%s'? Give one of %s", nearest, list->str)
                   : g_strdup_printf("give one of %s", list->str);
}
