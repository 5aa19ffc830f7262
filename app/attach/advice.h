/* Which way in fits a tool. Nothing here runs it. */
#ifndef APP_ATTACH_ADVICE_H
#define APP_ATTACH_ADVICE_H

#include "debugger/questions/data.h"

typedef struct {
    GString *text;   /* raw */
    json_t *holders; /* {file, way, ready} for each file with MLIR in it */
} Advice;

/* Appends what `program` is and what to do, for the shell line `command`. Returns whether it can
 * be run under irstep as it is. */
bool advice_give(const Advice *advice, const char *program, const char *command, GError **error);

/* Whether the program's file says nothing of the MLIR that it will use, as with a script. */
bool advice_needs_run(const char *program);

/* The advice from a run that loaded the large `files`, and reached its first pass or did not. */
bool advice_give_after_run(const Advice *advice, char *const *files, bool has_pass,
                           const char *command);

#endif
