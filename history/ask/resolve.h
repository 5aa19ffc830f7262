/* Finds the op that a user names in words. */
#ifndef HISTORY_ASK_RESOLVE_H
#define HISTORY_ASK_RESOLVE_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

typedef struct {
    uint32_t op;
    uint32_t argument; /* the block argument of `op` that was named, or 0 */
    int64_t step;      /* one at which the op is in the IR */
} HistoryTarget;

/* `text` is %name, @symbol, an op's name, FILE:LINE[:COLUMN], :LINE[:COLUMN] or an op's number, and
 * may follow "@symbol/" to look only inside that symbol. Ops of the IR after `step` come first; if
 * none matches, those of any other step do. It returns all that match (HistoryTarget), and moves
 * `cursor`. */
GArray *history_resolve(History *history, HistoryCursor *cursor, const char *text, int64_t step);

/* Reads [FILE]:LINE[:COLUMN]. Returns FILE, which place->file borrows and the caller frees; NULL if
 * `text` has another form. */
char *history_parse_place(const char *text, HistoryLocation *place);

/* Whether `location` is at such a place. */
bool history_is_at(IrTerms *terms, IrLocation location, HistoryLocation place);

/* A path names a file if either is the other's last components. "" names any. */
bool history_is_same_file(const char *one, const char *other);

#endif
