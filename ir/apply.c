#include "ir/apply.h"

#include "ir/store.h"

enum { MAX_JOURNAL_WRITES = 8 << 20, CACHE_LINE = 64 };

static inline void remember(Ir *ir, void *address, size_t size) {
    if (!ir->journaling)
        return;
    IrWrite write = {address, 0, size};
    memcpy(&write.old, address, size);
    g_array_append_val(ir->writes, write);
}

/* Every store to something older than the current edit goes through here, so undo is generic. */
#define SET(ir, field, value)                                                                      \
    do {                                                                                           \
        _Static_assert(sizeof(__typeof__(field)) <= sizeof(uint64_t), "too wide for the journal"); \
        __typeof__(field) *set_target = &(field);                                                  \
        remember(ir, (void *)set_target, sizeof(__typeof__(field)));                               \
        *set_target = (value);                                                                     \
    } while (0)

/* Ops and blocks form the same kind of list. NULL for `after` means the front. */
#define LINK_RUN(ir, head, tail, after, first, last)                                               \
    do {                                                                                           \
        SET(ir, (first)->previous, after);                                                         \
        SET(ir, (last)->next, (after) ? (after)->next : *(head));                                  \
        SET(ir, *((after) ? &(after)->next : (head)), first);                                      \
        SET(ir, *((last)->next ? &(last)->next->previous : (tail)), last);                         \
    } while (0)

#define UNLINK_RUN(ir, head, tail, first, last)                                                    \
    do {                                                                                           \
        SET(ir, *((first)->previous ? &(first)->previous->next : (head)), (last)->next);           \
        SET(ir, *((last)->next ? &(last)->next->previous : (tail)), (first)->previous);            \
    } while (0)

static void link_ops(Ir *ir, IrBlock *block, IrOp *after, IrOp *first, IrOp *last) {
    IrOp **head = block ? &block->first : &ir->first_root;
    IrOp **tail = block ? &block->last : &ir->last_root;
    LINK_RUN(ir, head, tail, after, first, last);
}

static void unlink_ops(Ir *ir, IrBlock *block, IrOp *first, IrOp *last) {
    IrOp **head = block ? &block->first : &ir->first_root;
    IrOp **tail = block ? &block->last : &ir->last_root;
    UNLINK_RUN(ir, head, tail, first, last);
}

static void link_block(Ir *ir, IrRegion *region, IrBlock *after, IrBlock *block) {
    SET(ir, block->region, region);
    LINK_RUN(ir, &region->first, &region->last, after, block, block);
}

static void unlink_block(Ir *ir, IrBlock *block) {
    UNLINK_RUN(ir, &block->region->first, &block->region->last, block, block);
}

/* Gives `node` its number, which must be free or belong to something erased. */
static bool enter(Ir *ir, IrNode *node, uint32_t id, IrNodeKind kind) {
    const IrNode *old = ir_store_node(ir, id);
    if (id == 0 || (old && !old->erased))
        return false;
    uint32_t index = id >> IR_PAGE_BITS;
    if (index >= ir->pages->len)
        g_ptr_array_set_size(ir->pages, (gint)index + 1);
    if (!ir->pages->pdata[index])
        ir->pages->pdata[index] = (void *)g_new0(IrNode *, IR_PAGE_NODES);
    IrNode **page = (IrNode **)ir->pages->pdata[index];
    *node = (IrNode){.id = id, .kind = kind};
    SET(ir, page[id % IR_PAGE_NODES], node);
    return true;
}

static const IrForm *fitting_form(Ir *ir, const IrEdit *edit) {
    const IrForm *form = ir_form(ir->terms, edit->form);
    return form && form->operand_count == edit->operand_count &&
                   form->successor_count == edit->successor_count
               ? form
               : NULL;
}

static const uint32_t *copy_refs(Ir *ir, const IrEdit *edit) {
    size_t size = ((size_t)edit->operand_count + edit->successor_count) * sizeof(uint32_t);
    return size ? memcpy(ir_arena_alloc(&ir->arena, size), edit->refs, size) : NULL;
}

static bool find_op_place(Ir *ir, const IrEdit *edit, IrBlock **block, IrOp **after) {
    *block = ir_store_live(ir, edit->parent, IR_NODE_BLOCK);
    *after = ir_store_live(ir, edit->after, IR_NODE_OP);
    return (*block || !edit->parent) && (*after ? (*after)->block == *block : !edit->after);
}

static bool insert_op(Ir *ir, const IrEdit *edit, IrStamp stamp) {
    IrBlock *block;
    IrOp *after;
    const IrForm *form = fitting_form(ir, edit);
    if (!form || form->result_count != edit->value_count ||
        !find_op_place(ir, edit, &block, &after))
        return false;
    IrOp *op = ir_arena_alloc(&ir->arena, sizeof *op + (form->result_count * sizeof(IrValue)) +
                                              (form->region_count * sizeof(IrRegion)));
    if (!enter(ir, &op->node, edit->node, IR_NODE_OP))
        return false;
    op->block = block;
    op->form = form;
    op->refs = copy_refs(ir, edit);
    op->results = (void *)(op + 1);
    op->regions = (void *)(op->results + form->result_count);
    op->location = edit->location;
    op->stamp = stamp;
    op->flags = edit->flags;
    for (uint32_t i = 0; i < form->region_count; i++)
        op->regions[i].op = op;
    for (uint32_t i = 0; i < form->result_count; i++) {
        IrValue *result = &op->results[i];
        *result = (IrValue){.name = ir_arena_string(&ir->arena, edit->values[i].name),
                            .owner = &op->node,
                            .index = i,
                            .type = form->result_types[i]};
        if (!enter(ir, &result->node, edit->values[i].node, IR_NODE_VALUE))
            return false;
    }
    link_ops(ir, block, after, op, op);
    SET(ir, ir->op_count, ir->op_count + 1);
    return true;
}

/* Passes mostly go through a block in order, and a far seek mostly waits for memory. */
static void prefetch_next(const IrOp *op) {
    for (size_t offset = 0; op->next && offset < sizeof *op + sizeof(IrValue) + CACHE_LINE;
         offset += CACHE_LINE)
        __builtin_prefetch((const char *)op->next + offset);
}

static bool update_op(Ir *ir, const IrEdit *edit, uint32_t step) {
    IrOp *op = ir_store_live(ir, edit->node, IR_NODE_OP);
    const IrForm *form = fitting_form(ir, edit);
    if (!op || !form || form->result_count != op->form->result_count ||
        form->region_count != op->form->region_count)
        return false;
    prefetch_next(op);
    SET(ir, op->form, form);
    SET(ir, op->refs, copy_refs(ir, edit));
    SET(ir, op->flags, edit->flags);
    SET(ir, op->stamp.touched, step);
    if (memcmp(&op->location, &edit->location, sizeof op->location) != 0) {
        SET(ir, op->location.file, edit->location.file);
        SET(ir, op->location.line, edit->location.line);
        SET(ir, op->location.column, edit->location.column);
        SET(ir, op->location.text, edit->location.text);
    }
    for (uint32_t i = 0; i < form->result_count; i++)
        if (op->results[i].type != form->result_types[i])
            SET(ir, op->results[i].type, form->result_types[i]);
    return true;
}

static bool set_operand(Ir *ir, const IrEdit *edit, uint32_t step) {
    IrOp *op = ir_store_live(ir, edit->node, IR_NODE_OP);
    if (!op || edit->operand >= op->form->operand_count)
        return false;
    SET(ir, ((uint32_t *)op->refs)[edit->operand], edit->value);
    SET(ir, op->stamp.touched, step);
    return true;
}

/* The op of `block` that holds `inner`, if there is one. */
static const IrOp *holder_in(const IrBlock *block, const IrOp *inner) {
    while (inner && inner->block != block)
        inner = ir_op_parent(inner);
    return inner;
}

/* Gives the block another's number, name and arguments. */
static void become(Ir *ir, IrBlock *block, const IrBlock *other) {
    IrNode **page = (IrNode **)ir->pages->pdata[other->node.id >> IR_PAGE_BITS];
    SET(ir, page[other->node.id % IR_PAGE_NODES], &block->node);
    SET(ir, block->node.id, other->node.id);
    SET(ir, block->name, other->name);
    SET(ir, block->arguments, other->arguments);
    SET(ir, block->argument_count, other->argument_count);
    for (uint32_t i = 0; i < block->argument_count; i++)
        SET(ir, block->arguments[i]->owner, &block->node);
}

/* Exchanges all but their ops. `left` must not come right after `right`. */
static void trade_blocks(Ir *ir, IrBlock *left, IrBlock *right) {
    IrBlock old_left = *left;
    IrBlock old_right = *right;
    unlink_block(ir, left);
    unlink_block(ir, right);
    link_block(ir, old_left.region, old_left.previous, right);
    link_block(ir, old_right.region, old_right.previous == left ? right : old_right.previous, left);
    become(ir, left, &old_right);
    become(ir, right, &old_left);
}

/* Whether more than one op, and more than the rest, stand from `first` to the end of its block. */
static bool starts_larger_part(const IrOp *first) {
    const IrOp *ahead = first->next;
    for (const IrOp *behind = first->previous; behind && ahead; behind = behind->previous)
        ahead = ahead->next;
    return ahead != NULL;
}

/* Lowering loops to branches splits a long block at each loop, and so moves most of it each time.
 * Here those ops stay, their block becomes the empty one, and the few before them move instead. */
static void split_block(Ir *ir, IrOp *first, IrBlock *empty, uint32_t step) {
    IrBlock *full = first->block;
    IrOp *head = full->first;
    IrOp *head_last = first->previous;
    if (empty->next == full)
        trade_blocks(ir, empty, full);
    else
        trade_blocks(ir, full, empty);
    SET(ir, empty->filled, full->filled);
    SET(ir, full->filled, step);
    if (!head_last)
        return;
    for (IrOp *op = head; op != first; op = op->next)
        SET(ir, op->block, empty);
    unlink_ops(ir, full, head, head_last);
    link_ops(ir, empty, NULL, head, head_last);
}

static bool move_ops(Ir *ir, const IrEdit *edit, uint32_t step) {
    IrBlock *block;
    IrOp *after;
    IrOp *first = ir_store_live(ir, edit->node, IR_NODE_OP);
    IrOp *last = ir_store_live(ir, edit->last, IR_NODE_OP);
    if (!first || !last || !find_op_place(ir, edit, &block, &after))
        return false;
    const IrOp *holder = block ? holder_in(first->block, block->region->op) : NULL;
    IrBlock *from = first->block;
    if (from && block && !block->first && !holder && last == from->last &&
        starts_larger_part(first)) {
        split_block(ir, first, block, step);
        return true;
    }
    for (IrOp *op = first;; op = op->next) {
        if (!op || op == after || op == holder)
            return false;
        if (from == block)
            SET(ir, op->stamp.reorders, op->stamp.reorders + 1);
        SET(ir, op->block, block);
        SET(ir, op->stamp.touched, step);
        if (op == last)
            break;
    }
    unlink_ops(ir, from, first, last);
    link_ops(ir, block, after, first, last);
    return true;
}

static void mark_block_erased(Ir *ir, IrBlock *block) {
    SET(ir, block->node.erased, true);
    for (uint32_t i = 0; i < block->argument_count; i++)
        SET(ir, block->arguments[i]->node.erased, true);
}

static void mark_ops_erased(Ir *ir, const IrOp *top) {
    size_t count = 0;
    for (IrOp *op = (IrOp *)top; op; op = (IrOp *)ir_op_walk(top, op), count++) {
        SET(ir, op->node.erased, true);
        for (uint32_t i = 0; i < op->form->result_count; i++)
            SET(ir, op->results[i].node.erased, true);
        for (uint32_t i = 0; i < op->form->region_count; i++)
            for (IrBlock *block = op->regions[i].first; block; block = block->next)
                mark_block_erased(ir, block);
    }
    SET(ir, ir->op_count, ir->op_count - count);
}

static bool erase_op(Ir *ir, const IrEdit *edit) {
    IrOp *op = ir_store_live(ir, edit->node, IR_NODE_OP);
    if (!op)
        return false;
    prefetch_next(op);
    unlink_ops(ir, op->block, op, op);
    mark_ops_erased(ir, op);
    return true;
}

static bool set_arguments(Ir *ir, IrBlock *block, const IrEdit *edit) {
    for (uint32_t i = 0; i < block->argument_count; i++)
        SET(ir, block->arguments[i]->node.erased, true);
    IrValue **arguments =
        (IrValue **)ir_arena_alloc(&ir->arena, edit->value_count * sizeof(IrValue *));
    for (uint32_t i = 0; i < edit->value_count; i++) {
        const IrEditValue *given = &edit->values[i];
        arguments[i] = ir_arena_alloc(&ir->arena, sizeof(IrValue));
        *arguments[i] = (IrValue){.name = ir_arena_string(&ir->arena, given->name),
                                  .owner = &block->node,
                                  .index = i,
                                  .type = given->type};
        if (!enter(ir, &arguments[i]->node, given->node, IR_NODE_VALUE))
            return false;
    }
    SET(ir, block->arguments, arguments);
    SET(ir, block->argument_count, edit->value_count);
    return true;
}

static bool find_block_place(Ir *ir, const IrEdit *edit, IrRegion **region, IrBlock **after) {
    IrOp *op = ir_store_live(ir, edit->parent, IR_NODE_OP);
    if (!op || edit->region >= op->form->region_count)
        return false;
    *region = &op->regions[edit->region];
    *after = ir_store_live(ir, edit->after, IR_NODE_BLOCK);
    return *after ? (*after)->region == *region : !edit->after;
}

static bool insert_block(Ir *ir, const IrEdit *edit) {
    IrRegion *region;
    IrBlock *after;
    IrBlock *block = ir_arena_alloc(&ir->arena, sizeof *block);
    if (!find_block_place(ir, edit, &region, &after) ||
        !enter(ir, &block->node, edit->node, IR_NODE_BLOCK))
        return false;
    block->name = ir_arena_string(&ir->arena, edit->name);
    link_block(ir, region, after, block);
    return set_arguments(ir, block, edit);
}

static bool move_block(Ir *ir, IrBlock *block, const IrEdit *edit) {
    IrRegion *region;
    IrBlock *after;
    if (!find_block_place(ir, edit, &region, &after) || after == block ||
        holder_in(block, region->op))
        return false;
    unlink_block(ir, block);
    link_block(ir, region, after, block);
    return true;
}

static bool edit_block(Ir *ir, const IrEdit *edit) {
    IrBlock *block = ir_store_live(ir, edit->node, IR_NODE_BLOCK);
    if (!block)
        return false;
    if (edit->kind == WIRE_EDIT_BLOCK_ARGUMENTS)
        return set_arguments(ir, block, edit);
    if (edit->kind == WIRE_EDIT_BLOCK_MOVE)
        return move_block(ir, block, edit);
    unlink_block(ir, block);
    mark_block_erased(ir, block);
    for (const IrOp *op = block->first; op; op = op->next)
        mark_ops_erased(ir, op);
    return true;
}

static bool rename_node(Ir *ir, const IrEdit *edit) {
    IrValue *value = ir_store_live(ir, edit->node, IR_NODE_VALUE);
    IrBlock *block = ir_store_live(ir, edit->node, IR_NODE_BLOCK);
    if (!value && !block)
        return false;
    SET(ir, *(value ? &value->name : &block->name), ir_arena_string(&ir->arena, edit->name));
    return true;
}

/* A value that came and went within the step is not in the mirror, which is no fault. */
static void replace_value(Ir *ir, const IrEdit *edit) {
    IrValue *value = ir_store_live(ir, edit->node, IR_NODE_VALUE);
    if (value)
        SET(ir, value->replacement, edit->operand_count ? edit->refs[0] : 0);
}

static bool add_orphan(Ir *ir, const IrEdit *edit) {
    const char *name = ir_arena_string(&ir->arena, edit->name);
    IrNode *node;
    if (edit->type) {
        IrValue *value = ir_arena_alloc(&ir->arena, sizeof *value);
        *value = (IrValue){.name = name, .type = edit->type};
        node = &value->node;
    } else {
        IrBlock *block = ir_arena_alloc(&ir->arena, sizeof *block);
        block->name = name;
        node = &block->node;
    }
    if (!enter(ir, node, edit->node, edit->type ? IR_NODE_VALUE : IR_NODE_BLOCK))
        return false;
    node->erased = true;
    return true;
}

static bool apply_edit(Ir *ir, const IrEdit *edit, uint32_t step, IrStamp *stamp) {
    switch (edit->kind) {
    case WIRE_EDIT_OP_INSERT:
        return insert_op(ir, edit, *stamp);
    case WIRE_EDIT_OP_UPDATE:
        return update_op(ir, edit, step);
    case WIRE_EDIT_OP_OPERAND:
        return set_operand(ir, edit, step);
    case WIRE_EDIT_OP_MOVE:
        return move_ops(ir, edit, step);
    case WIRE_EDIT_OP_ERASE:
        return erase_op(ir, edit);
    case WIRE_EDIT_BLOCK_INSERT:
        return insert_block(ir, edit);
    case WIRE_EDIT_BLOCK_ARGUMENTS:
    case WIRE_EDIT_BLOCK_MOVE:
    case WIRE_EDIT_BLOCK_ERASE:
        return edit_block(ir, edit);
    case WIRE_EDIT_RENAME:
        return rename_node(ir, edit);
    case WIRE_EDIT_REPLACE:
        replace_value(ir, edit);
        return true;
    case WIRE_EDIT_ORPHAN:
        return add_orphan(ir, edit);
    case WIRE_EDIT_STAMP:
        *stamp = edit->stamp;
        return true;
    case WIRE_EDIT_CLONE:
        return true;
    }
    return false;
}

static void forget_oldest_steps(Ir *ir, guint count) {
    guint writes = count < ir->marks->len ? g_array_index(ir->marks, IrMark, count).write_count
                                          : ir->writes->len;
    g_array_remove_range(ir->writes, 0, writes);
    g_array_remove_range(ir->marks, 0, count);
    for (guint i = 0; i < ir->marks->len; i++)
        g_array_index(ir->marks, IrMark, i).write_count -= writes;
}

/* Flattened, since a far seek spends half its time here. */
__attribute__((flatten)) bool ir_apply_edits(Ir *ir, IrEdits edits, uint32_t step, bool undoable,
                                             GError **error) {
    if (ir->marks->len && (!undoable || ir->writes->len > MAX_JOURNAL_WRITES))
        forget_oldest_steps(ir, undoable ? ir->marks->len / 2 : ir->marks->len);
    ir->journaling = undoable;
    if (undoable) {
        IrMark mark = {ir->writes->len, ir->arena};
        g_array_append_val(ir->marks, mark);
    }
    IrStamp stamp = {.born = step, .touched = step};
    IrEdit edit;
    ir_edit_reader_open(&ir->reader, edits);
    while (ir_edit_next(&ir->reader, &edit)) {
        if (!apply_edit(ir, &edit, step, &stamp)) {
            error_set(error, ERROR_DAMAGED,
                      "step %u has an edit (kind %u, node %u) that does not fit the IR", step,
                      edit.kind, edit.node);
            return false;
        }
    }
    if (ir->reader.bytes.failed)
        error_set(error, ERROR_DAMAGED, "step %u has a malformed edit", step);
    return !ir->reader.bytes.failed;
}

bool ir_apply(Ir *ir, IrSlice edits, uint32_t step, bool undoable, GError **error) {
    return ir_apply_edits(ir, (IrEdits){edits, NULL}, step, undoable, error);
}

size_t ir_undo_depth(const Ir *ir) {
    return ir->marks->len;
}

void ir_undo(Ir *ir) {
    IrMark mark = g_array_index(ir->marks, IrMark, ir->marks->len - 1);
    for (guint i = ir->writes->len; i > mark.write_count; i--) {
        const IrWrite *write = &g_array_index(ir->writes, IrWrite, i - 1);
        memcpy(write->address, &write->old, write->size);
    }
    g_array_set_size(ir->writes, mark.write_count);
    g_array_set_size(ir->marks, ir->marks->len - 1);
    ir_arena_release(&ir->arena, mark.arena);
}
