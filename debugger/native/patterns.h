/* Where a pattern's own code is. A recording keeps only addresses, since reading the line tables of
 * a thousand patterns would take longer than most compiles. */
#ifndef DEBUGGER_NATIVE_PATTERNS_H
#define DEBUGGER_NATIVE_PATTERNS_H

#include "debugger/native/native.h"

/* Stores a WIRE_PATTERNS. */
void native_add_patterns(const Native *native, HistoryRecorder *recorder, IrReader *reader);

/* The binaries that have been read so far, for the next function. The caller unrefs it. */
GHashTable *native_binaries_new(void);

/* The first line of its matchAndRewrite. False if it was compiled with no line tables, or if that
 * build of its file is gone. */
bool native_pattern_line(GHashTable *binaries, const HistoryPattern *pattern, HistoryCxxLine *line);

#endif
