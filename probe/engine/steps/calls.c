#include "probe/engine/steps/calls.h"

__attribute__((noinline)) void calls_note(Calls *calls, Channel *channel, WireCall kind, Node *op) {
    size_t count = calls->pending.count;
    const NotedCall *noted = calls->pending.items;
    if (!calls_are_wanted(channel) || !op ||
        (count && noted[count - 1].op == op && noted[count - 1].kind == kind))
        return;
    CLOCK_PAUSED(channel->ring.control);
    NotedCall call = {op, stacks_take(&channel->stacks, &channel->ring), kind};
    if (!call.stack)
        return;
    if (!count)
        calls->count_before = channel->ring.control->calls;
    LIST_ADD(calls->pending, call);
    stacks_count_call(&channel->ring);
}

void calls_send(Calls *calls, Channel *channel) {
    if (!calls->pending.count)
        return;
    AUTO_BYTES(bytes);
    LIST_EACH (call, calls->pending) {
        bool is_replaced = call.kind == WIRE_CALL_ERASED && call.op->value_count &&
                           node_values(call.op)->is_replaced;
        if (call.op->born)
            BYTES_PUT(&bytes, is_replaced ? WIRE_CALL_REPLACED : call.kind, call.op->id,
                      call.stack);
    }
    CHANNEL_SEND(channel, WIRE_CALLS, bytes_text(&bytes), calls->count_before);
    LIST_CLEAR(calls->pending);
}
