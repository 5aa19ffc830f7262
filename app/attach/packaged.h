/* What to tell the user of a compiler that came in a package, when nothing could be recorded. */
#ifndef APP_ATTACH_PACKAGED_H
#define APP_ATTACH_PACKAGED_H

#include <glib.h>
#include <stdbool.h>

/* `files` are the large ones that the command loaded. NULL if none of them holds MLIR. */
char *packaged_explain_silence(char *const *files, const char *command);

/* Whether the file lies among a Python's packages, where its user cannot relink it. */
bool packaged_is_installed(const char *library);

/* Names the switch for the cache of the compiler in `library`, if it is known to have one. */
void packaged_explain_idleness(GString *out, const char *library, const char *command);

/* How to make the compiler in `library` write a log, and import it; or what it offers instead. */
void packaged_advise_log(GString *out, const char *library, const char *command);

#endif
