/* The compiler's process. */
#ifndef DEBUGGER_LIVE_CHILD_H
#define DEBUGGER_LIVE_CHILD_H

#include "debugger/live/forker.h"

#include <signal.h>

typedef struct {
    GPid pid; /* 0 once it has been reaped */
    GPid started_pid;
    Forker *forker; /* that made it, or NULL */
    bool own_group;
    int stderr_pipe; /* non-blocking; -1 after its end */
    int preload;     /* keeps a path that LD_PRELOAD can spell alive, or -1 */
    int status;      /* as a shell gives it */
    bool signalled;
    sigset_t ignored;
    const char *output;
} Child;

/* Fails if the launch's compiler cannot be run, before anything is overwritten. */
bool child_check(const Launch *launch, GError **error);

/* With `share_terminal` it has irstep's standard input and output. Without, it is out of the
 * terminal's reach: it keeps a standard input that is no terminal, and its output is dropped. */
bool child_start(Child *child, const Launch *launch, const char *socket_name, bool share_terminal,
                 GError **error);

/* Reaps it if it has ended. */
bool child_has_ended(Child *child);
void child_signal(const Child *child, int signal_number);
/* Whether a process that it started is left after its end, as far as its stderr and its process
 * group show. */
bool child_has_survivors(const Child *child);
/* Kills those in its group, if it has one. */
void child_kill_survivors(const Child *child);
/* Has their stderr passed on to irstep's, or dropped, for as long as they write. */
void child_pass_on_stderr(Child *child);
/* Kills and reaps it if need be, and closes what is open. */
void child_clear(Child *child);

#endif
