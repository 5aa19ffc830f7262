#include "debugger/reduce/jury.h"

#include <signal.h>

enum { PULSE_MICROSECONDS = 50000 };

/* One candidate's case. Until it is taken from Jury.ended, its thread owns all but `thread`. */
typedef struct {
    Jury *jury;
    GThread *thread; /* NULL once it has ended */
    Candidate candidate;
    bool accepted;
    GError *error;
} Hearing;

typedef struct {
    Hearing *hearing;
    size_t index;
} Turn;

struct Jury {
    const Judge *judge;
    unsigned jobs, running;
    TrialPulse pulse;
    GHashTable *hearings; /* by fingerprint */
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

static void free_hearing(void *element) {
    Hearing *hearing = element;
    candidate_clear(&hearing->candidate);
    g_clear_error(&hearing->error);
    g_free(hearing);
}

Jury *jury_new(const Judge *judge, unsigned jobs, TrialPulse pulse) {
    Jury *jury = g_new(Jury, 1);
    *jury = (Jury){.judge = judge,
                   .jobs = jobs,
                   .pulse = pulse,
                   .hearings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_hearing),
                   .ended = g_async_queue_new(),
                   .overtaken = g_ptr_array_new()};
    return jury;
}

static void close_hearing(Jury *jury, Hearing *hearing) {
    g_thread_join(g_steal_pointer(&hearing->thread));
    jury->running--;
    if (hearing->error && !jury->error) {
        jury->error = g_steal_pointer(&hearing->error);
        g_atomic_int_set(&jury->stopped, true);
    }
}

void jury_free(Jury *jury) {
    if (!jury)
        return;
    g_atomic_int_set(&jury->stopped, true);
    while (jury->running)
        close_hearing(jury, g_async_queue_pop(jury->ended));
    g_hash_table_unref(jury->hearings);
    g_async_queue_unref(jury->ended);
    g_ptr_array_unref(jury->overtaken);
    g_clear_error(&jury->error);
    g_free(jury);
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

static bool goes_on(void *jury) {
    return !g_atomic_int_get(&((Jury *)jury)->stopped);
}

static void *hear(void *context) {
    Hearing *hearing = context;
    Candidate *candidate = &hearing->candidate;
    hearing->accepted =
        judge_accepts(hearing->jury->judge, candidate->command, ir_string_slice(candidate->ir),
                      (TrialPulse){goes_on, hearing->jury}, &candidate->trial, &hearing->error);
    if (!hearing->accepted)
        candidate_clear(candidate);
    g_async_queue_push(hearing->jury->ended, hearing);
    return NULL;
}

/* It takes the candidate, unless that has had its hearing. */
static Hearing *open_hearing(Jury *jury, Candidate *candidate) {
    g_autofree char *key = fingerprint(candidate);
    Hearing *hearing = g_hash_table_lookup(jury->hearings, key);
    if (hearing)
        return hearing;
    hearing = g_new(Hearing, 1);
    *hearing = (Hearing){.jury = jury, .candidate = *candidate};
    *candidate = (Candidate){0};
    g_hash_table_insert(jury->hearings, g_steal_pointer(&key), hearing);
    /* Signals are for the caller's thread. A new one inherits this mask. */
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    hearing->thread = g_thread_new("judge", hear, hearing);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    jury->running++;
    return hearing;
}

static bool is_won(const Hearing *hearing) {
    return hearing && !hearing->thread && hearing->accepted;
}

static bool has_winner(const GArray *turns, guint head) {
    for (guint i = head; i < turns->len; i++)
        if (is_won(g_array_index(turns, Turn, i).hearing))
            return true;
    return false;
}

/* An accepted candidate that is never asked for again would keep its files to the end. */
static void remember_overtaken(Jury *jury, const GArray *turns, guint head) {
    for (guint i = jury->overtaken->len; i-- > 0;) {
        Hearing *old = jury->overtaken->pdata[i];
        if (!old->thread) {
            g_clear_pointer(&old->candidate.trial, trial_free);
            g_ptr_array_remove_index_fast(jury->overtaken, i);
        }
    }
    for (guint i = head; i < turns->len; i++)
        g_ptr_array_add(jury->overtaken, g_array_index(turns, Turn, i).hearing);
}

static bool pulse(Jury *jury) {
    if (goes_on(jury) && !jury->pulse.call(jury->pulse.context))
        g_atomic_int_set(&jury->stopped, true);
    return goes_on(jury);
}

bool jury_find(Jury *jury, size_t *index, size_t count, CandidateMaker make, void *context,
               Candidate *found) {
    g_autoptr(GArray) turns = g_array_new(FALSE, FALSE, sizeof(Turn));
    size_t next = *index;
    guint head = 0;
    while ((next < count || head < turns->len) && pulse(jury)) {
        Hearing *first = head < turns->len ? g_array_index(turns, Turn, head).hearing : NULL;
        if (is_won(first) && first->candidate.trial) {
            *index = g_array_index(turns, Turn, head).index;
            *found = first->candidate;
            *first = (Hearing){0};
            remember_overtaken(jury, turns, head + 1);
            return true;
        }
        if (first && !first->thread) {
            head++;
        } else if (next < count && jury->running < jury->jobs && !has_winner(turns, head)) {
            g_auto(Candidate) candidate = {0};
            if (make(context, next, &candidate))
                g_array_append_vals(turns, &(Turn){open_hearing(jury, &candidate), next}, 1);
            next++;
        } else {
            Hearing *ended = g_async_queue_timeout_pop(jury->ended, PULSE_MICROSECONDS);
            if (ended)
                close_hearing(jury, ended);
        }
    }
    return false;
}

unsigned jury_tries(const Jury *jury) {
    return g_hash_table_size(jury->hearings);
}

bool jury_has_stopped(const Jury *jury, GError **error) {
    if (jury->error)
        error_fail(error, "%s", jury->error->message);
    return g_atomic_int_get(&jury->stopped);
}
