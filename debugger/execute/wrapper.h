/* The code, in the LLVM dialect, between the runtime's slots and a function's own parameters and
 * results. Each function that it adds is a root. */
#ifndef DEBUGGER_EXECUTE_WRAPPER_H
#define DEBUGGER_EXECUTE_WRAPPER_H

#include "debugger/execute/harness.h"

/* For each entry, a function that takes an array of RuntimeSlot and calls it. Then HARNESS_ENTRY,
 * which hands those to the runtime, and a body for each function that the program only declares
 * and irstep stands in for. `lowered` is the program's text. */
void wrapper_add_all(Emitter *emitter, const Harness *harness, const char *lowered);

/* The fields of a buffer's descriptor as one value, which is how a lowering holds it. */
uint32_t wrapper_pack(Emitter *emitter, const ValueType *type, const uint32_t *fields);
/* The same for several results. */
uint32_t wrapper_pack_results(Emitter *emitter, const char *type, const uint32_t *values);
/* What a lowering makes of a type. */
const char *wrapper_lowered_type(Emitter *emitter, const ValueType *type);

#endif
