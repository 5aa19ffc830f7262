/* A recording does not show a miscompile by itself. So to tell whether a new run of the compiler
 * still has one, its program is run. */
#ifndef VIEWS_COMMANDS_RETEST_H
#define VIEWS_COMMANDS_RETEST_H

#include "debugger/execute/bisect.h"
#include "views/commands/context.h"

/* If running the program showed a miscompile in `before`, this does the same for the debugger's
 * recording, and stores what it finds. It asks first, unless `confirmed`. `result` stays empty if
 * nothing was run; the caller clears it. */
void view_retest(ViewContext *context, History *before, bool confirmed, BisectResult *result);

#endif
