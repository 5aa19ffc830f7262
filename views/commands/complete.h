/* The words that Tab offers. */
#ifndef VIEWS_COMMANDS_COMPLETE_H
#define VIEWS_COMMANDS_COMPLETE_H

#include "views/session.h"

/* The words (char *, owned) that may follow `before`, the text up to the word being typed. They
 * may repeat. NULL if a file's name is wanted. */
GPtrArray *view_complete(ViewSession *session, const char *before);

#endif
