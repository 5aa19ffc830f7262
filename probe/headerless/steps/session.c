#include "probe/headerless/steps/session.h"

#include "probe/headerless/library/text.h"
#include "probe/headerless/steps/culprit.h"
#include "probe/headerless/steps/round_trip.h"

#include <pthread.h>

enum { SIGNAL_STATUS = 128 };

static struct {
    GMutex mutex; /* for attaching, and for `dead_contexts` */
    bool has_asked, watches_process, takes_samples, can_read_ir, has_learnt, has_worker_threads;
    bool tells_threading_truly, reproducer_asks;
    Run *run;
    GHashTable *forms; /* by context */
    GPtrArray *dead_contexts;
} session;

static void free_forms(void *forms) {
    forms_free(forms);
}

static void end_run(void) {
    ring_end_run(&channel.ring);
    g_clear_pointer(&session.run, run_free);
}

/* Catches up with all that happened while this process did not have the lock. */
static void note_locked(void) {
    if (!session.run || session.run->mirror->root->id != channel_control()->open_root)
        end_run();
    g_mutex_lock(&session.mutex);
    for (guint i = 0; i < session.dead_contexts->len; i++) {
        const Forms *forms = g_hash_table_lookup(session.forms, session.dead_contexts->pdata[i]);
        if (forms && session.run && session.run->mirror->forms == forms)
            end_run();
        g_hash_table_remove(session.forms, session.dead_contexts->pdata[i]);
    }
    g_ptr_array_set_size(session.dead_contexts, 0);
    g_mutex_unlock(&session.mutex);
}

static void unlock(void) {
    ring_unlock(&channel.ring, session.run != NULL);
}

static bool on_context_end(void *const *arguments) {
    if (!ring_is_attached(&channel.ring))
        return false;
    g_mutex_lock(&session.mutex);
    g_ptr_array_add(session.dead_contexts, arguments[0]);
    g_mutex_unlock(&session.mutex);
    if (ring_relock(&channel.ring)) {
        note_locked();
        unlock();
    }
    return false;
}

/* The next compile of this process starts afresh. */
static void abandon(WireLeaving why) {
    run_watch(NULL);
    if (ring_is_attached(&channel.ring))
        ring_detach(&channel.ring, why);
    session.has_asked = false;
    session.run = NULL;
}

static void before_fork(void) {
    g_mutex_lock(&session.mutex);
}

static void after_fork(void) {
    g_mutex_unlock(&session.mutex);
}

static void after_fork_in_child(void) {
    after_fork();
    abandon(WIRE_STAYS);
}

static void on_fatal_signal(int number, bool is_out_of_memory, void *machine) {
    sample_death(&channel.ring, SIGNAL_STATUS + number, is_out_of_memory, machine,
                 run_watched() ? culprit_find : NULL);
}

static void on_process_exit(int status, void *context G_GNUC_UNUSED) {
    sample_death(&channel.ring, status & 0xff, false, NULL, run_watched() ? culprit_find : NULL);
}

static void on_sample_signal(int number G_GNUC_UNUSED, siginfo_t *info G_GNUC_UNUSED,
                             void *machine) {
    if (run_watched() && channel_control()->must_exit)
        _exit(1);
    if (run_watched())
        sample_answer(&channel.ring, machine, culprit_find);
}

static bool attach(void) {
    g_mutex_lock(&session.mutex);
    if (!session.has_asked) {
        session.has_asked = true;
        session.forms = g_hash_table_new_full(NULL, NULL, NULL, free_forms);
        session.dead_contexts = g_ptr_array_new();
        if (channel_attach() && !session.watches_process) {
            session.watches_process = true;
            session.takes_samples = sample_listen(on_sample_signal);
            on_exit(on_process_exit, NULL);
        }
    }
    g_mutex_unlock(&session.mutex);
    return ring_is_attached(&channel.ring);
}

static bool is_watched_context(const void *context) {
    const Run *run = run_watched();
    return run && (run->mirror->forms ? run->mirror->forms->context == context
                                      : library_is_alone(SYMBOL_isMultithreadingEnabled));
}

/* Steps need one order, so the watched thread hands no work to others. The context, its locks and
 * its pool stay as they are. */
static bool deny_threading(void *const *arguments) {
    if (!is_watched_context(arguments[0]))
        return false;
    bool is_truthful = session.tells_threading_truly || session.reproducer_asks;
    session.reproducer_asks = false;
    return !is_truthful;
}

/* The crash reproducer clones the op before the first pass, and then notes whether threading is on.
 * That one answer must be true. */
static uintptr_t clone_op(const Call *call) {
    uintptr_t clone = library_forward(call);
    const Run *run = run_watched();
    if (run && run->awaits_first_pass == call->registers[0])
        session.reproducer_asks = true;
    return clone;
}

/* It asserts that threading is on. */
static uintptr_t get_thread_pool(const Call *call) {
    if (!run_watched())
        return library_forward(call);
    session.tells_threading_truly = true;
    uintptr_t pool = library_forward(call);
    session.tells_threading_truly = false;
    return pool;
}

void session_start(bool can_read_ir) {
    session.can_read_ir = can_read_ir;
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
    library_observe(SYMBOL_destroyContext, on_context_end);
    library_wrap(SYMBOL_getThreadPool, get_thread_pool);
    library_wrap(SYMBOL_cloneAlone, clone_op);
    library_wrap(SYMBOL_cloneAloneWith, clone_op);
    if (!library_observe_even_if_shared(SYMBOL_isMultithreadingEnabled, deny_threading))
        library_lose("passes that run on other threads");
}

void session_distrust(const char *why) {
    g_autofree char *loss = g_strconcat("anything but passes, as ", why, NULL);
    library_lose(loss);
    session.can_read_ir = false;
}

typedef struct {
    const Operation *op, *top;
    Forms *forms; /* NULL if a layout is another */
} Approach;

/* Threads that work side by side each own an isolated op, and no more. */
static const Operation *root_for(const Operation *op, void *context) {
    bool is_shared =
        session.has_worker_threads &&
        (!HAS(isMultithreadingEnabled) || CALL(isMultithreadingEnabled, bool, (void *))(context));
    while (block_parent(op->block) && !(is_shared && (op_traits(op) & WIRE_TRAIT_ISOLATED)))
        op = block_parent(op->block);
    return op;
}

static void approach_outermost(void *context) {
    Approach *approach = context;
    if (!layout_fits_op(approach->op))
        return;
    void *its_context = op_context(approach->op);
    Forms *forms = g_hash_table_lookup(session.forms, its_context);
    if (!forms) {
        Operation *module = text_new_module(its_context);
        if (!module || (!session.has_learnt && !layout_learn(module)))
            return;
        if (!session.has_learnt)
            diagnostic_learn(module);
        session.has_learnt = true;
        forms = forms_new(its_context, module);
        g_hash_table_insert(session.forms, its_context, forms);
    }
    approach->top = root_for(approach->op, its_context);
    if (layout_fits(approach->top))
        approach->forms = forms;
}

static bool is_recorded(const Approach *approach) {
    const Run *run = session.run;
    return run && approach->forms && !run->is_blind && run->mirror->forms == approach->forms &&
           run->mirror->root->real == approach->top &&
           run->root_location == approach->top->location &&
           run->mirror->root->name == approach->top->name;
}

static Entry enter_outermost(const Operation *op, bool is_driver) {
    if (!attach())
        return (Entry){0};
    session.has_worker_threads |= gettid() != getpid();
    if (!ring_lock(&channel.ring)) {
        __atomic_add_fetch(&channel_control()->unseen_calls, 1, __ATOMIC_RELAXED);
        return (Entry){0};
    }
    CLOCK_PAUSED(channel_control());
    channel_control()->takes_samples = session.takes_samples;
    note_locked();
    /* A context that has ended unseen may have left its address to this one. */
    if (!library_is_hooked(SYMBOL_destroyContext)) {
        end_run();
        g_hash_table_remove_all(session.forms);
    }
    stacks_list_binaries(&channel.stacks, &channel.ring);
    cover_fatal_signals(on_fatal_signal);
    Approach approach = {.op = op};
    if (session.can_read_ir && (!survives(approach_outermost, &approach) || !approach.forms))
        session_distrust("its ops are not laid out as irstep expects");
    if (is_recorded(&approach)) {
        run_resume(session.run);
    } else {
        end_run();
        session.run = run_new(approach.forms, approach.top);
    }
    Run *run = session.run;
    return (Entry){.run = run,
                   .node = run->is_blind ? run->mirror->root : mirror_find(run->mirror, op),
                   .frame = run->frame,
                   .is_outermost = true,
                   .is_driver = is_driver};
}

static bool lies_in(const Operation *op, const Operation *root) {
    while (op && op != root)
        op = block_parent(op->block);
    return op != NULL;
}

static Entry enter_nested(Run *run, const Operation *op, bool is_driver) {
    Mirror *mirror = run->mirror;
    bool is_seen = !run->opaque && !run->driver && !run->is_working && !run->is_blind &&
                   (!is_driver || run->frame->pass_matches) && lies_in(op, mirror->root->real);
    if (is_seen)
        run_catch_up(run, mirror_find(mirror, op));
    if (is_seen && !mirror_find(mirror, op))
        run_catch_up(run, mirror->root);
    if (is_seen && !run->is_blind && mirror_find(mirror, op))
        return (Entry){.run = run, .node = mirror_find(mirror, op), .frame = run->frame};
    run->opaque++;
    return (Entry){.hidden_in = run};
}

Entry session_enter(const Operation *op, bool is_driver) {
    Run *run = run_watched();
    if (!op || (!run && is_driver && !session.can_read_ir))
        return (Entry){0};
    return run ? enter_nested(run, op, is_driver) : enter_outermost(op, is_driver);
}

void session_leave(Entry *entry) {
    Run *run = entry->run;
    if (entry->hidden_in)
        entry->hidden_in->opaque--;
    if (!run || run != run_watched())
        return;
    run->awaits_first_pass = NULL;
    if (run->frame != entry->frame) {
        /* A pass manager that has recovered from a crash returns failure, and an exception leaves
         * no result. The frames stay open to say where that was. */
        abandon(entry->failed ? WIRE_LEFT_AFTER_CRASH : WIRE_LEFT_BY_EXCEPTION);
        return;
    }
    if (!entry->is_outermost)
        return;
    run_catch_up(run, NULL);
    run_verify_as_backstop(run);
    if (!entry->is_driver && !entry->failed)
        round_trip_check_run(run);
    channel_control()->open_run_failed = entry->failed;
    run_watch(NULL);
    ring_wait_for_stderr(&channel.ring);
    unlock();
}
