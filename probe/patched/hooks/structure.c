/* Hears of every op and block that comes, moves or goes. An object file may have inlined its own
 * calls, so each function that is called from outside its own is here. */
#include "probe/patched/hooks/hooks.h"

#define OBSERVER(name, ...)                                                                        \
    static bool name(void *const *with) {                                                          \
        if (layout_is_trusted()) {                                                                 \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return false;                                                                              \
    }

static Operation *op_at_link(const Link *ring, void *link) {
    return link == ring ? NULL : link;
}

static Block *block_at_link(const Link *ring, const Link *link) {
    return link == ring ? NULL : block_of_link(link);
}

/* These two are so short that the linker may fold any function into them. So they act only on what
 * the mirror knows to be in that list. */
static void leave_block(const void *list, Operation *op) {
    if (watched && mirror_find(&watched->mirror, op) && op->block == block_of_list(list))
        structure_move_op(op, NULL);
}

static void leave_region(const Region *list, Block *block) {
    if (watched && mirror_find_block(&watched->mirror, block) && block_region(block) == list)
        structure_move_block(block, list->owner);
}

/* A driver that has no listener of the probe's still hears of changes in place. */
static void modify(Operation *op) {
    structure_modify(op);
    Driver *driver = driver_hearing();
    if (driver && !driver->hears_rewriter)
        driver_hear_change(driver, op);
}

OBSERVER(on_add_op, structure_move_op(with[1], block_of_list(with[0])))
OBSERVER(on_unlink_op, leave_block(with[0], with[1]))
OBSERVER(on_transfer_ops, structure_move_ops(block_of_list(with[1]), op_at_link(with[1], with[2]),
                                             op_at_link(with[1], with[3]), block_of_list(with[0])))
OBSERVER(on_removal, structure_move_op(with[0], NULL))
OBSERVER(on_move_to_op, structure_move_op(with[0], op_block(with[1])))
OBSERVER(on_move_to_block, structure_move_op(with[0], with[1]))
OBSERVER(on_placing_block, structure_move_block(with[1], region_owner(with[0])))
OBSERVER(on_unlink_block, leave_region(with[0], with[1]))
OBSERVER(on_transfer_blocks,
         structure_move_blocks(with[1], block_at_link(with[1], with[2]),
                               block_at_link(with[1], with[3]), region_owner(with[0])))
OBSERVER(on_update, modify(with[1]))

static bool on_add_block(void *const *with) {
    if (!layout.is_learnt)
        library.has_heard_block = true;
    return on_placing_block(with);
}

#define DESTROYER(name, Unit, destroy)                                                             \
    static void name##_heard(Unit unit) {                                                          \
        if (layout_is_trusted())                                                                   \
            destroy(unit, CALL(name, void, (Unit)));                                               \
        else                                                                                       \
            CALL(name, void, (Unit))(unit);                                                        \
    }
DESTROYER(deleteOp, Operation *, structure_destroy_op)
DESTROYER(eraseOp, Operation *, structure_destroy_op)
DESTROYER(destroyOp, Operation *, structure_destroy_op)
DESTROYER(eraseBlock, Block *, structure_destroy_block)
DESTROYER(destroyBlock, Block *, structure_destroy_block)

static void clone_op(Call *call) {
    library_forward(call);
    structure_clone(call->registers[0], GSIZE_TO_POINTER(call->result));
}

/* An op interface is passed as its op and its methods. */
static void do_as_one_rewrite(Call *call) {
    if (call->symbol == SYMBOL_inlineCall || call->symbol == SYMBOL_inlineCallPlainly)
        rewrites_section("inline", call->registers[call->symbol == SYMBOL_inlineCall ? 3 : 1],
                         forwarding(call));
    else
        rewrites_section("bufferize", *(Operation **)call->registers[0], forwarding(call));
}

void hook_structure(void) {
    /* What is folded into one that destroys does the same to the same thing. */
    static const struct {
        Symbol symbol;
        Observer *observer;
        void *replacement;
    } HOOKS[] = {
        {SYMBOL_addOp, on_add_op, NULL},
        {SYMBOL_unlinkOp, on_unlink_op, NULL},
        {SYMBOL_transferOps, on_transfer_ops, NULL},
        {SYMBOL_removeOp, on_removal, NULL},
        {SYMBOL_moveOpBeforeOp, on_move_to_op, NULL},
        {SYMBOL_moveOpAfterOp, on_move_to_op, NULL},
        {SYMBOL_moveOpBefore, on_move_to_block, NULL},
        {SYMBOL_moveOpAfter, on_move_to_block, NULL},
        {SYMBOL_addBlock, on_add_block, NULL},
        {SYMBOL_unlinkBlock, on_unlink_block, NULL},
        {SYMBOL_transferBlocks, on_transfer_blocks, NULL},
        {SYMBOL_deleteOp, NULL, (void *)deleteOp_heard},
        {SYMBOL_eraseOp, NULL, (void *)eraseOp_heard},
        {SYMBOL_destroyOp, NULL, (void *)destroyOp_heard},
        {SYMBOL_eraseBlock, NULL, (void *)eraseBlock_heard},
        {SYMBOL_destroyBlock, NULL, (void *)destroyBlock_heard},
    };
    bool hears_all = HAS(addOp) && HAS(deleteOp) && HAS(eraseOp) && HAS(destroyBlock);
    for (size_t i = 0; i < G_N_ELEMENTS(HOOKS); i++) {
        Symbol symbol = HOOKS[i].symbol;
        if (HOOKS[i].replacement)
            library_replace_even_if_shared(symbol, HOOKS[i].replacement);
        else if (library_is_alone(symbol) || symbol == SYMBOL_unlinkOp ||
                 symbol == SYMBOL_unlinkBlock)
            library_observe_even_if_shared(symbol, HOOKS[i].observer);
        hears_all &= !library_misses(symbol);
    }
    library.abilities.hears_lists = hears_all;
    library_observe(SYMBOL_finalizeModification, on_update);
    library_wrap(SYMBOL_cloneOp, clone_op);
    library_wrap(SYMBOL_cloneOpWith, clone_op);
    for (Symbol symbol = SYMBOL_inlineCall; symbol <= SYMBOL_bufferizeStatelessly; symbol++)
        library_wrap(symbol, do_as_one_rewrite);
}
