/* Makes any bytes safe to show in a terminal. */
#ifndef IR_ESCAPE_H
#define IR_ESCAPE_H

#include "ir/bytes.h"

/* Whether the byte is shown as it is, whatever surrounds it. */
static inline bool ir_is_plain(char byte) {
    return byte >= ' ' && byte <= '~';
}

/* Appends `text` as valid UTF-8. Control characters (new lines too), format characters and stray
 * bytes become \XX, as in MLIR's strings. */
void ir_escape_append(GString *out, IrSlice text);

/* The same for text of several lines: new lines and tabs stay, and CRLF becomes a new line. */
void ir_escape_append_lines(GString *out, IrSlice text);

/* ir_escape_append into a new string. NULL gives "". */
char *ir_escape(const char *text);

#endif
