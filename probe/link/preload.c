/* The library that irstep preloads into the compiler's command.
 *
 * Every program that the command starts inherits it, so it needs nothing of MLIR. It defines each
 * hooked symbol as a jump through a slot. The first call finds which MLIR the caller uses, and asks
 * irstep for the probe that was built for it. Without one, the slots lead to MLIR itself. */
#include "probe/link/greeting.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>

typedef struct {
    void *target;
    const char *symbol;
} Slot;

#define HIDDEN __attribute__((visibility("hidden"), used))

/* A stub enters `irstep_first_call` with its slot in a scratch register. That saves the argument
 * registers around irstep_bind; no hooked function takes a floating-point argument. */
// clang-format off
#if defined(__x86_64__)
#define STUB(name) "lea irstep_slot_" #name "(%rip), %r11\n jmp *(%r11)\n"
__asm__(".text\n.globl irstep_first_call\n.hidden irstep_first_call\nirstep_first_call:\n"
        "push %rdi\n push %rsi\n push %rdx\n push %rcx\n push %r8\n push %r9\n push %rax\n"
        "mov %r11, %rdi\n mov 56(%rsp), %rsi\n call irstep_bind\n mov %rax, %r11\n"
        "pop %rax\n pop %r9\n pop %r8\n pop %rcx\n pop %rdx\n pop %rsi\n pop %rdi\n jmp *%r11\n");
#elif defined(__aarch64__)
#define STUB(name) "adrp x16, irstep_slot_" #name "\n add x16, x16, :lo12:irstep_slot_" #name "\n" \
                   "ldr x17, [x16]\n br x17\n"
__asm__(".text\n.globl irstep_first_call\n.hidden irstep_first_call\nirstep_first_call:\n"
        "stp x0, x1, [sp, #-80]!\n stp x2, x3, [sp, #16]\n stp x4, x5, [sp, #32]\n"
        "stp x6, x7, [sp, #48]\n stp x8, x30, [sp, #64]\n"
        "mov x0, x16\n mov x1, x30\n bl irstep_bind\n mov x17, x0\n"
        "ldp x8, x30, [sp, #64]\n ldp x6, x7, [sp, #48]\n ldp x4, x5, [sp, #32]\n"
        "ldp x2, x3, [sp, #16]\n ldp x0, x1, [sp], #80\n br x17\n");
#else
#error "the preloaded library has stubs for x86-64 and AArch64 only"
#endif

extern char irstep_first_call[] __attribute__((visibility("hidden")));

#define HOOK(name, first, last, symbol)                                                            \
    HIDDEN Slot irstep_slot_##name = {irstep_first_call, symbol};                                  \
    __asm__(".text\n.globl " symbol "\n.type " symbol ", %function\n" symbol ":\n" STUB(name));
#include "probe/hooks.def"
#undef HOOK
// clang-format on

/* A library that was loaded with dlopen is not after this one in the search order. */
static void *find_real(const char *symbol, const void *caller) {
    void *real = dlsym(RTLD_NEXT, symbol);
    Dl_info object;
    void *handle =
        !real && dladdr(caller, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle ? dlsym(handle, symbol) : real;
}

static void *load_probe(const void *caller) {
    Dl_info library;
    char path[PATH_MAX] = {0};
    if (!dladdr(find_real(irstep_slot_verify.symbol, caller), &library) ||
        !realpath(library.dli_fname, path))
        return NULL;
    int link = probe_greet("preload", path);
    if (link < 0)
        return NULL;
    ssize_t length;
    do /* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): other threads must wait */
        length = recv(link, path, sizeof path - 1, 0);
    while (length < 0 && errno == EINTR);
    close(link);
    if (length <= 0)
        return NULL;
    path[length] = 0;
    void *probe = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    link = probe ? -1 : probe_greet("failed", dlerror());
    if (link >= 0)
        close(link);
    return probe;
}

HIDDEN void *irstep_bind(Slot *slot, const void *caller);

void *irstep_bind(Slot *slot, const void *caller) {
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static bool asked;
    static void *probe;
    pthread_mutex_lock(&lock);
    if (!asked) {
        asked = true;
        probe = load_probe(caller);
    }
    char wrapper[WIRE_GLOB_BYTES];
    snprintf(wrapper, sizeof wrapper, "__wrap_%s", slot->symbol);
    void *target = probe ? dlsym(probe, wrapper) : NULL;
    if (!target)
        target = find_real(slot->symbol, caller);
    __atomic_store_n(&slot->target, target, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
    return target;
}
