/* The inside of a mirror, shared by ir/model.c and ir/apply.c. */
#ifndef IR_STORE_H
#define IR_STORE_H

#include "ir/arena.h"
#include "ir/model.h"

/* Node numbers are sparse in a long run, so the table has pages that are made on demand. */
enum { IR_PAGE_BITS = 9, IR_PAGE_NODES = 1 << IR_PAGE_BITS };

struct Ir {
    IrTerms *terms;
    IrArena arena;
    GPtrArray *pages;
    IrOp *first_root, *last_root;
    size_t op_count;

    IrEditReader reader;
    bool journaling;
    GArray *writes; /* what undoing needs: each store to the mirror, with the old bytes */
    GArray *marks;  /* where each undoable step starts */
};

static inline IrNode *ir_store_node(const Ir *ir, uint32_t id) {
    uint32_t index = id >> IR_PAGE_BITS;
    IrNode **page = index < ir->pages->len ? ir->pages->pdata[index] : NULL;
    return page ? page[id % IR_PAGE_NODES] : NULL;
}

static inline void *ir_store_live(const Ir *ir, uint32_t id, IrNodeKind kind) {
    IrNode *node = ir_store_node(ir, id);
    return node && node->kind == kind && !node->erased ? node : NULL;
}

typedef struct {
    void *address;
    uint64_t old;
    size_t size;
} IrWrite;

typedef struct {
    guint write_count;
    IrArena arena;
} IrMark;

#endif
