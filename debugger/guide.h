/* Takes one run of a compiler through what is to be altered in it. An altered run is an experiment
 * (debugger/live/experiment.h), and so leaves no trace. */
#ifndef DEBUGGER_GUIDE_H
#define DEBUGGER_GUIDE_H

#include "debugger/choices.h"
#include "debugger/live/experiment.h"
#include "debugger/live/live.h"

typedef struct Guide Guide;

/* What a bisection switches off, or a trace looks at. Each function is given the recording so far,
 * and the stage that the compiler is in. */
typedef struct {
    void *context;
    /* How many steps may exist before patterns and folds are refused. It is asked whenever the
     * compiler comes to another pass or driver. A conversion is never held back. */
    int64_t (*last_attempt)(void *context, History *history, const HistoryFrame *stage);
    /* If `pass` is not NULL, whether the run of it that has just begun is left out. */
    const char *pass;
    bool (*omits_pass)(void *context, History *history, const HistoryFrame *stage);
    /* If it is not NULL: the op to pause at, as WireControl's `followed_op` describes. */
    uint32_t (*followed_op)(void *context, History *history, const HistoryFrame *stage);
} GuideLimit;

/* As live_start, detached. With no `limit`, the files are put back as soon as the run ends; with
 * one, they stay until guide_end, for a test to look at. */
Guide *guide_start(const Launch *launch, const Choices *choices, const GuideLimit *limit,
                   GError **error);
/* Ends the compiler, closes its recording, and frees `guide`, which may be NULL. It fails if a file
 * could not be put back. */
bool guide_end(Guide *guide, GError **error);

Live *guide_live(const Guide *guide);
/* Only with a limit. */
const Experiment *guide_experiment(const Guide *guide);

/* Has the compiler pause before this attempt, as LIVE_PAUSED_BEFORE_ATTEMPT. */
void guide_pause_at(Guide *guide, const StepName *name);

#endif
