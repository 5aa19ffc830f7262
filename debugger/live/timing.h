/* Keeps the time that no step accounts for. In a pass, that is samples of the compiler's stack.
 * Outside, it is how long each program of the command was at work. */
#ifndef DEBUGGER_LIVE_TIMING_H
#define DEBUGGER_LIVE_TIMING_H

#include "debugger/live/link.h"
#include "debugger/native/native.h"

typedef struct Timing Timing;

/* It has the probes copy their stacks from now on. The other functions take NULL, and do nothing.
 */
Timing *timing_new(Link *link, const Native *native, HistoryRecorder *recorder);
void timing_free(Timing *timing);

/* Call it before link_fill. False if no stack has been copied since. */
bool timing_collect(Timing *timing);
/* Stores the stacks that were copied before the link's next message was sent. */
void timing_catch_up(Timing *timing);

/* Call it often. `command` is the process that irstep started, or 0 once that has ended. */
void timing_look(Timing *timing, pid_t command);
/* Stores the time outside passes. */
void timing_finish(Timing *timing);

#endif
