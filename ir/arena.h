/* Memory that is given back all at once, or newest first when a step is undone. */
#ifndef IR_ARENA_H
#define IR_ARENA_H

#include "ir/bytes.h"

typedef struct IrArenaPage {
    struct IrArenaPage *previous;
    size_t size;
    char data[];
} IrArenaPage;

/* A zeroed arena is empty, and a copy of an arena marks a point to release back to. */
typedef struct {
    IrArenaPage *page;
    size_t used;
} IrArena;

/* For ir_arena_alloc alone. */
void ir_arena_add_page(IrArena *arena, size_t least);

/* Zeroed, and aligned for pointers. */
static inline void *ir_arena_alloc(IrArena *arena, size_t size) {
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (!arena->page || arena->page->size - arena->used < size)
        ir_arena_add_page(arena, size);
    void *memory = arena->page->data + arena->used;
    arena->used += size;
    return memset(memory, 0, size);
}

static inline char *ir_arena_string(IrArena *arena, IrSlice text) {
    char *copy = ir_arena_alloc(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    return copy;
}

void ir_arena_release(IrArena *arena, IrArena mark);

/* For fresh memory that will be filled from its start. */
void ir_prefer_huge_pages(void *memory, size_t size);

#endif
