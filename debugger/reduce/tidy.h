/* Puts reduced IR as a person would write it: in custom syntax, with the compiler's own names and
 * no locations. */
#ifndef DEBUGGER_REDUCE_TIDY_H
#define DEBUGGER_REDUCE_TIDY_H

#include "debugger/reduce/candidates.h"

/* Replaces `best` by the tidiest spelling that the judge accepts, if any. It may lack the module
 * that the parser would add. Each run may take `seconds`. */
void tidy_candidate(Candidate *best, const Tool *tool, const Judge *judge, double seconds,
                    Progress progress);

#endif
