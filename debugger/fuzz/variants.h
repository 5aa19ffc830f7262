/* Commands that differ from the suite's own: in a pass, in their order, or in an option. */
#ifndef DEBUGGER_FUZZ_VARIANTS_H
#define DEBUGGER_FUZZ_VARIANTS_H

#include "debugger/fuzz/corpus/compilers.h"

/* The pass alone: bare, as some test has it, or with other options. */
FuzzCommand *variant_of_pass(FuzzCompiler *compiler, const FuzzPass *pass, GRand *chance);

/* `other` may be added to it, unless it is NULL. */
FuzzCommand *variant_of_command(const FuzzCommand *command, const FuzzPass *other, GRand *chance);

#endif
