#include "debugger/reduce/candidates.h"

#include <signal.h>

enum { PROGRESS_MICROSECONDS = 50000 };

/* Until it is taken from Candidates.ended, a thread owns all but `is_running`. */
typedef struct {
    bool is_running;
    Candidate candidate;
    bool accepted;
    GError *error;
} Entry;

typedef struct {
    Entry *entry;
    size_t index;
} Turn;

struct Candidates {
    const Judge *judge;
    unsigned jobs, running;
    Progress progress;
    GHashTable *entries; /* by fingerprint */
    GThreadPool *threads;
    GAsyncQueue *ended;
    /* Those that an earlier candidate overtook. The next search may ask for the same. */
    GPtrArray *overtaken;
    gint stopped;
    GError *error;
};

void candidate_clear(Candidate *candidate) {
    g_strfreev(candidate->command);
    if (candidate->ir)
        g_string_free(candidate->ir, TRUE);
    trial_free(candidate->trial);
    *candidate = (Candidate){0};
}

static void free_entry(void *element) {
    Entry *entry = element;
    candidate_clear(&entry->candidate);
    g_clear_error(&entry->error);
    g_free(entry);
}

static bool goes_on(void *pool, G_GNUC_UNUSED const char *text) {
    return !g_atomic_int_get(&((Candidates *)pool)->stopped);
}

static void judge_entry(void *element, void *context) {
    Entry *entry = element;
    Candidates *pool = context;
    Candidate *candidate = &entry->candidate;
    entry->accepted = judge_accepts(pool->judge, candidate->command, ir_string_slice(candidate->ir),
                                    (Progress){goes_on, pool}, &candidate->trial, &entry->error);
    if (!entry->accepted)
        candidate_clear(candidate);
    g_async_queue_push(pool->ended, entry);
}

Candidates *candidates_new(const Judge *judge, unsigned jobs, Progress progress) {
    Candidates *pool = g_new(Candidates, 1);
    *pool =
        (Candidates){.judge = judge,
                     .jobs = jobs,
                     .progress = progress,
                     .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry),
                     .ended = g_async_queue_new(),
                     .overtaken = g_ptr_array_new()};
    /* Signals are for the caller's thread. An exclusive pool starts its threads now, so they
     * inherit this mask. */
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    pool->threads = g_thread_pool_new(judge_entry, pool, (gint)jobs, TRUE, &pool->error);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pool->stopped = pool->error != NULL;
    return pool;
}

static void take_result(Candidates *pool, Entry *entry) {
    entry->is_running = false;
    pool->running--;
    if (entry->error && !pool->error) {
        pool->error = g_steal_pointer(&entry->error);
        g_atomic_int_set(&pool->stopped, true);
    }
}

void candidates_free(Candidates *pool) {
    if (!pool)
        return;
    g_atomic_int_set(&pool->stopped, true);
    while (pool->running)
        take_result(pool, g_async_queue_pop(pool->ended));
    g_thread_pool_free(pool->threads, FALSE, TRUE);
    g_hash_table_unref(pool->entries);
    g_async_queue_unref(pool->ended);
    g_ptr_array_unref(pool->overtaken);
    g_clear_error(&pool->error);
    g_free(pool);
}

/* Names are numbered as they are met. */
static char *fingerprint(const Candidate *candidate) {
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *command = launch_quote(candidate->command);
    g_autoptr(GString) text = g_string_append_c(g_string_new(command), '\n');
    for (const char *at = candidate->ir->str; *at;) {
        size_t plain = strcspn(at, "%^");
        plain += at[plain] != '\0';
        g_string_append_len(text, at, (gssize)plain);
        at += plain;
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$.-");
        char *name = g_strndup(at, length);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
        number = number ? number : g_hash_table_size(numbers) + 1;
        g_hash_table_insert(numbers, name, GUINT_TO_POINTER(number));
        g_string_append_printf(text, "%u", number);
        at += length;
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, (gssize)text->len);
}

/* It takes the candidate, unless that was submitted before. */
static Entry *submit(Candidates *pool, Candidate *candidate) {
    g_autofree char *key = fingerprint(candidate);
    Entry *entry = g_hash_table_lookup(pool->entries, key);
    if (entry)
        return entry;
    entry = g_new(Entry, 1);
    *entry = (Entry){.is_running = true, .candidate = *candidate};
    *candidate = (Candidate){0};
    g_hash_table_insert(pool->entries, g_steal_pointer(&key), entry);
    g_thread_pool_push(pool->threads, entry, NULL);
    pool->running++;
    return entry;
}

static bool is_accepted(const Entry *entry) {
    return entry && !entry->is_running && entry->accepted;
}

static bool has_accepted(const GArray *turns, guint head) {
    for (guint i = head; i < turns->len; i++)
        if (is_accepted(g_array_index(turns, Turn, i).entry))
            return true;
    return false;
}

/* An accepted candidate that is never asked for again would keep its files to the end. */
static void remember_overtaken(Candidates *pool, const GArray *turns, guint head) {
    for (guint i = pool->overtaken->len; i-- > 0;) {
        Entry *old = pool->overtaken->pdata[i];
        if (!old->is_running) {
            g_clear_pointer(&old->candidate.trial, trial_free);
            g_ptr_array_remove_index_fast(pool->overtaken, i);
        }
    }
    for (guint i = head; i < turns->len; i++)
        g_ptr_array_add(pool->overtaken, g_array_index(turns, Turn, i).entry);
}

static bool show_progress(Candidates *pool) {
    if (goes_on(pool, NULL) && !progress_goes_on(pool->progress))
        g_atomic_int_set(&pool->stopped, true);
    return goes_on(pool, NULL);
}

bool candidates_find(Candidates *pool, size_t *index, size_t count, CandidateMaker make,
                     void *context, Candidate *found) {
    g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(Turn));
    size_t next = *index;
    guint head = 0;
    while ((next < count || head < turns->len) && show_progress(pool)) {
        Entry *first = head < turns->len ? g_array_index(turns, Turn, head).entry : NULL;
        if (is_accepted(first) && first->candidate.trial) {
            *index = g_array_index(turns, Turn, head).index;
            *found = first->candidate;
            *first = (Entry){0};
            remember_overtaken(pool, turns, head + 1);
            return true;
        }
        if (first && !first->is_running) {
            head++;
        } else if (next < count && pool->running < pool->jobs && !has_accepted(turns, head)) {
            g_auto(Candidate) candidate = {0};
            if (make(context, next, &candidate))
                g_array_append_vals(turns, &(Turn){submit(pool, &candidate), next}, 1);
            next++;
        } else {
            Entry *ended = g_async_queue_timeout_pop(pool->ended, PROGRESS_MICROSECONDS);
            if (ended)
                take_result(pool, ended);
        }
    }
    return false;
}

unsigned candidates_tries(const Candidates *pool) {
    return g_hash_table_size(pool->entries);
}

bool candidates_has_stopped(const Candidates *pool, GError **error) {
    if (pool->error)
        error_fail(error, "%s", pool->error->message);
    return g_atomic_int_get(&pool->stopped);
}
