/* Hears of changes to the lists of ops and blocks, and tells the mirror where to look. */
#include "probe/headerless/steps/driver.h"
#include "probe/headerless/steps/hooks.h"

static Mirror *listening(void) {
    const Run *run = run_watched();
    return run && !run->is_working && !run->is_blind ? run->mirror : NULL;
}

static void visit(Mirror *mirror, const void *real) {
    mirror_visit(mirror, mirror_find(mirror, real));
}

static const Block *block_of_list(const void *list) {
    return (const Block *)((const char *)list - layout_offsets.block_body);
}

#define OBSERVER(name, ...)                                                                        \
    static bool name(void *const *with) {                                                          \
        Mirror *mirror = listening();                                                              \
        if (mirror) {                                                                              \
            CLOCK_SAMPLED(channel_control());                                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return false;                                                                              \
    }

OBSERVER(on_op_list, visit(mirror, block_of_list(with[0])))
OBSERVER(on_op_lists, visit(mirror, block_of_list(with[0])), visit(mirror, block_of_list(with[1])),
         mirror_note_move(mirror, with[2]))
OBSERVER(on_block_list, visit(mirror, ((const Region *)with[0])->owner))
OBSERVER(on_block_lists, visit(mirror, ((const Region *)with[0])->owner),
         visit(mirror, ((const Region *)with[1])->owner))
OBSERVER(on_removal, mirror_note_move(mirror, with[0]))
OBSERVER(on_move_to_op, mirror_note_move(mirror, with[0]),
         visit(mirror, ((const Operation *)with[1])->block))
OBSERVER(on_move_to_block, mirror_note_move(mirror, with[0]), visit(mirror, with[1]))
OBSERVER(on_death, mirror_note_death(mirror, with[0]))
OBSERVER(on_update, mirror_suspect(mirror, mirror_find(mirror, with[1])),
         driver_note_change(run_watched()->driver, mirror_find(mirror, with[1])))

void hook_structure(void) {
    static const struct {
        Symbol symbol;
        Observer *observer;
    } HOOKS[] = {
        {SYMBOL_addOp, on_op_list},
        {SYMBOL_unlinkOp, on_op_list},
        {SYMBOL_transferOps, on_op_lists},
        {SYMBOL_addBlock, on_block_list},
        {SYMBOL_unlinkBlock, on_block_list},
        {SYMBOL_transferBlocks, on_block_lists},
        {SYMBOL_removeOp, on_removal},
        {SYMBOL_moveOpBeforeOp, on_move_to_op},
        {SYMBOL_moveOpAfterOp, on_move_to_op},
        {SYMBOL_moveOpBefore, on_move_to_block},
        {SYMBOL_moveOpAfter, on_move_to_block},
        {SYMBOL_deleteOp, on_death},
        {SYMBOL_eraseOp, on_death},
        {SYMBOL_destroyOp, on_death},
        {SYMBOL_eraseBlock, on_death},
        {SYMBOL_destroyBlock, on_death},
        {SYMBOL_finalizeModification, on_update},
        {SYMBOL_finalizeInConversion, on_update},
    };
    /* These only read what any function with the same code would. */
    for (size_t i = 0; i < G_N_ELEMENTS(HOOKS); i++)
        if (HOOKS[i].observer == on_op_list)
            library_observe_even_if_shared(HOOKS[i].symbol, on_op_list);
        else
            library_observe(HOOKS[i].symbol, HOOKS[i].observer);
    if (!library_is_hooked(SYMBOL_addOp))
        library_lose("which step inserted an op");
}
