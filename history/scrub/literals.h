/* Takes the data out of text that is MLIR, or that quotes it in whole or in part. What parsed
 * before still parses. */
#ifndef HISTORY_SCRUB_LITERALS_H
#define HISTORY_SCRUB_LITERALS_H

#include "history/scrub/paths.h"

/* The most that stays. No list of floats does. */
enum {
    SCRUB_MOST_INTEGERS = 16,        /* in a constant or an array; also bytes in a binary string */
    SCRUB_MOST_LISTED_INTEGERS = 64, /* in a bare list, such as the mask of a shuffle */
    SCRUB_MOST_STRING_BYTES = 1024,
};

typedef struct {
    ScrubPaths *paths;
    GHashTable *symbols; /* names that stay however long they are, since other ops refer to them */
} ScrubLiterals;

/* Appends `text` without its constants, long strings and paths. IR gets numbers in their place, and
 * prose gets "...", since a reader would believe the numbers. */
void scrub_literals_append(const ScrubLiterals *literals, IrSlice text, bool is_prose,
                           GString *out);

#endif
