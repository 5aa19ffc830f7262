#include "ir/arena.h"

#include <sys/mman.h>

/* Pages double, since an import has an arena for each function. Large IR ends up in the kernel's
 * huge pages: in small ones, the faults take a fifth of a far seek. */
enum { FIRST_PAGE_BYTES = 1 << 12, HUGE_PAGE_BYTES = 1 << 21 };

struct IrArenaPage {
    IrArenaPage *previous;
    size_t size;
    char data[];
};

void ir_prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = (0 - (uintptr_t)memory) % HUGE_PAGE_BYTES;
    if (size >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)memory + skipped, size - skipped, MADV_HUGEPAGE);
}

static void add_page(IrArena *arena, size_t least) {
    size_t doubled = arena->page ? 2 * (sizeof(IrArenaPage) + arena->page->size) : FIRST_PAGE_BYTES;
    size_t bytes = MAX(sizeof(IrArenaPage) + least, MIN(doubled, (size_t)HUGE_PAGE_BYTES));
    bool is_huge = bytes >= HUGE_PAGE_BYTES;
    IrArenaPage *page = g_aligned_alloc(1, bytes, is_huge ? HUGE_PAGE_BYTES : sizeof(void *));
    ir_prefer_huge_pages(page, bytes);
    *page = (IrArenaPage){arena->page, bytes - sizeof *page};
    *arena = (IrArena){page, 0};
}

void *ir_arena_alloc(IrArena *arena, size_t size) {
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (!arena->page || arena->page->size - arena->used < size)
        add_page(arena, size);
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
        g_aligned_free(page);
    }
    arena->used = mark.used;
}
