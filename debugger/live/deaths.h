/* Decides whether a compile that has ended early has crashed, and records the crash. */
#ifndef DEBUGGER_LIVE_DEATHS_H
#define DEBUGGER_LIVE_DEATHS_H

#include "debugger/live/child.h"
#include "debugger/live/unseen.h"
#include "debugger/native/native.h"

/* It borrows the first four. The rest starts as zeros. */
typedef struct {
    WireControl *control;
    HistoryRecorder *recorder;
    Native *native;
    Unseen *unseen;
    bool is_last; /* nothing has been recorded since a process died */
    /* The last compile was cut short, which is a crash only if the command then fails of it. */
    enum { CUT_NONE, CUT_BY_EXCEPTION, CUT_FROM_OUTSIDE } cut;
    HistoryDeath cut_at;
} Deaths;

/* The holder of the lock has died or left. `status` may be HISTORY_UNKNOWN_STATUS. */
void deaths_add(Deaths *deaths, int status);

/* Some process has compiled since. */
void deaths_note_progress(Deaths *deaths);

/* The command has ended by itself. */
void deaths_finish(Deaths *deaths, const Child *command);

#endif
