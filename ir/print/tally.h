/* A set of ops of one mirror, which tells how many of them come before a place in its text. */
#ifndef IR_PRINT_TALLY_H
#define IR_PRINT_TALLY_H

#include "ir/print/place.h"

typedef struct IrTally IrTally;

IrTally *ir_tally_new(void);
void ir_tally_free(IrTally *tally);

void ir_tally_add(IrTally *tally, const IrOp *op);
size_t ir_tally_size(const IrTally *tally);

/* Those whose first row lies above `place`, or with `inclusive` also at it. It passes over the ops
 * that precede the place in its own block and in those around it. */
size_t ir_tally_before(const IrTally *tally, const IrStyle *style, IrPlace place, bool inclusive);

#endif
