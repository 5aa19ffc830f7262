/* See probe/link/machine.h. */
#ifndef PROBE_PATCHED_AARCH64_MACHINE_H
#define PROBE_PATCHED_AARCH64_MACHINE_H

#include <elf.h>
#include <stdint.h>
#include <ucontext.h>

#define MACHINE_PC(machine) ((uintptr_t)(machine)->uc_mcontext.pc)
#define MACHINE_SP(machine) ((const uintptr_t *)(machine)->uc_mcontext.sp)
#define MACHINE_FP(machine) (MACHINE_REGISTERS(machine)[29])
#define MACHINE_LINK(machine) (MACHINE_REGISTERS(machine)[30])
#define MACHINE_REGISTERS(machine) ((const uintptr_t *)(machine)->uc_mcontext.regs)
#define MACHINE_LARGE_ARGUMENT(call, index) ((const void *)(call)->registers[index])

enum {
    MACHINE_REGISTER_COUNT = 29,
    MACHINE_COPY_RELOCATION = R_AARCH64_COPY,
    MACHINE_PUSHES_RETURN = 0,
    MACHINE_RESULT_PLACE = 8,
    MACHINE_AFTER_RESULT = 0,
    MACHINE_LARGE_REGISTERS = 1,
};

static inline uint64_t machine_ticks(void) {
    uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#endif
