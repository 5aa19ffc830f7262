/* Makes up aliases for the long types and attributes that their dialects give none. */
#ifndef IR_PRINT_ALIASES_H
#define IR_PRINT_ALIASES_H

#include <glib.h>

/* From byte `start` on, replaces each "!dialect.name<...>" or "#dialect.name<...>" of more than
 * `limit` bytes by "!dialect.name~TAG", the innermost first. The tag depends only on the text that
 * it stands for. Builtin types stay, since their shapes are what a reader looks for. */
void ir_aliases_apply(GString *text, size_t start, size_t limit);

#endif
