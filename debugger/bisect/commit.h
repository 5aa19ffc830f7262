/* Makes a step from inside a conversion a program that can be run. */
#ifndef DEBUGGER_BISECT_COMMIT_H
#define DEBUGGER_BISECT_COMMIT_H

#include "history/store/steps.h"
#include "ir/builder/builder.h"

/* A copy of the step's IR without the ops that are marked. Each use has the value that replaces
 * its own, through a cast where the types differ. It need not verify: a func.return may stand in an
 * llvm.func. */
IrBuilder *commit_pending(History *history, const HistoryStep *step, const Ir *ir,
                          const IrOp *root);

#endif
