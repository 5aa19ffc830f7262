/* What to tell a user who typed a word that is none of the known ones. */
#ifndef DEBUGGER_SPELLING_H
#define DEBUGGER_SPELLING_H

#include <glib.h>

/* The one of `known` (const char *) that `word` may be a slip for, or NULL. */
const char *spelling_nearest(const char *word, const GPtrArray *known);

/* "give one of a, b, c", and before it "did you mean 'a'?" if one is near to `word`. The caller
 * frees it. */
char *spelling_advice(const char *word, const GPtrArray *known);

#endif
