/* Which way in fits a tool. Nothing here runs it. */
#ifndef APP_ATTACH_ADVICE_H
#define APP_ATTACH_ADVICE_H

#include "ir/error.h"

/* Appends what `program` is and what to do, for the shell line `command`. Returns whether it can
 * be run under irstep as it is. */
bool advice_give(GString *out, const char *program, const char *command, GError **error);

/* Whether the program's file says nothing of the MLIR that it will use, as with a script. */
bool advice_needs_run(const char *program);

/* The advice from a run that loaded the large `files`, and reached its first pass or did not. */
bool advice_give_after_run(GString *out, char *const *files, bool has_pass, const char *command);

#endif
