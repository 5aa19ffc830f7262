/* People attach recordings to public reports, so none holds the value of a variable or an option
 * that is named like a credential. `--api-key=abc` is stored as `--api-key=${API_KEY:?hidden}`, and
 * a later run takes the value from the environment. Hiding twice changes nothing. */
#ifndef HISTORY_CREDENTIALS_H
#define HISTORY_CREDENTIALS_H

#include "ir/bytes.h"

/* The caller frees every result. */
GStrv credentials_hide(char *const *command);

/* The same for a script, a pass pipeline, or prose that quotes one. */
char *credentials_hide_text(const char *text);

/* The same for the comments of an MLIR file, where its RUN lines are. NULL if they hold none. */
GString *credentials_hide_comments(IrSlice source);

/* Keeps in memory the values of a command that the user gave to this irstep, for the next two. */
void credentials_remember(char *const *command);

/* For what a process has printed: hides those values and irstep's inherited ones wherever they
 * stand, and any in the lines of a shell's `set -x`. NULL if there is none. */
GString *credentials_hide_output(IrSlice output);

/* The command with each hidden value taken from memory, or else from the environment. It fails if
 * one is in neither. Call it only to start a process. */
GStrv credentials_fill(char *const *command, GError **error);

#endif
