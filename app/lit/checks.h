/* Writes what a lit test expects: CHECK lines for an output, or the diagnostics of its input. */
#ifndef APP_LIT_CHECKS_H
#define APP_LIT_CHECKS_H

#include <glib.h>

/* CHECK lines that match the IR `output` whatever its values, blocks and aliases are named. */
GString *lit_check_lines(const char *output);

/* `ir` with an expected-error or the like above each line that `errors`, the compiler's stderr,
 * speaks of. `file` is the base name that the input had. NULL if there is no error among them. */
GString *lit_expect_diagnostics(const char *ir, const char *file, const char *errors);

#endif
