/* Runs lines of commands. */
#ifndef VIEWS_COMMANDS_EXECUTE_H
#define VIEWS_COMMANDS_EXECUTE_H

#include "views/commands/command.h"

/* Runs one line. A blank one or a "#" comment does nothing. `required` flags refuse the commands
 * that lack them. In batch mode it prints what the command has to say. */
bool view_execute(ViewContext *context, const char *line, unsigned required, GError **error);

/* Runs each line of `text`, up to the first that fails. The error starts with `name` and a line. */
bool view_execute_script(ViewContext *context, const char *name, const char *text,
                         unsigned required, GError **error);

#endif
