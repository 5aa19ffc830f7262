/* The interactive session: keys in, screens out. */
#ifndef VIEWS_SCREEN_H
#define VIEWS_SCREEN_H

#include "views/commands/context.h"

/* Runs `commands`, and then whatever the user types, until they quit. It fails if there is no
 * terminal, or when the recording turns out to be damaged. The terminal is then as it was. */
bool view_screen_run(ViewContext *context, char *const *commands, GError **error);

#endif
