/* The notes that users attach to steps. They are stored in the recording. */
#ifndef HISTORY_STORE_BOOKMARKS_H
#define HISTORY_STORE_BOOKMARKS_H

#include "history/store/history.h"

typedef struct {
    int64_t step;
    char *text;
} HistoryBookmark;

/* All of them, by step. The array owns them; the caller unrefs it. */
GArray *history_bookmarks(History *history);

/* Adds a note to `step`, or with NULL removes all of that step's. A file that cannot be written is
 * an error, but no history_failure. */
bool history_bookmark(History *history, int64_t step, const char *text, GError **error);

#endif
