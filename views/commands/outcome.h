/* Tells how a new run of the compiler differs from the one before. */
#ifndef VIEWS_COMMANDS_OUTCOME_H
#define VIEWS_COMMANDS_OUTCOME_H

#include "debugger/changes/changes.h"
#include "views/commands/context.h"

/* changes_find, and then it says which findings are gone, which stay and which are new. It supplies
 * the plan's progress, and its question unless that is `confirmed`. */
Changes *view_find_changes(ViewContext *context, ChangesPlan plan, bool confirmed);

#endif
