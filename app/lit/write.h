/* Writes a lit test. */
#ifndef APP_LIT_WRITE_H
#define APP_LIT_WRITE_H

#include "debugger/trials/tool.h"

/* A RUN line for `command`, one of `tool`'s, which with `checks` is piped into FileCheck. Then the
 * first line of each of `comments`, then `ir`. All of them may be raw. */
GString *lit_write_test(const Tool *tool, char *const *command, bool checks,
                        const char *const *comments, IrSlice ir);

#endif
