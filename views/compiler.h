/* What the views need of a running compiler. app/ supplies it; debugger/live/live.h has the
 * details. */
#ifndef VIEWS_COMPILER_H
#define VIEWS_COMPILER_H

#include "history/store/history.h"

typedef struct ViewRun ViewRun;

typedef enum { VIEW_RUNNING, VIEW_PAUSED, VIEW_PAUSED_BEFORE_ATTEMPT, VIEW_ENDED } ViewRunState;

typedef struct {
    ViewRunState state;
    int pid;
    uint32_t rule, op; /* what is running or about to, or 0 */
    uint64_t address;  /* the coming pattern's code, or 0 */
} ViewRunStatus;

typedef struct {
    GArray *skips;       /* int64_t attempts, in order */
    GPtrArray *disabled; /* globs */
    bool check_full;
} ViewChoices;

typedef struct {
    void *context;
    /* The input's RUN lines as raw text, if the user named no pass; else NULL. The caller frees. */
    char *(*offers)(void *context);
    /* Takes the command for the next start from a RUN line. `part` is from 1, or 0 for all. */
    bool (*pick)(void *context, const char *label, int part, GError **error);
    /* Starts the compiler into a new recording. It makes step 0 and pauses. */
    ViewRun *(*start)(void *context, const ViewChoices *choices, GError **error);
    /* Kills the compiler if it is still there, and closes its history. */
    void (*stop)(ViewRun *run);
    History *(*history)(ViewRun *run);
    ViewRunStatus (*status)(ViewRun *run);
    void (*allow)(ViewRun *run, int64_t steps, bool pause_on_invalid);
    void (*allow_until_attempt)(ViewRun *run, int64_t attempt);
    /* Records for a moment, or until `wake_file` can be read. */
    void (*wait)(ViewRun *run, int wake_file);
    /* Says why a run ended with no step. */
    void (*explain_failure)(ViewRun *run, GError **error);
} ViewCompiler;

#endif
