/* Unwinds a copy of a stack, by the tables that C++ exceptions use. */
#ifndef DEBUGGER_NATIVE_UNWIND_H
#define DEBUGGER_NATIVE_UNWIND_H

#include "debugger/native/binary.h"

typedef enum { UNWIND_UNKNOWN, UNWIND_UNCHANGED, UNWIND_SAVED } UnwindPlace;

/* Where a function has a register of its caller. */
typedef struct {
    UnwindPlace place;
    int64_t offset; /* from the frame's base */
} UnwindSlot;

/* How to get from one address of a function to its caller. */
typedef struct {
    bool is_known, is_by_frame_pointer;
    int64_t base; /* from that pointer, or else from the stack's */
    UnwindSlot return_address, frame_pointer;
} UnwindRule;

UnwindRule unwind_rule(NativeBinary *binary, uint64_t address);

/* Makes `registers` those of the caller. False if there is none, or it lies beyond the copy. */
bool unwind_step(const UnwindRule *rule, const WireStackCopy *copy, WireRegisters *registers);

#endif
