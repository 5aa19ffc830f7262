/* From a stub to its hook, and from a wrapper to the function, by Arm's convention. The stub is in
 * x16. That and x17 are the two registers that any call may change on its way. */
#include "probe/patched/patch/code.h"

#define BEGIN(name, frame)                                                                         \
    ".pushsection .text\n"                                                                         \
    ".balign 16\n"                                                                                 \
    ".globl " name "\n"                                                                            \
    ".hidden " name "\n"                                                                           \
    ".type " name ", %function\n" name ":\n"                                                       \
    ".cfi_startproc\n"                                                                             \
    "hint 34\n" /* bti c */                                                                        \
    "stp x29, x30, [sp, -16]!\n"                                                                   \
    "mov x29, sp\n"                                                                                \
    ".cfi_def_cfa x29, 16\n"                                                                       \
    ".cfi_offset x29, -16\n"                                                                       \
    ".cfi_offset x30, -8\n"                                                                        \
    "sub sp, sp, " frame "\n"

#define END(leave)                                                                                 \
    "mov sp, x29\n"                                                                                \
    "ldp x29, x30, [sp], 16\n"                                                                     \
    ".cfi_def_cfa sp, 0\n"                                                                         \
    ".cfi_restore x29\n"                                                                           \
    ".cfi_restore x30\n" leave ".cfi_endproc\n"                                                    \
    ".popsection\n"

/* Loads or stores, by `move`, the registers of the arguments at `base`. */
#define ARGUMENTS(move, base)                                                                      \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8\n" move " x\\n, [" base ", 8*\\n]\n"                        \
    ".endr\n"

/* The same for all that the observer may change, on the stack. */
#define ALL_REGISTERS(move)                                                                        \
    ARGUMENTS(move, "sp")                                                                          \
    ".irp n, 9, 10, 11, 12, 13, 14, 15, 18\n" move " x\\n, [sp, 8*\\n]\n"                          \
    ".endr\n"                                                                                      \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, "   \
    "23, 24, 25, 26, 27, 28, 29, 30, 31\n" move " q\\n, [sp, 160+16*\\n]\n"                        \
    ".endr\n"

/* Returns where to go on, or NULL to return. */
const void *code_call_observer(void **registers, const Stub *stub);

__attribute__((used)) const void *code_call_observer(void **registers, const Stub *stub) {
    if (!stub->target.observer(registers))
        return stub->moved;
    registers[0] = NULL;
    return NULL;
}

// clang-format off
__asm__(BEGIN("code_enter_observer", "672")
        ALL_REGISTERS("str")
        "mov x0, sp\n"
        "mov x1, x16\n"
        "bl code_call_observer\n"
        "mov x16, x0\n"
        ALL_REGISTERS("ldr")
        END("cbz x16, 1f\n"
            "br x16\n"
            "1: ret\n"));

__asm__(BEGIN("code_enter_wrapper", "96")
        ARGUMENTS("str", "sp")
        "add x0, x29, 16\n"
        "str x0, [sp, 72]\n"
        "mov x0, sp\n"
        "mov x1, x16\n"
        "bl patch_run_wrapper\n"
        END("ret\n"));

/* No wrapped function has more than 128 bytes of arguments on the stack. */
__asm__(BEGIN("patch_forward", "128")
        "mov x9, x0\n"
        "mov x16, x1\n"
        "ldr x10, [x9, 72]\n"
        ".irp n, 0, 32, 64, 96\n"
        "ldp q16, q17, [x10, \\n]\n"
        "stp q16, q17, [sp, \\n]\n"
        ".endr\n"
        ARGUMENTS("ldr", "x9")
        "blr x16\n"
        END("ret\n"));
// clang-format on
