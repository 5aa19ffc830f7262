#include "probe/engine/steps/session.h"

#include "probe/engine/steps/culprit.h"
#include "probe/engine/steps/driver.h"
#include "probe/engine/verify/hash.h"

#include <pthread.h>

enum { SIGNAL_STATUS = 128 };

PER_THREAD Session *locked_session;
PER_THREAD Operation *being_verified;

/* Hooks have no other way to reach their state. A session is never freed, since a context may end
 * at any time. */
static pthread_mutex_t session_mutex = PTHREAD_MUTEX_INITIALIZER; /* also for `dead_contexts` */
static Session *current_session;
static Operation *watched_root; /* of the run that some thread is in now */
static bool watches_process, takes_samples;
static bool allows_threads, reproducer_asks; /* for the thread that has the lock */

static Session *known_session(void) {
    return __atomic_load_n(&current_session, __ATOMIC_ACQUIRE);
}

static void end_run(Session *session) {
    ring_end_run(&session->channel.ring);
    if (session->run)
        run_free(session->run);
    session->run = NULL;
}

static void forget_context(Session *session, void *context) {
    ContextState *state = (ContextState *)map_get(&session->contexts, (uintptr_t)context);
    if (!state)
        return;
    if (session->run && session->run->state == state)
        end_run(session);
    map_remove(&session->contexts, (uintptr_t)context);
    rules_forget_addresses(&session->rules, true);
    terms_free(state->forms.terms);
    forms_free(&state->forms);
    source_names_free(&state->source_names);
    free(state);
}

static void lock_sessions(void) {
    pthread_mutex_lock(&session_mutex);
}

static void unlock_sessions(void) {
    pthread_mutex_unlock(&session_mutex);
}

static void forget_dead_contexts(Session *session) {
    lock_sessions();
    LIST_EACH (context, session->dead_contexts)
        forget_context(session, context);
    session->dead_contexts.count = 0;
    unlock_sessions();
}

/* Catches up with all that happened while this process did not have the lock. */
static void note_locked(Session *session) {
    if (!session->run || run_root(session->run)->id != session->channel.ring.control->open_root)
        end_run(session);
    forget_dead_contexts(session);
}

static void release_lock(const Session *session) {
    ring_unlock(&session->channel.ring, session->run || session->contexts.count);
}

void session_forget(void *context) {
    Session *session = known_session();
    if (!session || !ring_is_attached(&session->channel.ring))
        return;
    lock_sessions();
    LIST_ADD(session->dead_contexts, context);
    unlock_sessions();
    if (!ring_relock(&session->channel.ring))
        return;
    note_locked(session);
    release_lock(session);
}

static void find_culprit(const SampleScene *scene) {
    culprit_find(scene, locked_session->run);
}

static void on_sample_signal(int number, siginfo_t *info, void *machine) {
    (void)number;
    (void)info;
    if (!locked_session)
        return;
    if (locked_session->channel.ring.control->must_exit) {
        backend_prepare_exit();
        _exit(1);
    }
    sample_answer(&locked_session->channel.ring, machine, find_culprit);
}

static void on_profile_signal(int number, siginfo_t *info, void *machine) {
    (void)number;
    const Session *session = known_session();
    if (session && info->si_code == SI_TIMER)
        profile_copy_stack(&session->channel.ring, machine, locked_session != NULL);
}

static void note_death(int status, bool is_out_of_memory, const void *machine) {
    const Session *session = known_session();
    if (session)
        sample_death(&session->channel.ring, status, is_out_of_memory, machine,
                     locked_session ? find_culprit : NULL);
}

static void on_fatal_signal(int number, bool is_out_of_memory, void *machine) {
    note_death(SIGNAL_STATUS + number, is_out_of_memory, machine);
}

static void on_process_exit(int status, void *context) {
    note_death(status & 0xff, false, context);
}

/* The next compile of this process starts afresh. */
static void abandon_session(WireLeaving why) {
    Session *session = __atomic_exchange_n(&current_session, NULL, __ATOMIC_ACQ_REL);
    __atomic_store_n(&watched_root, NULL, __ATOMIC_RELAXED);
    if (session && ring_is_attached(&session->channel.ring))
        ring_detach(&session->channel.ring, why);
}

static void after_fork_in_child(void) {
    unlock_sessions();
    abandon_session(WIRE_STAYS);
}

static Session *this_session(void) {
    Session *session = locked_session ? locked_session : known_session();
    if (session)
        return session;
    lock_sessions();
    if (!(session = known_session())) {
        session = NEW(Session);
        session->rules.channel = &session->channel;
        if (backend_attach(&session->channel.ring) && !watches_process) {
            watches_process = true;
            guard_listen(on_fatal_signal);
            on_exit(on_process_exit, NULL);
            takes_samples = sample_listen(WIRE_SAMPLE_SIGNAL, on_sample_signal);
            pthread_atfork(lock_sessions, unlock_sessions, after_fork_in_child);
        }
        __atomic_store_n(&current_session, session, __ATOMIC_RELEASE);
    }
    unlock_sessions();
    return session;
}

/* One that has ended unseen may have left its address to another. */
static void forget_all_contexts(Session *session) {
    lock_sessions();
    MAP_EACH (entry, session->contexts)
        LIST_ADD(session->dead_contexts, ((ContextState *)entry->pointer)->context);
    unlock_sessions();
}

static bool take_lock(Session *session) {
    Channel *channel = &session->channel;
    if (!ring_is_attached(&channel->ring))
        return false;
    if (gettid() != getpid())
        __atomic_store_n(&session->has_worker_threads, true, __ATOMIC_RELAXED);
    if (!ring_lock(&channel->ring))
        return false;
    locked_session = session;
    channel->ring.control->takes_samples = takes_samples;
    if (!backend_abilities().hears_context_end)
        forget_all_contexts(session);
    note_locked(session);
    stacks_list_binaries(&channel->stacks, &channel->ring);
    guard_install();
    profile_follow(&session->profiler, &channel->ring, on_profile_signal);
    return true;
}

SessionLock session_lock(void *context) {
    Session *session = this_session();
    SessionLock lock = {session, NULL, !locked_session && take_lock(session)};
    if (!locked_session)
        return lock;
    forget_dead_contexts(session);
    lock.state = (ContextState *)map_get(&session->contexts, (uintptr_t)context);
    if (!lock.state) {
        lock.state = NEW(ContextState);
        lock.state->context = context;
        lock.state->forms.channel = &session->channel;
        lock.state->forms.terms = terms_new(&session->channel, context);
        map_put(&session->contexts, (uintptr_t)context)->pointer = lock.state;
    }
    return lock;
}

void session_unlock(const SessionLock *lock) {
    const Session *session = locked_session;
    if (!lock->is_outermost || lock->session != session)
        return;
    if (ring_is_attached(&session->channel.ring))
        ring_wait_for_stderr(&session->channel.ring);
    locked_session = NULL;
    release_lock(session);
}

bool session_denies_threads(void) {
    if (!locked_session)
        return false;
    bool is_truthful = allows_threads || reproducer_asks;
    reproducer_asks = false;
    return !is_truthful;
}

/* The crash reproducer clones the op before the first pass, and then notes whether threading is on.
 * That one answer must be true. */
void session_note_clone(const Operation *op) {
    if (watched && watched->awaits_first_pass == op)
        reproducer_asks = true;
}

void session_note_unwatched_change(Operation *op) {
    const Operation *root = __atomic_load_n(&watched_root, __ATOMIC_RELAXED);
    if (root && !locked_session && op_holds(root, op))
        __atomic_store_n(&run_changed_elsewhere, true, __ATOMIC_SEQ_CST);
}

void session_end_run(void) {
    end_run(locked_session);
}

static bool has_recorded(Operation *root) {
    const Run *run = locked_session->run;
    const Node *known = run ? run_root(run) : NULL;
    return known && !run->is_blind && run->state->context == op_context(root) &&
           known->op == root && known->location == op_location(root) &&
           known->kind == op_kind(root);
}

void session_record_rejected(ContextState *state, Operation *invalid) {
    session_end_run();
    Run *outer = watched;
    watched = run_new(&locked_session->rules, state);
    run_load(watched, invalid);
    watched->control->open_run_failed = true;
    run_free(watched);
    watched = outer;
    session_end_run();
}

void session_note_invalid(Operation *op) {
    SESSION_LOCK(lock, op_context(op));
    if (lock.is_outermost && !has_recorded(op))
        session_record_rejected(lock.state, op);
}

/* All of the IR around `op` that is safe to read. Threads that work side by side each own an
 * isolated op, and no more. */
static Operation *root_for(Operation *op) {
    bool is_shared = op_parent(op) &&
                     __atomic_load_n(&locked_session->has_worker_threads, __ATOMIC_RELAXED) &&
                     context_has_threads(op_context(op));
    while (op_parent(op) && !(is_shared && op_has(op, WIRE_TRAIT_ISOLATED)))
        op = op_parent(op);
    return op;
}

static void enter_outermost(Entry *entry, Operation *op) {
    Session *session = locked_session;
    ContextState *state = entry->lock.state;
    CLOCK_PAUSED(session->channel.ring.control);
    Operation *top = root_for(op);
    if (!source_names_are_of(&state->source_names, top) && has_recorded(top)) {
        watched = session->run;
        run_resume(watched);
    } else {
        end_run(session);
        watched = session->run = run_new(&session->rules, state);
        run_load(watched, top);
    }
    entry->run = watched;
    __atomic_store_n(&watched_root, top, __ATOMIC_RELAXED);
    entry->listening = context_listen(state->context);
}

static void hide(Entry *entry, Run *run) {
    entry->hidden_in = run;
    run->opaque++;
}

static void enter_nested(Entry *entry, Run *run, Operation *op) {
    CLOCK_PAUSED(run->control);
    Operation *root = run_root(run)->op;
    bool fits = run->state == entry->lock.state && root && !run->is_working && !run->is_blind &&
                !op_holds(op, op_parent(root)) &&
                (entry->kind == ENTRY_PASS_MANAGER || run->frame->pass_matches);
    Driver *driver = run->driver;
    if (fits && driver && driver_suspend(driver))
        entry->suspended = driver;
    if (!fits || run->opaque || run->driver) {
        hide(entry, run);
        if (run->driver)
            driver_excuse(run->driver, op);
        return;
    }
    if (!entry->suspended)
        run_catch_up(run, mirror_find(&run->mirror, op));
    const Node *known = mirror_find_sent(&run->mirror, op);
    if (run->is_blind || (known && !node_holds(run_root(run), known))) {
        hide(entry, run);
        return;
    }
    entry->run = run;
    if ((entry->is_auxiliary = !known))
        run_load(run, root_for(op));
}

void session_enter(Entry *entry, Operation *op, EntryKind kind) {
    if (!op)
        return;
    entry->kind = kind;
    entry->lock = session_lock(op_context(op));
    const Ring *ring = &this_session()->channel.ring;
    if (entry->lock.is_outermost)
        enter_outermost(entry, op);
    else if (entry->lock.state && watched)
        enter_nested(entry, watched, op);
    else if (!entry->lock.state && ring_is_attached(ring))
        __atomic_add_fetch(&ring->control->unseen_calls, 1, __ATOMIC_RELAXED);
    Run *run = entry->run;
    if (!run)
        return;
    entry->outer_stack_limit = run->channel->stacks.limit;
    run->channel->stacks.limit = entry;
    entry->node = run->is_blind ? run_root(run) : mirror_find(&run->mirror, op);
    entry->frame = run->frame;
}

static void run_last_backstops(Run *run) {
    CLOCK_PAUSED(run->control);
    Node *root = run->frame->op;
    if (run->frame->may_have_changed) {
        Cause cause = cause_of(
            rules_of(run->rules, WIRE_STEP_DRIVER, "unannounced changes", root->kind), root);
        cause.suspect_from = run->frame->compared_at + 1;
        run_compare(run, root);
        run_record_if_changed(run, cause);
    }
    run_verify_as_backstop(run);
}

static bool is_valid_module(const Run *run) {
    Operation *op = run_root(run)->op;
    return op && !run->is_blind && !op_block(op) && op_is_module(op) &&
           verdict_is_known(run->verdict) && verdict_is_valid(run->verdict);
}

static void leave_run(const Entry *entry, Run *run) {
    if (entry->is_auxiliary || entry->lock.is_outermost)
        run_last_backstops(run);
    if (entry->is_auxiliary)
        run_unload(run, !entry->has_failed);
    run->channel->stacks.limit = entry->outer_stack_limit;
    if (!entry->lock.is_outermost)
        return;
    if (entry->kind == ENTRY_PASS_MANAGER && !entry->has_failed &&
        run->control->checks_round_trip && backend_abilities().can_parse && is_valid_module(run))
        round_trip_check(run->channel, run_root(run)->op);
    run->control->open_run_failed = entry->has_failed;
    __atomic_store_n(&watched_root, NULL, __ATOMIC_RELAXED);
    watched = NULL;
}

void session_leave(Entry *entry) {
    if (entry->hidden_in)
        entry->hidden_in->opaque--;
    if (entry->run && entry->run == watched && entry->run->frame != entry->frame) {
        /* A pass manager that has recovered from a crash returns failure, and an exception leaves
         * no result. The frames stay open to say where that was. */
        abandon_session(entry->has_failed ? WIRE_LEFT_AFTER_CRASH : WIRE_LEFT_BY_EXCEPTION);
        watched->is_blind = true;
        watched = NULL;
        locked_session = NULL;
        being_verified = NULL;
    } else if (watched) {
        if (entry->run == watched)
            leave_run(entry, entry->run);
        if (entry->suspended)
            driver_resume(entry->suspended);
    }
    if (entry->lock.is_outermost)
        context_stop_listening(entry->lock.state->context, entry->listening);
    session_unlock(&entry->lock);
}

bool session_do_unseen(Work work) {
    Run *run = watched;
    if (!run)
        return work_do(work);
    run->opaque++;
    bool has_succeeded = work_do(work);
    run->opaque--;
    return has_succeeded;
}

static bool verify_watched(Run *run, const Operation *op, bool is_recursive, Work work) {
    const Node *known = run->is_blind ? NULL : mirror_find(&run->mirror, op);
    bool is_ours = known && known->is_mirrored;
    bool allowed = allows_threads;
    /* It makes no step, so it may use the compiler's threads. A crash on those is harder to
     * explain, so only large IR that is known to be valid gets them. */
    allows_threads = known && !run->is_working && run_is_large_and_valid(run);
    run->verifying += is_ours;
    bool is_valid = work_do(work);
    run->verifying -= is_ours;
    allows_threads = allowed;
    if (is_valid && is_recursive && known && !run->is_working)
        run->frame->compiler_verified = known == run->frame->op && !run->opaque;
    return is_valid;
}

bool session_verify(Operation *op, bool is_recursive, Work work) {
    if (capturing)
        return work_do(work);
    Operation *outer = being_verified;
    being_verified = outer ? outer : op;
    bool is_valid = watched ? verify_watched(watched, op, is_recursive, work) : work_do(work);
    being_verified = outer;
    return is_valid;
}

void session_note_assertion(WireObservation kind, const char *text, const char *file, unsigned line,
                            const char *function) {
    /* It prints nothing if it was the probe that led there, by verifying or printing invalid IR. */
    guard_crash();
    Channel *channel = locked_session ? &locked_session->channel : NULL;
    if (channel)
        CHANNEL_SEND(channel, WIRE_OBSERVATION, NO_TEXT, kind, 0, channel_word(channel, text),
                     channel_word(channel, file), line, channel_word(channel, function));
}
