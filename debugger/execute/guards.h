/* Makes a program stop where it would have undefined behaviour or make poison, which MLIR's own
 * generate-runtime-verification checks only for memrefs and tensors. */
#ifndef DEBUGGER_EXECUTE_GUARDS_H
#define DEBUGGER_EXECUTE_GUARDS_H

#include <glib.h>

/* `generic` is in the generic form, one op to a line. The result has a cf.assert before each op
 * that needs one, and has the stack's buffers on the heap, where the runtime watches them. */
GString *guards_insert(const char *generic);

#endif
