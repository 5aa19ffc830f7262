/* irstep's end of the connection to a probe: the socket, the control block and the ring. */
#ifndef DEBUGGER_LIVE_LINK_H
#define DEBUGGER_LIVE_LINK_H

#include "debugger/live/offer.h"
#include "ir/bytes.h"

#include <poll.h>
#include <sys/types.h>

/* A process that has a probe. */
typedef struct {
    uint32_t number;
    pid_t pid;
    int socket;      /* -1 once it has closed its end, which a host may do and compile on */
    int lifeline[2]; /* a pipe. The process has the reading end too */
    bool is_gone;
} LinkPeer;

typedef struct {
    Offers *offers;
    char *name; /* for WIRE_SOCKET_VARIABLE */
    int listener, memory;
    GArray *peers;       /* LinkPeer. One that died with the lock stays until link_free_lock */
    uint32_t peer_count; /* all that have ever attached */
    WireControl *control;
    gint64 next_roll_call; /* when to look for the peers that have no socket */
    gint64 served_at;      /* when a process that asked for a probe was last answered */
    GString *pending;      /* taken from the ring; its first `parsed` bytes are done with */
    size_t parsed;

    char *mlir_version;   /* NULL until a probe has attached */
    GError *refusal;      /* why a process that asked got no probe */
    GPtrArray *losses;    /* what the probes do not record, for want of a hook */
    GPtrArray *unwatched; /* the paths of programs that were started with no way to reach irstep */
    const LaunchProbes *probes;
} Link;

bool link_open(Link *link, const LaunchProbes *probes, GError **error);
/* Kills every process that has a probe attached. The control block stays readable. */
void link_cut(Link *link);
/* Kills those of one process group. */
void link_cut_group(Link *link, pid_t group);
/* Lets the processes go on unwatched, and returns how many there were. */
unsigned link_let_go(Link *link);
void link_close(Link *link);
/* Adds to `losses`, unless it is there. */
void link_add_loss(Link *link, const char *what);

/* Sleeps until a process wants something, one of `files` can be read, a signal arrives or the time
 * is up. It serves the processes, and sets the revents of `files`. False after a signal. */
bool link_poll(Link *link, struct pollfd *files, size_t count, int milliseconds);

/* The process that is inside a pass manager, a driver or the parser, or that died there; or NULL.
 */
const LinkPeer *link_holder(const Link *link);
/* Lets the others go on after the holder has died, and drops the message that it did not finish.
 * The caller has taken all whole ones. */
void link_free_lock(Link *link);

void link_signal_peers(const Link *link, int signal_number);
/* Sends WIRE_SAMPLE_SIGNAL to the thread that has the lock. False if there is none to take it. */
bool link_signal_holder(const Link *link);
/* Whether another process of its own program started it, as a compiler's driver does. */
bool link_holder_is_front_end(const Link *link);
bool link_has_peers(const Link *link);

/* Takes all that the ring holds. False if that was nothing. */
bool link_fill(Link *link);
/* The next whole message that was taken. It lasts until link_fill. */
bool link_next(Link *link, WireMessage *kind, IrSlice *payload);
/* How many bytes the ring had carried before that message. */
uint64_t link_position(const Link *link);

/* What the probe is waiting for, if it is. All that it wrote before is then in the ring. */
WireActivity link_activity(const Link *link);
void link_release(Link *link);

#endif
