/* A binary's DWARF: the source line of an address, and the calls that were inlined there. */
#ifndef DEBUGGER_NATIVE_LINES_H
#define DEBUGGER_NATIVE_LINES_H

#include "history/store/backtraces.h"

#include <elfutils/libdw.h>

typedef struct NativeLines NativeLines;

/* `dwarf` must outlive it. */
NativeLines *native_lines_new(Dwarf *dwarf);
void native_lines_free(NativeLines *lines);

/* Appends a frame for each function at `address`, innermost first, with its name, file and line.
 * The name is "" if the DWARF has none. It appends nothing if no line is known. */
void native_lines_at(NativeLines *lines, uint64_t address, GArray *frames);

#endif
