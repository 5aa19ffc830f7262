/* Stands in for malloc. A buffer starts full of garbage and has fences around it, and one that is
 * freed is kept for a while, full of garbage again. */
#include "debugger/execute/runtime/inside.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

enum { FENCE_BYTES = 256, ALIGNMENT = 256, MAX_KEPT_BYTES = 32 * MEGABYTE };

/* Unlikely numbers, since they also tell a Block from other memory. */
typedef enum { LIVE = 0x1b57e900, GIVEN, ON_STACK, FREED } State;

/* It stands just before the first of the two fences. */
typedef struct Block {
    TAILQ_ENTRY(Block) link;
    void *start;
    size_t size;
    State state;
} Block;

typedef struct {
    TAILQ_HEAD(Blocks, Block) blocks;
    size_t bytes;
} List;

static struct {
    List live, kept;
    unsigned char garbage;
} heap = {.live.blocks = TAILQ_HEAD_INITIALIZER(heap.live.blocks),
          .kept.blocks = TAILQ_HEAD_INITIALIZER(heap.kept.blocks)};

static size_t cost(const Block *block) {
    return block->size + (size_t)3 * FENCE_BYTES;
}

static void add(List *list, Block *block) {
    TAILQ_INSERT_TAIL(&list->blocks, block, link);
    list->bytes += cost(block);
}

static void take(List *list, Block *block) {
    TAILQ_REMOVE(&list->blocks, block, link);
    list->bytes -= cost(block);
}

static void release_first(List *list) {
    Block *block = TAILQ_FIRST(&list->blocks);
    take(list, block);
    block->state = FREED;
    free(block->start);
}

void heap_start(unsigned char garbage) {
    while (heap.live.bytes)
        release_first(&heap.live);
    while (heap.kept.bytes)
        release_first(&heap.kept);
    heap.garbage = garbage;
}

static unsigned char *data_of(const Block *block) {
    return (unsigned char *)(block + 1) + FENCE_BYTES;
}

void *irstep_aligned_alloc(size_t alignment, size_t size) {
    alignment = MAX(alignment, (size_t)ALIGNMENT);
    size_t lead = roundup(sizeof(Block) + FENCE_BYTES, alignment);
    void *start = NULL;
    if (size > INT64_MAX)
        call_end(RUNTIME_NEGATIVE_SIZE);
    if (size + heap.live.bytes > MAX_HEAP_BYTES ||
        posix_memalign(&start, alignment, lead + size + FENCE_BYTES) != 0)
        call_end(RUNTIME_TOO_LARGE);
    char *data = (char *)memset(start, heap.garbage, lead + size + FENCE_BYTES) + lead;
    Block *block = (Block *)(data - FENCE_BYTES) - 1;
    *block = (Block){.start = start, .size = size, .state = LIVE};
    add(&heap.live, block);
    return data;
}

void *irstep_malloc(size_t size) {
    return irstep_aligned_alloc(ALIGNMENT, size);
}

void irstep_keep(void *data) {
    (void)data;
}

void irstep_on_stack(void *data) {
    Block *block = TAILQ_LAST(&heap.live.blocks, Blocks);
    if (block && (size_t)((unsigned char *)data - data_of(block)) <= block->size)
        block->state = ON_STACK;
}

void *irstep_alloca(size_t size) {
    void *data = irstep_malloc(size);
    irstep_on_stack(data);
    return data;
}

void heap_give_newest(void) {
    TAILQ_LAST(&heap.live.blocks, Blocks)->state = GIVEN;
}

bool heap_is_garbage(const void *data, size_t size) {
    const unsigned char *bytes = data;
    return !size || (*bytes == heap.garbage && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void check_block(const Block *block) {
    const unsigned char *data = data_of(block);
    if (!heap_is_garbage(data - FENCE_BYTES, FENCE_BYTES) ||
        !heap_is_garbage(data + block->size, FENCE_BYTES))
        call_end(RUNTIME_OVERRAN);
    if (block->state == FREED && !heap_is_garbage(data, block->size))
        call_end(RUNTIME_USED_FREED);
}

void irstep_free(void *data) {
    if (!data)
        return;
    Block *block = (Block *)((char *)data - FENCE_BYTES) - 1;
    if (block->state != LIVE && block->state != GIVEN)
        call_end(RUNTIME_FREED_WRONGLY);
    check_block(block);
    take(&heap.live, block);
    while (heap.kept.bytes > MAX_KEPT_BYTES) {
        check_block(TAILQ_FIRST(&heap.kept.blocks));
        release_first(&heap.kept);
    }
    memset(data, heap.garbage, block->size);
    block->state = FREED;
    add(&heap.kept, block);
}

int64_t heap_check(const RuntimeSlot *slots, uint32_t count) {
    int64_t lost = 0;
    const Block *block;
    TAILQ_FOREACH(block, &heap.kept.blocks, link) {
        check_block(block);
    }
    TAILQ_FOREACH(block, &heap.live.blocks, link) {
        check_block(block);
        bool is_lost = block->state == LIVE;
        for (uint32_t i = 0; is_lost && i < count; i++)
            is_lost = (void *)slots[i].allocated != data_of(block);
        lost += is_lost;
    }
    return lost;
}

static const Block *find(const List *list, const void *data) {
    const Block *block;
    TAILQ_FOREACH(block, &list->blocks, link) {
        if (data_of(block) == data)
            return block;
    }
    return NULL;
}

bool heap_is_new(const void *data) {
    const Block *block = find(&heap.live, data);
    return block && block->state == LIVE;
}

bool heap_is_gone(const void *data) {
    const Block *block = find(&heap.live, data);
    return block ? block->state == ON_STACK : find(&heap.kept, data) != NULL;
}
