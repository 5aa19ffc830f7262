/* Shows irstep the op that it traces: `followed_op` in ir/wire.h. */
#include "probe/engine/steps/driver.h"
#include "probe/link/choices.h"

static bool is_not_followed(void *context, Operation *op) {
    const Run *run = (const Run *)context;
    const Node *node = mirror_find_sent(&run->mirror, op);
    if (node && node->id == run->control->followed_op)
        run->control->followed_address = (uintptr_t)op;
    return !run->control->followed_address;
}

static bool ask_facts(Operation *op) {
    watched->control->followed_facts = op_facts(op);
    return true;
}

void follow_offer(Run *run, const Node *scope, uintptr_t legality_test) {
    WireControl *control = run->control;
    if (control->followed_op == WIRE_OP_UNKNOWN)
        choices_ask(&run->channel->ring, 0, 0, 0);
    control->followed_address = control->followed_facts = 0;
    if (!control->followed_op || control->followed_op > control->nodes || run->is_blind ||
        op_walk(scope->op, is_not_followed, run))
        return;
    if (!legality_test) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        guard_passes(ask_facts, (Operation *)control->followed_address);
    choices_ask(&run->channel->ring, 0, control->followed_op, legality_test);
}
