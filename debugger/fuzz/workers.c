#include "debugger/fuzz/workers.h"

#include "debugger/trials/usage.h"

#include <signal.h>

enum { LOOK_MICROSECONDS = 100000 };

typedef struct {
    void *job;
    Workers *workers;
    gint64 deadline;
    bool has_ended; /* for the caller's thread alone */
} Entry;

struct Workers {
    WorkersPlan plan;
    GThreadPool *threads;
    GQueue entries;
    GAsyncQueue *ended;
    gint is_stopped;
    gint64 next_look;
};

bool workers_have_stopped(const Workers *workers) {
    return g_atomic_int_get(&workers->is_stopped);
}

static bool goes_on(void *context, G_GNUC_UNUSED const char *text) {
    const Entry *entry = context;
    return !workers_have_stopped(entry->workers) && g_get_monotonic_time() < entry->deadline;
}

static void run_entry(void *data, void *context) {
    Entry *entry = data;
    Workers *workers = context;
    double seconds = workers->plan.seconds;
    entry->deadline =
        seconds > 0 ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC) : G_MAXINT64;
    workers->plan.run(entry->job, workers->plan.context, (Progress){goes_on, entry});
    g_async_queue_push(workers->ended, entry);
}

Workers *workers_new(WorkersPlan plan, GError **error) {
    g_autoptr(Workers) workers = g_new(Workers, 1);
    *workers = (Workers){.plan = plan, .ended = g_async_queue_new()};
    /* Signals are for the caller's thread. */
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    g_autoptr(GError) cause = NULL;
    workers->threads = g_thread_pool_new(run_entry, workers, (gint)plan.count, TRUE, &cause);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (!cause)
        return g_steal_pointer(&workers);
    error_fail(error, "%s", cause->message);
    return NULL;
}

void workers_free(Workers *workers) {
    if (workers->threads)
        g_thread_pool_free(workers->threads, FALSE, TRUE);
    g_async_queue_unref(workers->ended);
    g_free(workers);
}

void workers_add(Workers *workers, void *job) {
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.job = job, .workers = workers};
    g_queue_push_tail(&workers->entries, entry);
    g_thread_pool_push(workers->threads, entry, NULL);
}

guint workers_pending(const Workers *workers) {
    return workers->entries.length;
}

static void look_round(Workers *workers, Progress progress) {
    if (!progress_goes_on(progress))
        g_atomic_int_set(&workers->is_stopped, true);
    if (g_get_monotonic_time() < workers->next_look)
        return;
    usage_kill_larger(workers->plan.most_bytes);
    workers->next_look = g_get_monotonic_time() + LOOK_MICROSECONDS;
}

void *workers_take(Workers *workers, Progress progress) {
    g_autofree Entry *oldest = g_queue_pop_head(&workers->entries);
    if (!oldest)
        return NULL;
    look_round(workers, progress);
    while (!oldest->has_ended) {
        Entry *ended = g_async_queue_timeout_pop(workers->ended, LOOK_MICROSECONDS);
        if (ended)
            ended->has_ended = true;
        look_round(workers, progress);
    }
    return oldest->job;
}
