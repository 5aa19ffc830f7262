/* The library that irstep preloads into the compiler's command.
 *
 * Every program that the command starts inherits it, so it needs nothing of MLIR. It stands in for
 * the constructors of MLIRContext alone, since nothing happens in MLIR before one of them. The
 * first call finds which MLIR the caller uses, and asks irstep for the probe that fits it. */
#include "probe/link/greeting.h"
#include "probe/link/rebind.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>

/* A library that was loaded with dlopen is not after this one in the search order. */
static void *find_real(const char *symbol, const void *caller) {
    void *real = dlsym(RTLD_NEXT, symbol);
    Dl_info object;
    void *handle =
        !real && dladdr(caller, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle ? dlsym(handle, symbol) : real;
}

/* Waits while irstep builds the probe, if it has to. */
static void load_probe(const void *in_mlir) {
    Dl_info library;
    char path[PATH_MAX] = {0};
    if (!dladdr(in_mlir, &library) || !realpath(library.dli_fname, path))
        return;
    int link = probe_greet("preload", path);
    if (link < 0)
        return;
    ssize_t length;
    do /* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): other threads must wait */
        length = recv(link, path, sizeof path - 1, 0);
    while (length < 0 && errno == EINTR);
    close(link);
    if (length <= 0)
        return;
    path[length] = 0;
    void *probe = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const char *failure = probe ? probe_rebind(probe) : dlerror();
    link = failure ? probe_greet("failed", failure) : -1;
    if (link >= 0)
        close(link);
}

/* Each constructor takes the context and at most two more words. */
typedef void Constructor(void *, void *, void *);

static Constructor *prepare(const char *symbol, const void *caller) {
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static bool asked;
    void *real = find_real(symbol, caller);
    pthread_mutex_lock(&lock);
    if (!asked) {
        asked = true;
        load_probe(real);
    }
    pthread_mutex_unlock(&lock);
    return (Constructor *)real;
}

#define CONSTRUCTOR(name, symbol)                                                                  \
    Constructor name __asm__(symbol);                                                              \
    void name(void *context, void *first, void *second) {                                          \
        prepare(symbol, __builtin_return_address(0))(context, first, second);                      \
    }

CONSTRUCTOR(construct, "_ZN4mlir11MLIRContextC1ENS0_9ThreadingE")
CONSTRUCTOR(construct_base, "_ZN4mlir11MLIRContextC2ENS0_9ThreadingE")
CONSTRUCTOR(construct_with, "_ZN4mlir11MLIRContextC1ERKNS_15DialectRegistryENS0_9ThreadingE")
CONSTRUCTOR(construct_base_with, "_ZN4mlir11MLIRContextC2ERKNS_15DialectRegistryENS0_9ThreadingE")
