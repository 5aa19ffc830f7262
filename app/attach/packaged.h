/* What to tell the user of a compiler that came in a package, when nothing could be recorded. */
#ifndef APP_ATTACH_PACKAGED_H
#define APP_ATTACH_PACKAGED_H

#include <glib.h>

/* `files` are the large ones that the command loaded. NULL if none of them holds MLIR. */
char *packaged_explain_silence(char *const *files, const char *command);

/* How to make the compiler in `library` write a log, and import it. */
void packaged_advise_log(GString *out, const char *library, const char *command);

#endif
