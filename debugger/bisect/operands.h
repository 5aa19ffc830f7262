/* What the ops that a culprit rewrote were given: which operands are constants, of what sign, and
 * where each index comes from. A pattern often has a second fault, for a bound or a size that the
 * user's IR could not have, and a cut that changes these would bring that one out. */
#ifndef DEBUGGER_BISECT_OPERANDS_H
#define DEBUGGER_BISECT_OPERANDS_H

#include "history/store/findings.h"

/* For each such op, its name and then a word for each operand (GStrv). */
GPtrArray *operands_of_culprit(History *history, const HistoryFinding *finding);

/* Whether each op of `cut` is like one of `whole` that has lost some operands, if `whole` has any
 * of its name. */
bool operands_are_kept(const GPtrArray *whole, const GPtrArray *cut);

#endif
