/* Shrinks an accepted test by delta debugging, until no cut leaves one that the judge accepts. */
#ifndef DEBUGGER_REDUCE_SHRINK_H
#define DEBUGGER_REDUCE_SHRINK_H

#include "debugger/reduce/candidates.h"

typedef struct {
    const Tool *tool;
    Judge *judge;
    unsigned jobs;
    bool keeps_command; /* the judge does not run it */
    Progress progress;  /* it may read the fields below */

    Candidate best; /* the caller sets it to an accepted one, and clears it in the end */
    size_t first_ops, ops;
    unsigned tries;
    const char *work; /* what is being cut */
} Reduction;

/* False if `progress` interrupts, or with an error if the judge fails. `best` holds either way. */
bool shrink_run(Reduction *reduction, GError **error);

#endif
