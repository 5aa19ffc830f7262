/* See probe/link/machine.h. */
#ifndef PROBE_PATCHED_X86_64_MACHINE_H
#define PROBE_PATCHED_X86_64_MACHINE_H

#include <elf.h>
#include <stdint.h>
#include <ucontext.h>

#define MACHINE_PC(machine) ((uintptr_t)(machine)->uc_mcontext.gregs[REG_RIP])
#define MACHINE_SP(machine) ((const uintptr_t *)(machine)->uc_mcontext.gregs[REG_RSP])
#define MACHINE_FP(machine) (MACHINE_REGISTERS(machine)[REG_RBP])
#define MACHINE_LINK(machine) 0
#define MACHINE_REGISTERS(machine) ((const uintptr_t *)(machine)->uc_mcontext.gregs)
#define MACHINE_LARGE_ARGUMENT(call, index) ((void)(index), (call)->stack)

enum {
    MACHINE_REGISTER_COUNT = REG_RSP,
    MACHINE_COPY_RELOCATION = R_X86_64_COPY,
    MACHINE_PUSHES_RETURN = 1,
    MACHINE_RESULT_PLACE = 0,
    MACHINE_AFTER_RESULT = 1,
    MACHINE_LARGE_REGISTERS = 0,
};

static inline uint64_t machine_ticks(void) {
    return __builtin_ia32_rdtsc();
}

#endif
