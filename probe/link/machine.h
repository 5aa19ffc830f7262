/* What the probe knows of the processor. Each folder's machine.h defines:
 *
 *   MACHINE_PC, MACHINE_SP, MACHINE_REGISTERS   of a signal's ucontext_t
 *   MACHINE_FP, MACHINE_LINK   its frame pointer, and its return address if a register has that
 *   MACHINE_REGISTER_COUNT     how many of those registers may hold a pointer to an op
 *   MACHINE_COPY_RELOCATION    the type of the ELF relocation that copies a library's variable
 *   MACHINE_PUSHES_RETURN      a call leaves its return address just below the caller's frame
 *   machine_ticks              a counter that is quick to read, and the same on all cores
 *
 * and, for the registers that a hook is given (probe/patched/patch/patch.h):
 *
 *   MACHINE_RESULT_PLACE       the index of the address at which a class is returned
 *   MACHINE_AFTER_RESULT       that of the first argument of a function that returns one
 *   MACHINE_LARGE_ARGUMENT     the address of a plain struct of over 16 bytes that is passed by
 *                              value, after `index` words of other arguments
 *   MACHINE_LARGE_REGISTERS    how many registers such a struct takes */
#ifndef PROBE_LINK_MACHINE_H
#define PROBE_LINK_MACHINE_H

#if defined(__x86_64__)
#include "probe/patched/x86_64/machine.h"
#elif defined(__aarch64__)
#include "probe/patched/aarch64/machine.h"
#else
#error "the probe is for x86-64 and AArch64 only"
#endif

#endif
