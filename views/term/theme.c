#include "views/term/theme.h"

#include "ir/error.h"
#include "views/term/words.h"

enum { MAX_COLOUR = 255 };

static const char *const ROLES[] = {
    "plain",    "op",       "value",    "block",    "type",     "attribute", "symbol", "dim",
    "inserted", "erased",   "moved",    "marked",   "error",    "warning",   "note",   "heading",
    "dialect1", "dialect2", "dialect3", "dialect4", "dialect5", "dialect6",  "bar",    "changed",
    "lit",      "match",    "cursor",   "selected", NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(ROLES) == VIEW_ROLE_COUNT + 1);

static const char *const COLOURS[] = {"default", "black",   "red",  "green", "yellow",
                                      "blue",    "magenta", "cyan", "white", NULL};
static const char *const ATTRIBUTES[] = {"bold", "faint", "italic", "underline", "reverse", NULL};

static int index_of(const char *const *words, const char *word) {
    for (int i = 0; words[i]; i++)
        if (g_str_equal(words[i], word))
            return i;
    return -1;
}

static int parse_colour(const char *word) {
    gint64 number;
    return g_ascii_string_to_signed(word, 10, 0, MAX_COLOUR, &number, NULL)
               ? (int)number + 1
               : index_of(COLOURS, word);
}

bool view_theme_set(ViewTheme *theme, const char *text, GError **error) {
    g_autofree char *name = view_take_word(&text);
    int role = index_of(ROLES, name);
    if (role < 0) {
        g_autofree char *all = g_strjoinv(", ", (char **)ROLES);
        return error_fail(error, "no role '%s'; there are: %s", name, all);
    }
    ViewLook look = {0};
    while (*text) {
        bool background = view_take_flag(&text, "on");
        g_autofree char *word = view_take_word(&text);
        int attribute = background ? -1 : index_of(ATTRIBUTES, word);
        if (attribute >= 0)
            look.attributes |= 1U << attribute;
        else if ((*(background ? &look.background : &look.foreground) = parse_colour(word)) < 0)
            return error_fail(error, "'%s' is no colour%s", word,
                              background ? "" : " or attribute");
    }
    theme->looks[role] = look;
    return true;
}

static void add_words(const char *const *list, GPtrArray *words) {
    for (; *list; list++)
        g_ptr_array_add(words, g_strdup(*list));
}

void view_theme_words(bool roles, GPtrArray *words) {
    add_words(roles ? ROLES : COLOURS, words);
    if (!roles)
        add_words(ATTRIBUTES, words);
}
