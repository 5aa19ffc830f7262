/* Regular expressions over a log's bytes. */
#ifndef HISTORY_IMPORT_PATTERN_H
#define HISTORY_IMPORT_PATTERN_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *source;
    GRegex *compiled; /* on first use, and kept for good */
} ImportPattern;

/* `match` may be NULL. */
bool import_pattern_match(ImportPattern *pattern, const char *line, GMatchInfo **match);

/* NULL if the group is empty or took no part. */
char *import_pattern_group(const GMatchInfo *match, const char *name);

#endif
