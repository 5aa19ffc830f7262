/* How each role looks. */
#ifndef VIEWS_TERM_THEME_H
#define VIEWS_TERM_THEME_H

#include "views/term/line.h"

typedef enum {
    VIEW_BOLD = 1,
    VIEW_FAINT = 2,
    VIEW_ITALIC = 4,
    VIEW_UNDERLINE = 8,
    VIEW_REVERSE = 16,
} ViewAttribute;

typedef struct {
    int foreground, background; /* a terminal's colour + 1; 0 for its default */
    unsigned attributes;        /* ViewAttribute */
} ViewLook;

typedef struct ViewTheme {
    ViewLook looks[VIEW_ROLE_COUNT];
} ViewTheme;

/* Reads "ROLE [COLOUR] [on COLOUR] [ATTRIBUTE...]". */
bool view_theme_set(ViewTheme *theme, const char *text, GError **error);

/* Appends copies of the words for roles, or else of those for colours and attributes. */
void view_theme_words(bool roles, GPtrArray *words);

#endif
