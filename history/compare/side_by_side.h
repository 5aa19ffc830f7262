/* The IR of two compiles, op beside op. */
#ifndef HISTORY_COMPARE_SIDE_BY_SIDE_H
#define HISTORY_COMPARE_SIDE_BY_SIDE_H

#include "history/compare/pipelines.h"

typedef struct {
    const IrOp *ops[2]; /* one may be NULL */
    bool differs;       /* in a type or an attribute */
} CompareOpPair;

/* Every op that `pass` may have run on, after it, paired by source line and name. The pairs
 * (CompareOpPair) and `irs` last until a cursor of `pipelines` moves. */
GArray *compare_side_by_side(const ComparePipelines *pipelines, const ComparePass *pass,
                             const Ir *irs[2]);

#endif
