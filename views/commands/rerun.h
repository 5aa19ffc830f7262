/* What the commands that start the compiler again have in common. */
#ifndef VIEWS_COMMANDS_RERUN_H
#define VIEWS_COMMANDS_RERUN_H

#include "views/commands/context.h"

/* Shows the stored command and asks, unless the user gave it to this irstep. */
bool view_confirm_rerun(ViewContext *context, GError **error);

/* The step that `word` names, or for "" the first pattern or fold after the step on show. */
bool view_find_rewrite(ViewContext *context, const char *word, HistoryStep *step, GError **error);

#endif
