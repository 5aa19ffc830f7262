/* Searches the text of the ops that a step made, changed or erased. */
#ifndef HISTORY_ASK_GREP_H
#define HISTORY_ASK_GREP_H

#include "history/store/cursor.h"

typedef enum { HISTORY_GREP_MADE, HISTORY_GREP_CHANGED, HISTORY_GREP_ERASED } HistoryGrepChange;

typedef struct {
    HistoryGrepChange change;
    uint32_t op;
    char *text; /* after the step, or before it for an erased op */
} HistoryGrepMatch;

/* Every search's expression: Perl-style, and it ignores case unless it has a capital. */
GRegex *history_grep_regex(const char *text, GError **error);

/* At most `most` of those ops (HistoryGrepMatch) whose text matches before or after the step, as
 * it is shown or spelt out. A NULL `regex` matches all. A load makes its ops, and erases none. It
 * moves `cursor`. */
GArray *history_grep(History *history, HistoryCursor *cursor, int64_t step, const GRegex *regex,
                     guint most);

/* Whether it has any. */
bool history_grep_hits(History *history, HistoryCursor *cursor, int64_t step, const GRegex *regex);

const char *history_grep_word(HistoryGrepChange change);

#endif
