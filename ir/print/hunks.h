/* A difference as text: the rows that changed, with a few around them. */
#ifndef IR_PRINT_HUNKS_H
#define IR_PRINT_HUNKS_H

#include "ir/print/diff.h"

/* Appends the hunks of `root`, an op of diff->after. Rows start with "-", "+", ">" for an op that
 * moved, or a space; each hunk starts with "@@" and the symbol that it lies in. */
void ir_hunks(const IrDiff *diff, const IrStyle *style, const IrOp *root, unsigned context,
              GString *out);

#endif
