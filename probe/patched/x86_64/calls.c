/* From a stub to its hook, and from a wrapper to the function, by the System V convention. */
#include "probe/patched/patch/code.h"

typedef struct {
    void *arguments[6];
    uintptr_t r10, r11, rax;
    void *next; /* the stub on entry; then where to go on */
} SavedRegisters;

void code_return(void);
void code_call_observer(SavedRegisters *saved);

__asm__(".pushsection .text\n"
        ".globl code_enter_observer\n"
        ".hidden code_enter_observer, code_return\n"
        "code_enter_observer:\n"
        ".cfi_startproc\n"
        ".cfi_def_cfa_offset 16\n"
        ".irp saved, rax, r11, r10, r9, r8, rcx, rdx, rsi, rdi, rbp\n"
        "push %\\saved\n"
        ".cfi_adjust_cfa_offset 8\n"
        ".endr\n"
        ".cfi_rel_offset %rbp, 0\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "and $-16, %rsp\n"
        "sub $256, %rsp\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "movaps %xmm\\n, 16*\\n(%rsp)\n"
        ".endr\n"
        "lea 8(%rbp), %rdi\n"
        "call code_call_observer\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "movaps 16*\\n(%rsp), %xmm\\n\n"
        ".endr\n"
        "mov %rbp, %rsp\n"
        ".cfi_def_cfa_register %rsp\n"
        ".irp saved, rbp, rdi, rsi, rdx, rcx, r8, r9, r10, r11, rax\n"
        "pop %\\saved\n"
        ".cfi_adjust_cfa_offset -8\n"
        ".endr\n"
        "code_return:\n"
        "ret\n"
        ".cfi_endproc\n"
        ".popsection\n");

__attribute__((used)) void code_call_observer(SavedRegisters *saved) {
    Stub *stub = saved->next;
    saved->next = stub->moved;
    if (!stub->target.observer(saved->arguments))
        return;
    saved->rax = 0;
    saved->next = (void *)code_return;
}

/* The stub is in r11. */
__asm__(".pushsection .text\n"
        ".globl code_enter_wrapper\n"
        ".hidden code_enter_wrapper\n"
        "code_enter_wrapper:\n"
        ".cfi_startproc\n"
        "sub $104, %rsp\n"
        ".cfi_adjust_cfa_offset 104\n"
        "mov %rdi, (%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "mov %rdx, 16(%rsp)\n"
        "mov %rcx, 24(%rsp)\n"
        "mov %r8, 32(%rsp)\n"
        "mov %r9, 40(%rsp)\n"
        "lea 112(%rsp), %rax\n"
        "mov %rax, 72(%rsp)\n"
        "mov %rsp, %rdi\n"
        "mov %r11, %rsi\n"
        "call patch_run_wrapper\n"
        "add $104, %rsp\n"
        ".cfi_adjust_cfa_offset -104\n"
        "ret\n"
        ".cfi_endproc\n"
        ".popsection\n");

typedef struct {
    uintptr_t words[32];
} StackArguments;

typedef uintptr_t AnyFunction(void *, void *, void *, void *, void *, void *, StackArguments);

/* It reads past the arguments, into the frames of the callers. */
__attribute__((no_sanitize_address)) uintptr_t patch_forward(const Call *call, void *function) {
    void *const *with = call->registers;
    return ((AnyFunction *)function)(with[0], with[1], with[2], with[3], with[4], with[5],
                                     *(const StackArguments *)call->stack);
}
