/* The text of a file that locations point into. A recording holds the MLIR that the compiler
 * parsed. Any other file, such as Fortran or Python, is read from disk unless the user has kept it.
 */
#ifndef HISTORY_STORE_SOURCE_FILES_H
#define HISTORY_STORE_SOURCE_FILES_H

#include "history/store/history.h"

typedef enum {
    HISTORY_SOURCE_MISSING, /* or it is no regular text file of at most 16 MiB */
    HISTORY_SOURCE_INPUT,
    HISTORY_SOURCE_KEPT,
    HISTORY_SOURCE_ON_DISK,
    HISTORY_SOURCE_NEWER, /* on disk, and written after the recording was */
} HistorySourceOrigin;

typedef struct {
    HistorySourceOrigin origin;
    GBytes *text;  /* NULL if it is missing */
    GArray *lines; /* IrSlice: with no line end or byte order mark. The first is line 1 */
} HistorySourceFile;

/* Never NULL. It is the history's. A relative name counts from where the compiler ran. */
const HistorySourceFile *history_source_file(History *history, const char *name);

/* Stores a file that was read from disk in the recording. It leaves any other as it is. */
bool history_keep_source_file(History *history, const char *name, GError **error);

/* The word of the JSON contract. */
const char *history_source_origin_word(HistorySourceOrigin origin);

#endif
