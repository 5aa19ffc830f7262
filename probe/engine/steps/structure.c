#include "probe/engine/steps/structure.h"

static void note_call(Run *run, WireCall kind, Operation *op) {
    if (calls_are_wanted(run->channel) && !run->is_working)
        calls_note(&run->calls, run->channel, kind, mirror_op(&run->mirror, op));
}

void structure_move_op(Operation *op, Block *into) {
    Run *run = run_hearing_lists();
    if (!run) {
        session_note_unwatched_change(op);
        return;
    }
    CLOCK_SAMPLED(run->control);
    Node *node = mirror_op(&run->mirror, op);
    bool is_new = !op_block(op) && !node->is_mirrored;
    if (rewrites_listen(run) && !into)
        rewrites_remove(run, op);
    else if (rewrites_listen(run))
        (op_block(op) ? rewrites_move : rewrites_insert)(run, op, into);
    mirror_displace(&run->mirror, node);
    if (into)
        note_call(run, is_new ? WIRE_CALL_CREATED : WIRE_CALL_MOVED, op);
}

void structure_move_ops(Block *from, Operation *first, const Operation *end, Block *into) {
    Run *run = run_hearing_lists();
    if (!run || first == end)
        return;
    CLOCK_SAMPLED(run->control);
    if (rewrites_listen(run) && block_next(from, first) == end)
        rewrites_move(run, first, into);
    else if (rewrites_listen(run))
        rewrites_splice(run, from, into);
    mirror_splice(&run->mirror, from, first, end, into);
    note_call(run, WIRE_CALL_MOVED, first);
}

void structure_move_block(Block *block, Operation *owner) {
    Run *run = run_hearing_lists();
    if (!run) {
        session_note_unwatched_change(block_owner(block));
        return;
    }
    CLOCK_SAMPLED(run->control);
    if (rewrites_listen(run))
        rewrites_reshape(run, block, owner);
    mirror_displace(&run->mirror, mirror_block(&run->mirror, block));
}

void structure_move_blocks(Region *from, Block *first, const Block *end, Operation *owner) {
    Run *run = run_hearing_lists();
    if (!run || first == end)
        return;
    CLOCK_SAMPLED(run->control);
    if (rewrites_listen(run))
        rewrites_reshape(run, first, owner);
    for (Block *block = first; block != end; block = region_next(from, block))
        mirror_displace(&run->mirror, mirror_block(&run->mirror, block));
}

static void hear_op_destroyed(Run *run, Operation *op) {
    CLOCK_SAMPLED(run->control);
    if (rewrites_listen(run))
        rewrites_erase(run, op);
    note_call(run, WIRE_CALL_ERASED, op);
    mirror_destroy_op(&run->mirror, op);
}

static void hear_block_destroyed(Run *run, Block *block) {
    CLOCK_SAMPLED(run->control);
    if (rewrites_listen(run))
        rewrites_reshape(run, block, block_owner(block));
    mirror_destroy_block(&run->mirror, block);
}

/* The mirror sees all that goes with it at once, so it need not hear of the parts. */
void structure_destroy_op(Operation *op, void (*destroy)(Operation *)) {
    Run *run = run_hearing_lists();
    if (!run) {
        session_note_unwatched_change(op);
        destroy(op);
        return;
    }
    hear_op_destroyed(run, op);
    watched = NULL;
    destroy(op);
    watched = run;
    rewrites_erased(run);
}

void structure_destroy_block(Block *block, void (*destroy)(Block *)) {
    Run *run = run_hearing_lists();
    if (!run) {
        session_note_unwatched_change(block_owner(block));
        destroy(block);
        return;
    }
    hear_block_destroyed(run, block);
    watched = NULL;
    destroy(block);
    watched = run;
    rewrites_erased(run);
}

void structure_modify(Operation *op) {
    Run *run = run_hearing_lists();
    if (!run || run->is_working)
        return;
    CLOCK_SAMPLED(run->control);
    if (calls_are_wanted(run->channel))
        calls_note(&run->calls, run->channel, WIRE_CALL_CHANGED, mirror_find(&run->mirror, op));
    if (rewrites_listen(run))
        rewrites_modify(run, op);
}

Operation *structure_clone(const Operation *original, Operation *copy) {
    Run *run = run_hearing_lists();
    if (!run)
        return copy;
    CLOCK_SAMPLED(run->control);
    mirror_clone(&run->mirror, original, copy);
    return copy;
}

void structure_emit(Operation *op) {
    if (watched && !watched->is_blind)
        diagnostics_expect(&watched->diagnostics, op);
}
