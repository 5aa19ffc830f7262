/* irstep's end of the connection to a probe: the socket, the control block and the ring. */
#ifndef DEBUGGER_LIVE_LINK_H
#define DEBUGGER_LIVE_LINK_H

#include "debugger/live/launch.h"
#include "ir/bytes.h"

#include <sys/types.h>

typedef struct {
    const LaunchProbes *probes;
    char *name; /* for WIRE_SOCKET_VARIABLE */
    int listener, memory, lifeline[2];
    int connection; /* -1 while no probe is attached */
    WireControl *control;
    GString *pending; /* taken from the ring; its first `parsed` bytes are done with */
    size_t parsed;

    pid_t peer;          /* the process that the probe is in */
    char *mlir_version;  /* NULL until a probe has attached */
    GError *refusal;     /* why a process that asked got no probe */
    unsigned unobserved; /* processes turned away because another was attached */
} Link;

bool link_open(Link *link, const LaunchProbes *probes, GError **error);
/* Kills every process that has a probe attached. The control block stays readable. */
void link_cut(Link *link);
void link_close(Link *link);

/* Serves a process that is waiting at the listener. */
void link_accept(Link *link);

/* Takes the doorbell's bytes, and notices when the probe has gone. */
void link_listen(Link *link);

/* Takes all that the ring holds. False if that was nothing. */
bool link_fill(Link *link);
/* The next whole message that was taken. It lasts until link_fill. */
bool link_next(Link *link, WireMessage *kind, IrSlice *payload);

/* What the probe is waiting for, if it is. All that it wrote before is then in the ring. */
WireActivity link_activity(const Link *link);
void link_release(Link *link);

#endif
