/* The C++ stacks from which the IR is changed. The probe sends addresses, and irstep reads the line
 * tables. All of it is for the holder of the lock. */
#ifndef PROBE_LINK_STACKS_H
#define PROBE_LINK_STACKS_H

#include "probe/link/machine.h"
#include "probe/link/ring.h"

#include <limits.h>
#include <link.h>
#include <unwind.h>

enum {
    STACKS_DEPTH =
        RING_MOST_NUMBERS - 2, /* enough to get out of MLIR's builders when nothing is inlined */
    STACKS_PATHS = 1 << 17,
};

/* The innermost frames of a stack that has been unwound before. */
typedef struct {
    uint64_t hash;        /* of their return addresses; 0 in a free place */
    uint32_t frame_words; /* from the last of those to the next; 0 at the end of the stack */
    bool must_unwind;     /* the frame's size varies, or the address is not at its top */
    bool has_lines;       /* at the end: one of the frames is in a binary with line tables */
} StackPath;

typedef struct {
    uintptr_t start, end;
    bool has_lines;
} StackBinary;

/* It starts as zeros. */
typedef struct {
    StackPath *paths; /* NULL until a binary has line tables */
    uint32_t path_count, binary_count;
    unsigned long long loads; /* the dynamic linker's count, when irstep was last told */
    const void *limit;        /* frames above it led to the innermost driver or pass manager */
    StackBinary binaries[WIRE_ANSWER_BYTES];
} Stacks;

typedef struct {
    Stacks *stacks;
    Ring *ring;
    bool has_news;
} StackListing;

static inline int stacks_send_binary(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    StackListing *listing = (StackListing *)context;
    Stacks *stacks = listing->stacks;
    if (!listing->has_news && info->dlpi_adds == stacks->loads)
        return 1;
    if (!listing->has_news)
        stacks->binary_count = 0;
    listing->has_news = true;
    stacks->loads = info->dlpi_adds;
    char path[PATH_MAX];
    if (!realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", path))
        return 0;
    StackBinary binary = {UINTPTR_MAX, 0, false};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && start < binary.start)
            binary.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > binary.end)
            binary.end = start + segment->p_memsz;
    }
    const uint64_t numbers[] = {listing->ring->process, stacks->binary_count, info->dlpi_addr,
                                binary.start, binary.end};
    ring_send(listing->ring, WIRE_BINARY, numbers, 5, path, strlen(path));
    stacks->binaries[stacks->binary_count++] = binary;
    return stacks->binary_count == WIRE_ANSWER_BYTES;
}

/* Tells irstep of the process's binaries if one has been loaded since the last call, and hears
 * which have line tables. */
static inline void stacks_list_binaries(Stacks *stacks, Ring *ring) {
    StackListing listing = {stacks, ring, false};
    dl_iterate_phdr(stacks_send_binary, &listing);
    if (!listing.has_news)
        return;
    ring_wait(ring, WIRE_WAITING_FOR_ANSWER);
    bool any = false;
    for (uint32_t i = 0; i < stacks->binary_count; i++)
        any |= stacks->binaries[i].has_lines = ring->control->answer[i] == 1;
    free(stacks->paths);
    stacks->paths = any ? (StackPath *)calloc(STACKS_PATHS, sizeof(StackPath)) : NULL;
    stacks->path_count = 0;
}

static inline uint64_t stacks_extend(uint64_t hash, uintptr_t address) {
    hash = (hash ^ address) * 0x9e3779b97f4a7c15;
    return (hash ^ (hash >> 29)) | 1;
}

static inline uint64_t stacks_seed(const Ring *ring) {
    return stacks_extend(0, (uintptr_t)ring->process << 1);
}

/* Its place, which is free if it is not known. */
static inline StackPath *stacks_path(const Stacks *stacks, uint64_t hash) {
    size_t place = (hash >> 32) % STACKS_PATHS;
    while (stacks->paths[place].hash && stacks->paths[place].hash != hash)
        place = (place + 1) % STACKS_PATHS;
    return &stacks->paths[place];
}

typedef struct {
    uintptr_t from, limit;
    size_t count;
    uintptr_t addresses[STACKS_DEPTH], tops[STACKS_DEPTH];
} StackTrace;

static inline _Unwind_Reason_Code stacks_add_frame(struct _Unwind_Context *frame, void *context) {
    StackTrace *trace = (StackTrace *)context;
    uintptr_t top = _Unwind_GetCFA(frame);
    if (top < trace->from)
        return _URC_NO_REASON;
    if (top > trace->limit || trace->count == STACKS_DEPTH)
        return _URC_END_OF_STACK;
    trace->addresses[trace->count] = _Unwind_GetIP(frame);
    trace->tops[trace->count++] = top;
    return _URC_NO_REASON;
}

static inline bool stacks_has_lines(const Stacks *stacks, const StackTrace *trace) {
    for (const StackBinary *binary = stacks->binaries;
         binary < stacks->binaries + stacks->binary_count; binary++)
        for (size_t i = 0; binary->has_lines && i < trace->count; i++)
            if (binary->start <= trace->addresses[i] && trace->addresses[i] < binary->end)
                return true;
    return false;
}

static inline void stacks_send(Ring *ring, uint64_t hash, const StackTrace *trace) {
    uint64_t numbers[2 + STACKS_DEPTH] = {ring->process, hash};
    memcpy(numbers + 2, trace->addresses, sizeof trace->addresses);
    ring_send(ring, WIRE_STACK, numbers, 2 + trace->count, NULL, 0);
}

static inline uint64_t stacks_unwind(Stacks *stacks, Ring *ring, const void *from) {
    StackTrace trace = {(uintptr_t)from, (uintptr_t)stacks->limit, 0, {0}, {0}};
    _Unwind_Backtrace(stacks_add_frame, &trace);
    if (stacks->path_count > STACKS_PATHS / 2) {
        memset(stacks->paths, 0, STACKS_PATHS * sizeof(StackPath));
        stacks->path_count = 0;
    }
    uint64_t hash = stacks_seed(ring);
    for (size_t i = 0; i < trace.count; i++) {
        hash = stacks_extend(hash, trace.addresses[i]);
        StackPath *path = stacks_path(stacks, hash);
        bool is_end = i + 1 == trace.count;
        uint32_t words = is_end ? 0 : (trace.tops[i + 1] - trace.tops[i]) / sizeof(uintptr_t);
        bool is_new = !path->hash || path->frame_words != words;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
        bool is_at_top =
            MACHINE_PUSHES_RETURN && ((const uintptr_t *)trace.tops[i])[-1] == trace.addresses[i];
        path->must_unwind |= !is_at_top || (path->hash && is_new);
        stacks->path_count += !path->hash;
        path->hash = hash;
        path->frame_words = words;
        if (is_end && is_new && (path->has_lines = stacks_has_lines(stacks, &trace)))
            stacks_send(ring, hash, &trace);
        if (is_end)
            return path->has_lines ? hash : 0;
    }
    return 0;
}

/* What irstep calls the caller's stack, or 0 if none of its frames has line tables. stacks->paths
 * must be set. Only a new stack is unwound: a known one is followed by the sizes of its frames. */
__attribute__((noinline, unused, no_sanitize_address)) static uint64_t stacks_take(Stacks *stacks,
                                                                                   Ring *ring) {
    const uintptr_t *from = (const uintptr_t *)__builtin_dwarf_cfa();
    uint64_t hash = stacks_seed(ring);
    for (const uintptr_t *top = from; (uintptr_t)top <= (uintptr_t)stacks->limit;) {
        hash = stacks_extend(hash, top[-1]);
        const StackPath *path = stacks_path(stacks, hash);
        if (!path->hash || path->must_unwind)
            break;
        if (!path->frame_words)
            return path->has_lines ? hash : 0;
        top += path->frame_words;
    }
    uint64_t name = stacks_unwind(stacks, ring, from);
    __asm__ volatile("" : "+r"(name)); /* not a tail call, which would give up this frame */
    return name;
}

/* Counts a change to the IR, and pauses in it if irstep has asked for that. */
static inline void stacks_count_call(const Ring *ring) {
    WireControl *control = ring->control;
    if (++control->calls == __atomic_load_n(&control->pause_at_call, __ATOMIC_RELAXED)) {
        control->running_address = 0;
        ring_wait(ring, WIRE_PAUSED_BEFORE_ATTEMPT);
    }
}

#endif
