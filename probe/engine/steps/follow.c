/* Shows irstep the attempts that it asks about, and the op that it traces: see ir/wire.h. */
#include "probe/engine/steps/driver.h"

void follow_ask(const Run *run, uint32_t rule, uint32_t op, uint64_t address) {
    WireControl *control = run->control;
    control->frame_changed = false;
    control->running_rule = rule;
    control->running_op = op;
    control->running_address = address;
    ring_wait(&run->channel->ring, WIRE_ASKING_ABOUT_ATTEMPT);
    control->running_rule = 0;
}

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
        follow_ask(run, 0, 0, 0);
    control->followed_address = control->followed_facts = 0;
    if (!control->followed_op || control->followed_op > control->nodes || run->is_blind ||
        op_walk(scope->op, is_not_followed, run))
        return;
    if (!legality_test) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        guard_passes(ask_facts, (Operation *)control->followed_address);
    follow_ask(run, 0, control->followed_op, legality_test);
}
