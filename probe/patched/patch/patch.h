/* Diverts a function by writing a jump over its first instructions. No thread may be in those
 * instructions meanwhile. */
#ifndef PROBE_PATCHED_PATCH_PATCH_H
#define PROBE_PATCHED_PATCH_PATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It is given the registers that carry arguments, before the function runs, and leaves all
 * registers as they were, since a caller may know which of them a small function uses. If it
 * returns true, the function does not run, and gives 0. */
typedef bool Observer(void *const *arguments);

/* A call whose types are not known. None of its arguments may be a floating-point number.
 * probe/link/machine.h says where those lie that are not one register each. */
typedef struct {
    void *registers[9];
    const void *stack; /* the arguments that are in no register */
    uintptr_t result;  /* what the function is to return; 0 at first */
    int symbol;        /* the PatchTarget's */
} Call;

/* It runs in the function's place. */
typedef void Wrapper(Call *call);

/* One of the first three. */
typedef struct {
    Observer *observer;
    void *replacement;
    Wrapper *wrapper;
    int symbol;
} PatchTarget;

/* Changes `*function` to code that does what the function did. `size` is 0 if it is not known.
 * Returns NULL, or why nothing has changed. */
const char *patch_function(void **function, size_t size, PatchTarget target);

/* Calls `function` with the call's arguments, and returns its result. */
uintptr_t patch_forward(const Call *call, void *function);

#endif
