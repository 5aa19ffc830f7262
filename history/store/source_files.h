/* The text of a file that locations point into. A recording holds the MLIR that the compiler
 * parsed. Any other file, such as Fortran or Python, is read from disk unless the user has kept it.
 *
 * Locations may name any file, and a recording may be a stranger's. So a file is read only if two
 * of these hold, once its path is resolved: its suffix is that of source code; it lies in the
 * current folder; irstep wrote this very recording here. */
#ifndef HISTORY_STORE_SOURCE_FILES_H
#define HISTORY_STORE_SOURCE_FILES_H

#include "history/store/history.h"

/* The meta key of a scrubbed copy. No file on disk is read for one. */
#define HISTORY_SCRUBBED_KEY "scrubbed"

typedef enum {
    HISTORY_SOURCE_MISSING, /* or it is no regular text file of at most 16 MiB */
    HISTORY_SOURCE_INPUT,
    HISTORY_SOURCE_KEPT,
    HISTORY_SOURCE_ON_DISK,
    HISTORY_SOURCE_NEWER,    /* on disk, and written after the recording was */
    HISTORY_SOURCE_WITHHELD, /* irstep may not read it, and does not say whether it exists */
} HistorySourceOrigin;

typedef struct {
    HistorySourceOrigin origin;
    GBytes *text;  /* NULL if it is missing or withheld */
    GArray *lines; /* IrSlice: with no line end or byte order mark. The first is line 1 */
} HistorySourceFile;

/* Never NULL. It is the history's. A relative name counts from where the compiler ran. */
const HistorySourceFile *history_source_file(History *history, const char *name);

/* Stores a file that was read from disk in the recording. It leaves any other as it is. */
bool history_keep_source_file(History *history, const char *name, GError **error);

/* For a writer: marks its file in a way that no copy keeps, and that nobody can prepare elsewhere.
 */
void history_mark_own(History *history);

/* The word of the JSON contract. */
const char *history_source_origin_word(HistorySourceOrigin origin);

#endif
