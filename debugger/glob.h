/* Globs. They are those of fnmatch(3), here as in the probe, so `break` and `disable` agree. */
#ifndef DEBUGGER_GLOB_H
#define DEBUGGER_GLOB_H

#include "history/store/steps.h"

/* Adds `glob` to a list. A C++ name may hold brackets or backslashes, so if `glob` has any, this
 * also adds the spelling in which they stand for themselves. */
void glob_add(GStrvBuilder *globs, const char *glob);

/* The same for a pattern's name, with and without namespaces and template arguments. */
void glob_add_pattern(GStrvBuilder *globs, const char *glob);

/* An empty name matches none. */
bool glob_matches_any(char *const *globs, const char *name);

/* Whether it names this pattern, in any of those spellings. */
bool glob_matches_pattern(const char *glob, const HistoryRule *rule);

#endif
