/* The passes that take a program to the LLVM dialect, chosen by what it holds. None optimizes, so
 * that they share as few faults as can be with the compile in question. `generic` is a program in
 * the generic form, and each result is a flag of mlir-opt, which the caller frees. */
#ifndef DEBUGGER_EXECUTE_LOWERING_H
#define DEBUGGER_EXECUTE_LOWERING_H

#include "ir/error.h"

/* No pass lowers some linalg ops, so a flag may name this transform script. It must be in the
 * directory where mlir-opt runs. */
#define LOWERING_SCRIPT_FILE "script.mlir"
extern const char lowering_script[];

/* Spells out tosa, arithmetic on whole tensors and affine divisions as ops on scalars, which can be
 * guarded. NULL if there is none. */
char *lowering_to_scalars(const char *generic);

/* With `verified`, MLIR's runtime verification is added on the way. */
char *lowering_to_llvm(const char *generic, bool verified);

/* Why these passes would themselves miscompile the program, which then tells nothing; or NULL. */
const char *lowering_own_fault(const char *generic);

/* MLIR's runtime verification alone. */
char *lowering_verification(void);

/* The flags for --lower, which is a pipeline, a list of passes, or flags. */
GStrv lowering_parse(const char *text, GError **error);

#endif
