/* Looks for a first test, by cutting whole symbols and passes from the recorded compile. */
#ifndef DEBUGGER_REDUCE_EXCERPT_H
#define DEBUGGER_REDUCE_EXCERPT_H

#include "debugger/reduce/candidates.h"
#include "debugger/reduce/goal.h"

/* Asks the user, and tries ever larger tests. `test` is set to the first that the judge accepts,
 * or else to the smallest, which has no trial. It sets the status, the reason and the sizes of
 * `result`, and the goal's subject if the judge adopts a crash. It fails only if the recording
 * holds no IR to start from. */
bool excerpt_find(Goal *goal, Judge *judge, bool generic, Candidate *test, ReproResult *result,
                  GError **error);

#endif
