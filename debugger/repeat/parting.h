/* Finds where two runs part for good that begin alike and end differently. */
#ifndef DEBUGGER_REPEAT_PARTING_H
#define DEBUGGER_REPEAT_PARTING_H

#include "debugger/repeat/endings.h"

/* A step of each side. */
typedef struct {
    int64_t steps[2];
} Moment;

/* The first steps after which some part of the IR is never the same on both sides again. */
Moment parting_find(const Hasher hashers[2], const EndingRun *const runs[2]);

#endif
