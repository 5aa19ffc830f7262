/* Writes a lit test. */
#ifndef DEBUGGER_REDUCE_LIT_WRITE_H
#define DEBUGGER_REDUCE_LIT_WRITE_H

#include "debugger/trials/tool.h"

/* `command`, which may be raw, as a RUN line spells it. TOOL_INPUT becomes %s. Since lit puts a
 * project's tools on its path, each word that is one of `tools` loses its folder. It holds no
 * credential. The caller frees the result. */
char *lit_spell_command(char *const *command, const char *const *tools);

/* The RUN line, the first line of each of `comments`, which may be raw, and then `body`. */
GString *lit_write_test(const char *run, char *const *comments, IrSlice body);

#endif
