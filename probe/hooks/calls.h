/* The C++ stack behind each change to an op, kept until the step that holds the change is sent. */
#ifndef PROBE_HOOKS_CALLS_H
#define PROBE_HOOKS_CALLS_H

#include "probe/link/channel.h"
#include "probe/mirror/nodes.h"

namespace irstep {

class Calls {
  public:
    bool areWanted() const { return channel && channel->stacks.paths; }

    /* The compiler is in the call that does this to `op`, which may be null. */
    void note(WireCall kind, OpNode *op) {
        if (areWanted() && op &&
            (pending.empty() || pending.back().op != op || pending.back().kind != kind))
            take(kind, op);
    }

    /* Right before a step. */
    void send() {
        if (pending.empty())
            return;
        Bytes bytes;
        bytes.put(callsBefore);
        for (const Call &call : pending)
            if (call.op->born)
                bytes.put(call.kind == WIRE_CALL_ERASED && call.op->resultCount &&
                                  call.op->results()[0].replaced
                              ? WIRE_CALL_REPLACED
                              : call.kind,
                          call.op->id, call.stack);
        channel->send(WIRE_CALLS, bytes.text());
        clearAndTrim(pending);
    }

    Channel *channel = nullptr;

  private:
    struct Call {
        OpNode *op;
        uint64_t stack;
        WireCall kind;
    };

    [[gnu::noinline]] void take(WireCall kind, OpNode *op) {
        CLOCK_PAUSED(&channel->control());
        uint64_t stack = stacks_take(&channel->stacks, &channel->ring);
        if (!stack)
            return;
        if (pending.empty())
            callsBefore = channel->control().calls;
        pending.push_back({op, stack, kind});
        stacks_count_call(&channel->ring);
    }

    SmallVector<Call> pending;
    uint64_t callsBefore = 0;
};

} // namespace irstep

#endif
