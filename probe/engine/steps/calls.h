/* The C++ stack behind each change to an op, kept until the step that holds the change is sent. */
#ifndef PROBE_ENGINE_STEPS_CALLS_H
#define PROBE_ENGINE_STEPS_CALLS_H

#include "probe/engine/mirror/nodes.h"

typedef struct {
    Node *op;
    uint64_t stack;
    WireCall kind;
} NotedCall;

typedef struct {
    LIST(NotedCall) pending;
    uint64_t count_before;
} Calls;

static inline bool calls_are_wanted(const Channel *channel) {
    return channel->stacks.paths != NULL;
}

/* The compiler is in the call that does this to `op`, which may be NULL. */
void calls_note(Calls *calls, Channel *channel, WireCall kind, Node *op);
/* Right before a step. */
void calls_send(Calls *calls, Channel *channel);

#endif
