/* The difference between two mirrors of one recording. Nodes keep their numbers, so it is exact,
 * and a place's rows cost only what lies around that place. */
#ifndef IR_PRINT_DIFF_H
#define IR_PRINT_DIFF_H

#include "ir/print/place.h"
#include "ir/print/rows.h"
#include "ir/print/tally.h"

typedef struct {
    const Ir *before, *after;
    size_t max_erased_rows; /* in one run, after which a row says that there are more; 0: all */
} IrDiff;

typedef struct {
    size_t inserted, changed, moved, erased; /* ops; those inside an erased op count too */
    uint32_t focus; /* an op or a block of `after` at the first change, or 0 */
} IrDiffSummary;

/* Appends the rows of a place in `after`, with its old text and what was erased next to it.
 * IR_FORMER and IR_ERASED rows describe nodes of `before`. */
void ir_diff_place(const IrDiff *diff, const IrStyle *style, IrPlace place, IrRows *rows);

/* Counts the changes among `nodes` (uint32_t, the nodes that the edits in between name, each once).
 * If style->revealed exists, changed ops that custom syntax would hide are added to it. */
IrDiffSummary ir_diff_summarize(const IrDiff *diff, const IrStyle *style, const GArray *nodes);

/* Adds the ops that the summary counts: the erased ones, of `before`, and the others. */
void ir_diff_tally(const IrDiff *diff, const GArray *nodes, IrTally *erased, IrTally *others);

/* Whether an op of `after` is where it was. */
bool ir_diff_has_stayed(const IrDiff *diff, const IrOp *op);

#endif
