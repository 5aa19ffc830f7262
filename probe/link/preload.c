/* The library that irstep preloads into the compiler's command.
 *
 * Every program that the command starts inherits it, so it needs nothing of MLIR. It stands in for
 * the constructors of MLIRContext alone, since nothing happens in MLIR before one of them. The
 * first call finds which MLIR the caller uses, and asks irstep for the probe that fits it. For an
 * MLIR that is linked into a file, it loads the probe that needs no headers. */
#include "probe/link/greeting.h"
#include "probe/link/rebind.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

/* A library that was loaded with dlopen is not after this one in the search order. */
static void *find_real(const char *symbol, const void *caller) {
    void *real = dlsym(RTLD_NEXT, symbol);
    Dl_info object;
    void *handle =
        !real && dladdr(caller, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle ? dlsym(handle, symbol) : real;
}

/* False if irstep declines. The end of `answer` is left as it is. */
static bool ask(const char *word, const char *path, char *answer, size_t size) {
    int link = probe_greet(word, path);
    if (link < 0)
        return false;
    /* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): other threads must wait */
    ssize_t length = TEMP_FAILURE_RETRY(recv(link, answer, size, 0));
    close(link);
    return length > 0;
}

static void report_failure(const char *failure) {
    int link = failure ? probe_greet("failed", failure) : -1;
    if (link >= 0)
        close(link);
}

typedef struct {
    uintptr_t address; /* in the file that is sought */
    uintptr_t bias, start, end;
    size_t code_bytes;
    const char *name;
} Loaded;

/* dladdr would search all of its symbols too. */
static int find_loaded(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    Loaded *sought = context;
    Loaded file = {sought->address,
                   info->dlpi_addr,
                   UINTPTR_MAX,
                   0,
                   0,
                   *info->dlpi_name ? info->dlpi_name : "/proc/self/exe"};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = file.bias + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        file.start = start < file.start ? start : file.start;
        file.end = start + segment->p_memsz;
        file.code_bytes += segment->p_flags & PF_X ? segment->p_memsz : 0;
    }
    if (file.address < file.start || file.address >= file.end)
        return 0;
    *sought = file;
    return 1;
}

/* Waits while irstep builds the probe, if it has to. */
static void load_probe(const void *in_mlir) {
    Loaded library = {.address = (uintptr_t)in_mlir};
    char path[PATH_MAX];
    char answer[PATH_MAX] = {0};
    if (!dl_iterate_phdr(find_loaded, &library) || !realpath(library.name, path) ||
        !ask("preload", path, answer, sizeof answer - 1))
        return;
    void *probe = dlopen(answer, RTLD_NOW | RTLD_LOCAL);
    report_failure(probe ? probe_rebind(probe) : dlerror());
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

#define PLAIN_CONSTRUCTOR "_ZN4mlir11MLIRContextC1ENS0_9ThreadingE"

CONSTRUCTOR(construct, PLAIN_CONSTRUCTOR)
CONSTRUCTOR(construct_base, "_ZN4mlir11MLIRContextC2ENS0_9ThreadingE")
CONSTRUCTOR(construct_with, "_ZN4mlir11MLIRContextC1ERKNS_15DialectRegistryENS0_9ThreadingE")
CONSTRUCTOR(construct_base_with, "_ZN4mlir11MLIRContextC2ERKNS_15DialectRegistryENS0_9ThreadingE")

/* For a process that is about to be forked many times, and has made no context yet. */
void irstep_load_probe(void);
void irstep_load_probe(void) {
    if (dlsym(RTLD_NEXT, PLAIN_CONSTRUCTOR))
        prepare(PLAIN_CONSTRUCTOR, NULL);
}

/* ---- An MLIR that is linked into a program or a library. ---- */

/* MLIR's core alone has more code. */
enum { LEAST_CODE_BYTES = 1 << 20, MOST_LARGE_FILES = 256 };

/* The probe's state is for one MLIR, and a file is loaded only once. */
static void *open_copy(const char *path) {
    void *loaded = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (!loaded)
        return dlopen(path, RTLD_NOW | RTLD_LOCAL);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    int copy = memfd_create("irstep-probe.so", MFD_CLOEXEC);
    while (sendfile(copy, file, NULL, INT_MAX) > 0) {
    }
    close(file);
    char name[sizeof "/proc/self/fd/2147483647"];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

static void offer_to_patch(const Loaded *file) {
    char path[PATH_MAX];
    char answer[PATH_MAX + (WIRE_MAX_SYMBOLS * sizeof(WireSymbol))] = {0};
    if (!realpath(file->name, path) || !ask("library", path, answer, sizeof answer))
        return;
    WireSymbol symbols[WIRE_MAX_SYMBOLS];
    memcpy(symbols, answer + strnlen(answer, PATH_MAX - 1) + 1, sizeof symbols);
    void *probe = open_copy(answer);
    const char *(*patch)(const char *, uintptr_t, const WireSymbol *) =
        probe ? dlsym(probe, "irstep_patch") : NULL;
    report_failure(patch ? patch(path, file->bias, symbols) : dlerror());
}

/* Whether the file that holds the address is large, and has not been seen before. */
static bool is_news(Loaded *file) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uintptr_t seen[MOST_LARGE_FILES];
    static size_t seen_count;
    if (!dl_iterate_phdr(find_loaded, file) || file->code_bytes < LEAST_CODE_BYTES)
        return false;
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < seen_count && seen[index] != file->start)
        index++;
    bool is_new = index == seen_count && seen_count < MOST_LARGE_FILES;
    if (is_new)
        seen[seen_count++] = file->start;
    pthread_mutex_unlock(&lock);
    return is_new;
}

/* MLIR's static objects register their destructors. So a file that holds it comes here when it has
 * been relocated, and before any thread can be in its functions, however it was loaded. */
int register_destructor(void (*destructor)(void *), void *object,
                        void *file) __asm__("__cxa_atexit");

int register_destructor(void (*destructor)(void *), void *object, void *file) {
    static int (*real)(void (*)(void *), void *, void *);
    static uintptr_t last;
    if (!real)
        real = dlsym(RTLD_NEXT, "__cxa_atexit");
    Loaded caller = {.address = (uintptr_t)(file ? file : __builtin_return_address(0))};
    int saved = errno;
    if (__atomic_exchange_n(&last, caller.address, __ATOMIC_RELAXED) != caller.address &&
        is_news(&caller))
        offer_to_patch(&caller);
    errno = saved;
    return real(destructor, object, file);
}
