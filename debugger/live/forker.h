/* A compiler that has been started once, and is forked for each run. That saves the loading of its
 * libraries and of the probe, which is most of a small compile. fork_server.h has its side.
 *
 * A forker makes one copy at a time, for the thread that has taken it. */
#ifndef DEBUGGER_LIVE_FORKER_H
#define DEBUGGER_LIVE_FORKER_H

#include "debugger/live/offer.h"

typedef struct Forker Forker;

typedef enum {
    FORKER_RECORDED = 1, /* it has the probe, so that its copies can be recorded */
    /* Its functions are looked up once, as it starts. That leaves other words on a copy's stack, so
     * the op of a crash may be guessed otherwise than in a new process. */
    FORKER_BOUND = 2,
} ForkerFlag;

/* An idle one for the program of `command`, or else a new one, with the caller's personality(2). Of
 * `environment`, only LD_PRELOAD and glibc's tunables may differ from that of an earlier call in a
 * way that matters before the program's main.
 *
 * NULL if the program cannot be forked: it is a script, is no *-opt, *-translate or *-runner tool,
 * or starts a thread as it loads. It is then to be run as a new process. */
Forker *forker_take(char *const *command, const char *directory, char *const *environment,
                    const LaunchProbes *probes, unsigned flags);
/* Its copy must have been reaped. `forker` may be NULL. */
void forker_give_back(Forker *forker);

typedef struct {
    char *const *command, *const *environment;
    const char *directory;   /* NULL for here */
    const char *output_file; /* for its standard output; NULL for a pipe */
} ForkerRequest;

/* Starts a copy, which leads a process group and has no standard input. `errors` is set to a pipe,
 * and so is `output` if there is no file. False if there is no copy after all. */
bool forker_start(Forker *forker, ForkerRequest request, GPid *pid, int *output, int *errors);

/* Whether the copy has ended, and then its status as waitpid gives it. */
bool forker_reap(Forker *forker, bool waits, int *status);

/* What irstep was asked while the compiler started. */
const Offers *forker_offers(const Forker *forker);

#endif
