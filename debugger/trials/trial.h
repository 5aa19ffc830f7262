/* A trial runs a command on a piece of IR, within a time limit and out of the terminal's reach.
 * Each has a temporary folder of its own, so several threads may each run one. A recorded one is a
 * fork of a compiler that has already started, where that can be (debugger/live/forker.h). */
#ifndef DEBUGGER_TRIALS_TRIAL_H
#define DEBUGGER_TRIALS_TRIAL_H

#include "debugger/live/launch.h"
#include "debugger/trials/usage.h"
#include "history/store/history.h"
#include "ir/progress.h"

/* The base name of the file that holds the IR. */
#define TRIAL_FILE "test.mlir"

/* With this in its environment, glibc overwrites what is freed and what is not yet initialised, so
 * that a read of either goes wrong in the same way every time. Its per-thread cache would not. */
#define TRIAL_POISON "GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"

typedef struct {
    char *const *command;
    const char *placeholder;  /* wherever a word has it, it stands for the IR's path; or NULL */
    const char *directory;    /* where it runs; NULL for the trial's own folder */
    double seconds;           /* after which it is killed */
    Usage most;               /* so it is if it uses more; 0 in a field for no limit */
    char *const *environment; /* NULL for irstep's, but with empty caches of its own */
    bool is_poisoned;  /* it has TRIAL_POISON and, if the system allows, no random addresses */
    bool is_fixed;     /* it has no random addresses, even without the poison */
    bool hides_frames; /* LLVM does not name a crash's frames, which takes longer than a compile */
    /* How to record it. Its command, directory and recording are ignored. NULL runs it with no
     * probe, and keeps its output instead. */
    const Launch *recorded_as;
    const LaunchProbes *forks_with; /* lets one with no probe be a fork too; or NULL */
    bool shares_forker;  /* that fork is of the recorded ones' compiler, whose probe stays idle */
    const GArray *skips; /* these two are for a recorded one, as for live_choose */
    char *const *disabled;
} TrialPlan;

typedef struct {
    GError *error;      /* it could not be run, or recorded; nothing below holds then */
    bool timed_out;     /* a recording then shows where the compiler was killed */
    bool is_too_large;  /* it was killed for its memory; `timed_out` is set too */
    guint64 peak_bytes; /* as far as irstep looked, ten times a second */
    int status;         /* as a shell gives it */
    History *history;
    GString *output, *errors; /* with no probe: the first megabyte of each stream */
    char *folder;
} Trial;

/* Removes its folder. */
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* A time limit that leaves room for the steps of a recording, on a slower machine. */
double trial_default_seconds(History *history);

/* Runs one to its end. NULL if `progress` interrupts, which kills it. */
Trial *trial_run(const TrialPlan *plan, IrSlice ir, Progress progress);

#endif
