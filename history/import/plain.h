/* Takes out of a line what a terminal, a browser or a CI system has added to it. */
#ifndef HISTORY_IMPORT_PLAIN_H
#define HISTORY_IMPORT_PLAIN_H

#include "ir/bytes.h"
#include "ir/error.h"

/* Sets `plain` to `line` without terminal escapes, invisible characters and its end, and with
 * spaces for the other blanks of Unicode. `line` is valid UTF-8, and a NUL follows it. */
void import_plain_line(IrSlice line, GString *plain);

/* A whole file in such lines, each with an LF. For any text that people write or paste. */
char *import_plain_file(const char *path, GError **error);

/* The text of `line` past a margin like `margin`, or NULL if it has none. A margin that holds a
 * number may have other words and widths on each line, as time stamps and line numbers do. */
const char *import_skip_margin(const char *margin, const char *line);

#endif
