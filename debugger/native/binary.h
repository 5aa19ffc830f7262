/* A program or a shared library of the compiler. Addresses are those of its file. */
#ifndef DEBUGGER_NATIVE_BINARY_H
#define DEBUGGER_NATIVE_BINARY_H

#include "history/store/backtraces.h"

#include <elfutils/libdw.h>

typedef struct NativeBinary NativeBinary;

/* It reads the section headers now, and the rest when it is first needed. A file that cannot be
 * read, or has changed by then, has no symbols. */
NativeBinary *native_binary_new(const char *path);
void native_binary_free(NativeBinary *binary);

/* The same for one that is kept for the next compile, on any thread: to index a library's symbols
 * takes longer than a small compile. */
NativeBinary *native_binary_take(const char *path);
void native_binary_give_back(NativeBinary *binary);

/* Text that differs once the file has been built again. The caller frees it. */
char *native_binary_identity(const char *path);

const char *native_binary_path(const NativeBinary *binary);
/* That text, as of native_binary_new. */
const char *native_binary_build(const NativeBinary *binary);

/* Whether it holds line tables, and is or uses MLIR. */
bool native_binary_has_lines(const NativeBinary *binary);

/* The mangled symbol that holds `address`, or NULL. */
const char *native_binary_symbol(NativeBinary *binary, uint64_t address);

/* Whether the address is in the linker's stubs, through which other files are called. */
bool native_binary_is_stub(NativeBinary *binary, uint64_t address);

/* What its tables for exceptions say of `address`, or NULL. The caller frees it with free. */
Dwarf_Frame *native_binary_call_frame(NativeBinary *binary, uint64_t address);

/* At least one BacktraceFrame: the calls that were inlined at `address`, innermost first, and then
 * its function. They last as long as the binary. */
const GArray *native_binary_frames(NativeBinary *binary, uint64_t address);

#endif
