/* Threads that run jobs, whose results are taken in the order in which the jobs were given. */
#ifndef DEBUGGER_FUZZ_WORKERS_H
#define DEBUGGER_FUZZ_WORKERS_H

#include "ir/error.h"
#include "ir/progress.h"

typedef struct Workers Workers;

/* Its `progress` interrupts once the workers are stopped, or the job has had its time. */
typedef void (*WorkersRun)(void *job, void *context, Progress progress);

typedef struct {
    WorkersRun run;
    void *context;
    unsigned count;
    double seconds; /* for one job; 0 for no limit */
    /* While the caller waits, any process that irstep has started is killed if it has more. */
    guint64 most_bytes;
} WorkersPlan;

Workers *workers_new(WorkersPlan plan, GError **error);
/* Every job must have been taken. */
void workers_free(Workers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workers, workers_free)

void workers_add(Workers *workers, void *job);
guint workers_pending(const Workers *workers);

/* Waits for the oldest job. NULL if there is none. If `progress` interrupts, the workers are
 * stopped: from then on every job is cut short. */
void *workers_take(Workers *workers, Progress progress);
bool workers_have_stopped(const Workers *workers);

#endif
