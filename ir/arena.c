#include "ir/arena.h"

#include <sys/mman.h>

/* Pages double, since an import has an arena for each function. Large IR ends up in the kernel's
 * huge pages: in small ones, the faults take a fifth of a far seek. */
enum { FIRST_PAGE_BYTES = 1 << 12, HUGE_PAGE_BYTES = 1 << 21 };

void ir_prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = (0 - (uintptr_t)memory) % HUGE_PAGE_BYTES;
    if (size >= skipped + HUGE_PAGE_BYTES)
        madvise((char *)memory + skipped, size - skipped, MADV_HUGEPAGE);
}

void ir_arena_add_page(IrArena *arena, size_t least) {
    size_t doubled = arena->page ? 2 * (sizeof(IrArenaPage) + arena->page->size) : FIRST_PAGE_BYTES;
    size_t bytes = MAX(sizeof(IrArenaPage) + least, MIN(doubled, (size_t)HUGE_PAGE_BYTES));
    bool is_huge = bytes >= HUGE_PAGE_BYTES;
    IrArenaPage *page = g_aligned_alloc(1, bytes, is_huge ? HUGE_PAGE_BYTES : sizeof(void *));
    ir_prefer_huge_pages(page, bytes);
    *page = (IrArenaPage){arena->page, bytes - sizeof *page};
    *arena = (IrArena){page, 0};
}

void ir_arena_release(IrArena *arena, IrArena mark) {
    while (arena->page != mark.page) {
        IrArenaPage *page = arena->page;
        arena->page = page->previous;
        g_aligned_free(page);
    }
    arena->used = mark.used;
}
