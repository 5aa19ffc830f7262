/* Copies a recording row by row, for a caller that rewrites its text.
 *
 * Nothing is copied unless copy.c has a rule for it or it is a number. So what a later irstep or a
 * user has added to the file never reaches the copy. */
#ifndef HISTORY_STORE_COPY_H
#define HISTORY_STORE_COPY_H

#include "history/store/history.h"

typedef enum {
    HISTORY_TEXT_FILES,   /* paths, one to a line */
    HISTORY_TEXT_MESSAGE, /* a name, or prose that may quote IR */
    HISTORY_TEXT_FINDING, /* such prose, which may also quote stderr */
    HISTORY_TEXT_FACTS,   /* JSON, whose strings are like that */
    HISTORY_TEXT_COMMAND, /* quoted as for a shell */
} HistoryTextKind;

/* Returns the text to store, which the copy frees, or NULL for none. */
typedef char *(*HistoryTextFilter)(void *context, HistoryTextKind kind, const char *text);

/* The paths that the tables hold, each once. Those in the IR are not among them. */
GPtrArray *history_file_names(History *history);

/* Fills `to`, which is new and inside a transaction, and gives it the format of `from`. It leaves
 * out the sources, stderr and the working directory, and the terms, which the caller writes.
 * `unknown` gets the name of each table, column and meta key that was left out for want of a rule.
 */
void history_copy_rows(History *from, History *to, HistoryTextFilter filter, void *context,
                       GPtrArray *unknown);

#endif
