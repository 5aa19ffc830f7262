/* Options, keys and colours, as the defaults and the user's config file set them. */
#ifndef VIEWS_COMMANDS_CONFIG_H
#define VIEWS_COMMANDS_CONFIG_H

#include "views/session.h"

/* A fault in the user's file becomes the session's message, and the other lines still count. */
void view_config_load(ViewSession *session);

#endif
