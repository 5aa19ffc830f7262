/* The ways to make a compiler's command simpler. */
#ifndef DEBUGGER_REDUCE_FLAGS_H
#define DEBUGGER_REDUCE_FLAGS_H

#include "debugger/trials/tool.h"

/* The commands (GStrv) that lack one flag, pass or option of `command`, one of `tool`'s, or that
 * have flags in place of its pipeline. The boldest come first, and each has its input before its
 * flags. The array owns them. */
GPtrArray *flags_simpler(const Tool *tool, char *const *command);

#endif
