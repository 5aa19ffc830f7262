/* Takes one run of a compiler through what is to be altered in it. An altered run is an experiment
 * (debugger/live/experiment.h), and so leaves no trace. */
#ifndef DEBUGGER_GUIDE_H
#define DEBUGGER_GUIDE_H

#include "debugger/choices.h"
#include "debugger/live/experiment.h"
#include "debugger/live/live.h"

typedef struct Guide Guide;

/* An op of a recording, to be found in a rerun. Both number their steps, frames and ops in the same
 * order from the start of one stage, so those differ by a constant. */
typedef struct {
    uint32_t op;
    HistoryFrame stage;
    StepName stage_name;

    /* The guide sets these. */
    uint32_t last_stage;
    bool is_found;
    int64_t extra_steps, extra_frames, extra_nodes;
} GuideFollowed;

/* What a bisection switches off. Each function is given the recording so far,
 * and the stage that the compiler is in. */
typedef struct {
    void *context;
    /* How many steps may exist before patterns and folds are refused. It is asked whenever the
     * compiler comes to another pass or driver. A conversion is never held back. */
    int64_t (*last_attempt)(void *context, History *history, const HistoryFrame *stage);
    /* If `pass` is not NULL, whether the run of it that has just begun is left out. */
    const char *pass;
    bool (*omits_pass)(void *context, History *history, const HistoryFrame *stage);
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
/* Has it pause wherever WireControl's `followed_op` describes, until this is called with NULL. */
void guide_follow(Guide *guide, GuideFollowed *followed);

#endif
