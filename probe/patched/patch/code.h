/* What each processor's folder does for patch.c. It also defines patch_forward. */
#ifndef PROBE_PATCHED_PATCH_CODE_H
#define PROBE_PATCHED_PATCH_CODE_H

#include "probe/patched/patch/patch.h"

/* What a patched function jumps to. It lies near the function, and leads on to a hook anywhere. */
typedef struct {
    _Alignas(16) uint8_t entry[16];
    void *destination; /* of `entry` */
    void *self;
    PatchTarget target;
    _Alignas(16) uint8_t moved[128]; /* the function's first instructions, and a jump to the rest */
} Stub;

/* A kind of jump from a function to its stub. */
typedef struct {
    intptr_t reach;
    size_t alignment; /* of the stub */
} CodeJump;

/* The shortest first. The last has no reach. */
extern const CodeJump CODE_JUMPS[];

/* What to write over the function. */
typedef struct {
    size_t offset, size;
    uint8_t bytes[8];
} CodeChange;

/* Fills in `entry` and `moved`. False if the function cannot start anywhere else. */
__attribute__((nonnull)) bool code_divert(const uint8_t *function, size_t size,
                                          const CodeJump *jump, Stub *stub, CodeChange *change);

/* The destinations of `entry` for an observer and for a wrapper. */
void code_enter_observer(void);
void code_enter_wrapper(void);

/* code_enter_wrapper calls this, with `registers` and `stack` filled in. */
uintptr_t patch_run_wrapper(Call *call, const Stub *stub);

_Static_assert(offsetof(Call, stack) == 72 && sizeof(Call) == 96, "assembly code fills it in");

#endif
