/* Makes a lit test that fails for as long as the bug is there, and runs its RUN line to be sure. */
#ifndef DEBUGGER_REDUCE_REGRESSION_H
#define DEBUGGER_REDUCE_REGRESSION_H

#include "debugger/reduce/candidates.h"
#include "debugger/reduce/goal.h"

/* Sets the text, the RUN line and the symptom of `result`. If the judge has accepted `test`, it
 * also sets the status and the reason; else it runs nothing. With `checks_output`, the test of a
 * step with no finding gets CHECK lines. */
void regression_write(const Goal *goal, const Judge *judge, const Candidate *test,
                      bool checks_output, Progress progress, ReproResult *result);

#endif
