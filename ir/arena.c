#include "ir/arena.h"

/* Pages double, since an import has an arena for each function. */
enum { FIRST_PAGE_BYTES = 1 << 12, MAX_PAGE_BYTES = 1 << 18 };

struct IrArenaPage {
    IrArenaPage *previous;
    size_t size;
    char data[];
};

void *ir_arena_alloc(IrArena *arena, size_t size) {
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (!arena->page || arena->page->size - arena->used < size) {
        size_t doubled = arena->page ? 2 * arena->page->size : FIRST_PAGE_BYTES;
        size_t capacity = MAX(size, MIN(doubled, (size_t)MAX_PAGE_BYTES));
        IrArenaPage *page = g_malloc(sizeof *page + capacity);
        page->previous = arena->page;
        page->size = capacity;
        *arena = (IrArena){page, 0};
    }
    void *memory = arena->page->data + arena->used;
    arena->used += size;
    return memset(memory, 0, size);
}

char *ir_arena_string(IrArena *arena, IrSlice text) {
    char *copy = ir_arena_alloc(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    return copy;
}

void ir_arena_release(IrArena *arena, IrArena mark) {
    while (arena->page != mark.page) {
        IrArenaPage *page = arena->page;
        arena->page = page->previous;
        g_free(page);
    }
    arena->used = mark.used;
}
