/* Writes the CHECK lines of a lit test. */
#ifndef DEBUGGER_REDUCE_LIT_CHECKS_H
#define DEBUGGER_REDUCE_LIT_CHECKS_H

#include <glib.h>

/* CHECK lines that match the IR `output` whatever its values, blocks and aliases are named. */
GString *lit_check_lines(const char *output);

#endif
