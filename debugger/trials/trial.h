/* A trial runs a command on a piece of IR, within a time limit and out of the terminal's reach.
 * Each has a thread and a temporary folder of its own, so several can run at once. Call these
 * functions from one thread. */
#ifndef DEBUGGER_TRIALS_TRIAL_H
#define DEBUGGER_TRIALS_TRIAL_H

#include "debugger/live/launch.h"
#include "history/store/history.h"

/* The base name of the file that holds the IR. */
#define TRIAL_FILE "test.mlir"

/* trials_start copies the command. It borrows the rest until the trial ends. */
typedef struct {
    char *const *command;
    const char *placeholder; /* wherever a word has it, it stands for the path of the IR */
    const char *directory;   /* where it runs; NULL for the trial's own folder */
    double seconds;          /* after which it is killed */
    /* How to record it. Its command, directory and recording are ignored. NULL runs it with no
     * probe, and keeps its output instead. */
    const Launch *recorded_as;
    const GArray *skips; /* these two are for a recorded one, as for live_choose */
    char *const *disabled;
} TrialPlan;

typedef struct {
    void *context;  /* as given to trials_start */
    GError *error;  /* it could not be run, or recorded; nothing below holds then */
    bool timed_out; /* a recording then shows where the compiler was killed */
    int status;     /* as a shell gives it */
    History *history;
    GString *output, *errors; /* with no probe: the first megabyte of each stream */
} Trial;

/* Removes its folder. */
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Called many times a second during a wait, to show progress. It returns false to interrupt. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} TrialPulse;

typedef struct Trials Trials;

Trials *trials_new(TrialPulse pulse);
/* Kills and frees the trials that trials_next has not handed over. */
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

/* It copies `ir`, and starts at once: the caller decides how many run together. */
void trials_start(Trials *trials, const TrialPlan *plan, IrSlice ir, void *context);

/* How many were started and not yet handed over. */
unsigned trials_pending(const Trials *trials);

/* Waits for any trial to end, and hands it over. NULL if none is pending or the pulse interrupts;
 * the pending ones then run on. */
Trial *trials_next(Trials *trials);

/* A time limit that leaves room for the steps of a recording, on a slower machine. */
double trial_default_seconds(History *history);

/* Runs one to its end. NULL if the pulse interrupts. */
Trial *trial_run(const TrialPlan *plan, IrSlice ir, TrialPulse pulse);

#endif
