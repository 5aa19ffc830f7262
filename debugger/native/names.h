/* What C++ functions are called, and which of them only pass a change on. */
#ifndef DEBUGGER_NATIVE_NAMES_H
#define DEBUGGER_NATIVE_NAMES_H

#include "history/store/backtraces.h"

/* Demangled, without the return type and the parameters. The caller frees it. */
char *native_readable_name(const char *symbol);

/* Whether it belongs to MLIR's builders, rewriters and lists, or to an op's own builder: code that
 * changes the IR only because its caller said so. */
bool native_is_builder(const BacktraceFrame *frame);

/* Whether its source is MLIR's core or headers, LLVM's, the system's, or an op's generated code. */
bool native_is_library(const BacktraceFrame *frame);

/* "create" for "mlir::OpBuilder::create<mlir::arith::AddIOp>". The caller frees it. */
char *native_last_name(const char *function);
/* Whether it is called as the method is in which a pattern decides. */
bool native_is_matcher(const char *function);

bool native_is_probe(const BacktraceFrame *frame);
bool native_is_probe_binary(const char *path);

#endif
