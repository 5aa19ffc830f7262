/* Few machines have scalable vectors, so a program is run as if vscale were VALUE_VSCALE. */
#ifndef DEBUGGER_EXECUTE_SCALABLE_H
#define DEBUGGER_EXECUTE_SCALABLE_H

#include "debugger/execute/emit.h"

/* Gives each scalable vector of the emitter's module a fixed size. */
void scalable_fix(Emitter *emitter);

#endif
