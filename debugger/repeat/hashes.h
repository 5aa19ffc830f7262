/* Hashes of the IR by which two recordings are compared. Names of values and locations do not
 * count. A part is a function or the like, or the top op, each without the parts inside it. Its key
 * comes from its symbol and those around it. */
#ifndef DEBUGGER_REPEAT_HASHES_H
#define DEBUGGER_REPEAT_HASHES_H

#include "history/ask/canon.h"

typedef struct {
    History *history;
    HistoryCursor *cursor;
    HistoryCanon *canon;
} Hasher;

Hasher hasher_new(History *history, Progress progress);
void hasher_clear(Hasher *hasher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hasher, hasher_clear)

/* A table of hashes by key, for the part at or around `op` after `step` and those inside it. It is
 * empty if there is no such op. The caller unrefs it. */
GHashTable *hashes_of_parts(const Hasher *hasher, int64_t step, uint32_t op);

/* One hash of them all. */
uint64_t hash_of_all(const Hasher *hasher, int64_t step, uint32_t op);

#endif
