#include "probe/patched/patch/code.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-security.MmapWriteExec): other threads run the code beside a patch.
// NOLINTBEGIN(performance-no-int-to-ptr): addresses are rounded as numbers.

enum {
    AREA_BYTES = 1 << 16, /* a multiple of every size of page */
    SEARCH_STEPS = 256,
    MOST_AREAS = 64,
};

typedef struct {
    uint8_t *start;
    size_t used;
} Area;

static uintptr_t round_down(uintptr_t number, size_t unit) {
    return number & -(uintptr_t)unit;
}

static bool reaches(const CodeJump *jump, const uint8_t *function, const uint8_t *area) {
    return labs((intptr_t)area - (intptr_t)function) < jump->reach - AREA_BYTES;
}

/* An older kernel takes MAP_FIXED_NOREPLACE for a hint. */
static uint8_t *map_near(const uint8_t *function, const CodeJump *jump) {
    intptr_t step = jump->reach / SEARCH_STEPS;
    for (intptr_t distance = step; distance < jump->reach; distance += step) {
        for (intptr_t sign = -1; sign <= 1; sign += 2) {
            uintptr_t place =
                round_down((uintptr_t)((intptr_t)function + (sign * distance)), AREA_BYTES);
            void *area = mmap((void *)place, AREA_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
            if (area != MAP_FAILED && reaches(jump, function, area))
                return area;
            if (area != MAP_FAILED)
                munmap(area, AREA_BYTES);
        }
    }
    return NULL;
}

static Stub *stub_near(const uint8_t *function, const CodeJump *jump) {
    static Area areas[MOST_AREAS];
    for (Area *area = areas; area < areas + MOST_AREAS; area++) {
        if (!area->start && !(area->start = map_near(function, jump)))
            return NULL;
        size_t offset = round_down(area->used + jump->alignment - 1, jump->alignment);
        if (offset + sizeof(Stub) <= AREA_BYTES && reaches(jump, function, area->start)) {
            area->used = offset + sizeof(Stub);
            return (Stub *)(area->start + offset);
        }
    }
    return NULL;
}

static void flush(void *start, size_t size) {
    __builtin___clear_cache((char *)start, (char *)start + size);
}

/* On Arm the page no longer checks where indirect branches land, since a stub that is far away
 * comes back by one. */
static bool apply(void **function, Stub *stub, const CodeChange *change) {
    uint8_t *at = (uint8_t *)*function + change->offset;
    uint8_t *page = (uint8_t *)round_down((uintptr_t)at, (size_t)getpagesize());
    size_t length = (size_t)(at + change->size - page);
    if (mprotect(page, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    flush(stub, sizeof *stub);
    *function = stub->moved;
    memcpy(at, change->bytes, change->size);
    flush(at, change->size);
    mprotect(page, length, PROT_READ | PROT_EXEC);
    return true;
}

// NOLINTEND(performance-no-int-to-ptr)
// NOLINTEND(clang-analyzer-security.MmapWriteExec)

const char *patch_function(void **function, size_t size, PatchTarget target) {
    const CodeJump *jump = CODE_JUMPS;
    Stub *stub = NULL;
    while (jump->reach && !(stub = stub_near(*function, jump)))
        jump++;
    if (!stub)
        return "no memory near it is free for code";
    stub->self = stub;
    stub->target = target;
    stub->destination = target.observer  ? (void *)code_enter_observer
                        : target.wrapper ? (void *)code_enter_wrapper
                                         : target.replacement;
    CodeChange change = {0};
    if (!code_divert(*function, size, jump, stub, &change))
        return "irstep cannot move its first instructions";
    return apply(function, stub, &change) ? NULL
                                          : "the system does not let irstep write to its code";
}

__attribute__((used)) uintptr_t patch_run_wrapper(Call *call, const Stub *stub) {
    call->result = 0;
    call->symbol = stub->target.symbol;
    stub->target.wrapper(call);
    return call->result;
}
