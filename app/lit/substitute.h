/* The substitutions of lit and of a lit.cfg. They are made in each word after the line is split,
 * so a path with spaces stays one word. */
#ifndef APP_LIT_SUBSTITUTE_H
#define APP_LIT_SUBSTITUTE_H

#include <glib.h>

/* `word` as it is for the test at `path`. `substitutions` (or NULL) are "NAME=VALUE". A name that
 * has no value stays, and goes to `unknown` unless that is set already. */
char *substitute_word(const char *word, const char *path, char *const *substitutions,
                      char **unknown);

/* The value that `substitutions` give to all of `word`, or NULL. */
const char *substitute_given(const char *word, char *const *substitutions);

#endif
