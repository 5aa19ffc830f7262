/* Lends the terminal to the user's editor. */
#ifndef VIEWS_COMMANDS_EDITOR_H
#define VIEWS_COMMANDS_EDITOR_H

#include "views/commands/context.h"

/* Waits until $VISUAL, $EDITOR or vi has ended. `line` may be 0. */
bool view_edit_file(ViewContext *context, const char *path, uint32_t line, GError **error);

#endif
