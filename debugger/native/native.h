/* The compiler's C++ code: it turns the addresses that a probe sends into functions and lines. */
#ifndef DEBUGGER_NATIVE_NATIVE_H
#define DEBUGGER_NATIVE_NATIVE_H

#include "debugger/native/binary.h"
#include "history/record/recorder.h"
#include "history/store/backtraces.h"

typedef struct Native Native;

/* It answers the probe in `control`, and stores lines through `recorder`. */
Native *native_new(WireControl *control, HistoryRecorder *recorder);
void native_free(Native *native);

/* False if the message is not one of its own. */
bool native_feed(Native *native, WireMessage kind, IrSlice payload);

/* The file that a process has at `address`, and the `offset` there; or NULL. */
NativeBinary *native_binary_at(const Native *native, uint32_t process, uint64_t address,
                               uint64_t *offset);

/* The demangled symbol that holds `address`, or "". The caller frees it. */
char *native_name_at(const Native *native, uint32_t process, uint64_t address);

/* What `count` samples of one thread have in common. There must be one at least. */
Backtrace *native_backtrace(Native *native, const WireSample *samples, size_t count);

/* Stores the line that the sample was in, if it has one, as that of the coming step on `op`. */
void native_record_halt(Native *native, const WireSample *sample, uint32_t op);

#endif
