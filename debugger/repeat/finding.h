/* Words the difference between a recording and its rerun. */
#ifndef DEBUGGER_REPEAT_FINDING_H
#define DEBUGGER_REPEAT_FINDING_H

#include "debugger/repeat/endings.h"
#include "history/store/findings.h"

/* A finding of the first side. The second is the rerun of that number, from 1. The verdict is
 * neither ENDINGS_ALIKE nor ENDINGS_UNPAIRED. */
HistoryFinding *repeat_finding(const Hasher hashers[2], const EndingsDifference *difference,
                               unsigned rerun);

#endif
