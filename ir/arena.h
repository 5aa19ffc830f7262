/* Memory that is given back all at once, or newest first when a step is undone. */
#ifndef IR_ARENA_H
#define IR_ARENA_H

#include "ir/bytes.h"

typedef struct IrArenaPage IrArenaPage;

/* A zeroed arena is empty, and a copy of an arena marks a point to release back to. */
typedef struct {
    IrArenaPage *page;
    size_t used;
} IrArena;

/* Zeroed, and aligned for pointers. */
void *ir_arena_alloc(IrArena *arena, size_t size);
char *ir_arena_string(IrArena *arena, IrSlice text);
void ir_arena_release(IrArena *arena, IrArena mark);

/* For fresh memory that will be filled from its start. */
void ir_prefer_huge_pages(void *memory, size_t size);

#endif
