/* Which way in fits a tool. It reads the tool's file, and does not run it. */
#ifndef APP_ATTACH_ADVICE_H
#define APP_ATTACH_ADVICE_H

#include "ir/error.h"

/* Appends what `program` is and what to do, for the shell line `command`. Returns whether it can
 * be run under irstep as it is. */
bool advice_give(GString *out, const char *program, const char *command, GError **error);

#endif
