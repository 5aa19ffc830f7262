/* Options, keys and colours, as the defaults and the user's config file set them. */
#ifndef VIEWS_COMMANDS_CONFIG_H
#define VIEWS_COMMANDS_CONFIG_H

#include "views/commands/context.h"

void view_config_set_defaults(ViewContext *context);

/* Runs the text of a config file. A bad line becomes a message, with `name` and its number, and
 * the other lines still count. */
void view_config_read(ViewContext *context, const char *name, const char *text);

/* The same for the user's file, if there is one. */
void view_config_load(ViewContext *context);

#endif
