/* Takes apart what the user types. */
#ifndef VIEWS_TERM_WORDS_H
#define VIEWS_TERM_WORDS_H

#include <glib.h>
#include <stdbool.h>

/* Splits off the first word. Returns it, which the caller frees, and moves `text` to the next. */
char *view_take_word(const char **text);
/* If `text` starts with that word, moves past it. */
bool view_take_flag(const char **text, const char *flag);

/* All the words, each read as view_file_name does. Only a quote that starts a word holds it
 * together. The caller frees them. */
GStrv view_split_words(const char *text);

/* A name may be quoted as in a shell, and may start with "~/". The caller frees the result. */
char *view_file_name(const char *text);

#endif
