/* irstep-shuffle.so. Every block is the real malloc's, so free and realloc need no stand-in. */
#include "debugger/repeat/shuffle.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's blocks have 8 bytes more than a multiple of 16. The largest class holds all but the ops
 * with dozens of operands. */
enum { CLASS_BYTES = 16, SPARE_BYTES = 8, CLASSES = 64, POOL_BLOCKS = 128 };
enum { FALLING = 1, RISING = 2 };

/* Its last block goes first. */
typedef struct {
    uint32_t count;
    void *blocks[POOL_BLOCKS];
} Pool;

typedef struct {
    Pool *pools; /* one for each class */
    uint64_t random;
} Thread;

static _Thread_local Thread own __attribute__((tls_model("initial-exec")));
static uint64_t layout; /* 0 until the library has started */

static void *real_malloc(size_t size) {
    static void *(*real)(size_t);
    if (!real)
        real = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    return real(size);
}

/* SplitMix64. The C library's generators have state that the program may rely on, or locks. */
static uint32_t random_below(uint32_t limit) {
    uint64_t bits = (own.random += 0x9e3779b97f4a7c15) + (layout << 32);
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (uint32_t)((bits ^ (bits >> 31)) % limit);
}

static void swap(Pool *pool, uint32_t one, uint32_t other) {
    void *block = pool->blocks[one];
    pool->blocks[one] = pool->blocks[other];
    pool->blocks[other] = block;
}

/* New blocks mostly rise already, which makes this sort quick. qsort may call malloc. */
static void arrange(Pool *pool) {
    for (uint32_t i = 1; i < pool->count; i++) {
        if (layout > RISING)
            swap(pool, i, random_below(i + 1));
        for (uint32_t k = i;
             layout <= RISING && k && (uintptr_t)pool->blocks[k - 1] > (uintptr_t)pool->blocks[k];
             k--)
            swap(pool, k - 1, k);
    }
    for (uint32_t i = 0; layout == RISING && i < pool->count / 2; i++)
        swap(pool, i, pool->count - 1 - i);
}

static void fill(Pool *pool, size_t size) {
    for (void *block; pool->count < POOL_BLOCKS && (block = real_malloc(size));)
        pool->blocks[pool->count++] = block;
    arrange(pool);
}

void *malloc(size_t size) {
    if (!layout || size > ((CLASSES - 1) * CLASS_BYTES) + SPARE_BYTES)
        return real_malloc(size);
    if (!own.pools && (own.pools = real_malloc(CLASSES * sizeof(Pool))))
        for (size_t i = 0; i < CLASSES; i++)
            own.pools[i] = (Pool){0};
    if (!own.pools)
        return real_malloc(size);
    size_t class = (size + CLASS_BYTES - 1 - SPARE_BYTES) / CLASS_BYTES;
    Pool *pool = &own.pools[class];
    if (!pool->count)
        fill(pool, (class * CLASS_BYTES) + SPARE_BYTES);
    return pool->count ? pool->blocks[--pool->count] : NULL;
}

__attribute__((constructor)) static void start(void) {
    /* libc's own is asked for, since bash has another of this name. */
    char *(*get)(const char *) = (char *(*)(const char *))dlsym(RTLD_NEXT, "getenv");
    const char *number = get(SHUFFLE_LAYOUT_VARIABLE);
    const char *missed = get(SHUFFLE_MISSED_VARIABLE);
    layout = number ? strtoull(number, NULL, 10) : 0;
    void *(*in_effect)(size_t) = (void *(*)(size_t))dlsym(RTLD_DEFAULT, "malloc");
    free(in_effect(1));
    /* A system call, so that an experiment's journal does not undo it. */
    if (layout && missed && !own.pools)
        syscall(SYS_mkdirat, AT_FDCWD, missed, S_IRWXU);
}
