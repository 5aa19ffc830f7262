/* A sample is a function that holds one op, and takes its operands. A folder can run that where it
 * cannot run the function that the op comes from, as when that one has loops and memory. */
#ifndef DEBUGGER_EXECUTE_SAMPLES_H
#define DEBUGGER_EXECUTE_SAMPLES_H

#include "debugger/execute/emit.h"

typedef struct {
    Emitter emitter;   /* its module holds them */
    GHashTable *names; /* by all that tells one op's sample from another's */
} Samples;

Samples *samples_new(void);
void samples_free(Samples *samples);

/* The name of the sample for `op`, which ops of the same form share. NULL if it can have none. */
const char *samples_add(Samples *samples, const Ir *ir, const IrOp *op);

#endif
