/* Spells ops and edits so that those of two recordings can be compared byte for byte. Nodes are
 * numbered as they are met and terms are hashed, and neither names nor locations count. */
#ifndef HISTORY_ASK_CANON_H
#define HISTORY_ASK_CANON_H

#include "history/store/cursor.h"

typedef struct HistoryCanon HistoryCanon;

/* With `by_syntax`, an op's text counts too: an imported recording has nothing else. */
HistoryCanon *history_canon_new(IrTerms *terms, bool by_syntax);
void history_canon_free(HistoryCanon *canon);

/* Forgets the numbers that nodes were given. */
void history_canon_restart(HistoryCanon *canon);

/* Hashes that are equal in two recordings for equal terms, and for equal forms. */
uint64_t history_canon_term(HistoryCanon *canon, uint32_t term);
uint64_t history_canon_form(HistoryCanon *canon, const IrForm *form);

/* Each lasts until the next call. An op's spelling covers its blocks, but not the ops in them. */
const GString *history_canon_op(HistoryCanon *canon, const IrOp *op);
const GString *history_canon_step(HistoryCanon *canon, HistoryCursor *cursor, int64_t step);

#endif
