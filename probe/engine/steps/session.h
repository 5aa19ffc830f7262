/* When the probe is listening, on which thread, and to which run. */
#ifndef PROBE_ENGINE_STEPS_SESSION_H
#define PROBE_ENGINE_STEPS_SESSION_H

#include "probe/engine/steps/run.h"
#include "probe/link/profile.h"

typedef struct {
    Channel channel;
    Rules rules;
    Map contexts; /* ContextState */
    Map sent_sources;
    Run *run;
    Profiler profiler;
    bool has_worker_threads;
    LIST(void *) dead_contexts;
} Session;

/* The session whose lock this thread holds, if any. */
extern PER_THREAD Session *locked_session;
/* What the compiler's own verifier is running on, in this thread. */
extern PER_THREAD Operation *being_verified;

/* One thread of one process is watched at a time, and the others wait for the lock. */
typedef struct {
    const Session *session;
    ContextState *state; /* NULL if this thread is not seen */
    bool is_outermost;
} SessionLock;

SessionLock session_lock(void *context);
void session_unlock(const SessionLock *lock);

#define SESSION_LOCK(name, context)                                                                \
    __attribute__((cleanup(session_unlock))) const SessionLock name = session_lock(context)

/* The context is being destroyed, on any thread. */
void session_forget(void *context);
/* Steps need one order, so the watched thread hands no work to others. The context, its locks and
 * its pool stay as they are. */
bool session_denies_threads(void);
/* The op has been cloned, with no mapping. */
void session_note_clone(const Operation *op);
/* A thread that is not watched changes `op`, or what it holds. */
void session_note_unwatched_change(Operation *op);

typedef enum { ENTRY_PASS_MANAGER, ENTRY_DRIVER } EntryKind;

/* A call of a pass manager or a driver. It begins or resumes a run, or an auxiliary one. */
typedef struct {
    Run *run; /* NULL if the call is not seen, or only as part of a step */
    Node *node;
    bool has_failed;

    EntryKind kind;
    SessionLock lock;
    Run *hidden_in;
    Driver *suspended;
    const void *outer_stack_limit;
    const Frame *frame;
    bool is_auxiliary;
    uint64_t listening;
} Entry;

/* `op` may be NULL, and then the call is not seen. */
void session_enter(Entry *entry, Operation *op, EntryKind kind);
void session_leave(Entry *entry);

#define SESSION_ENTRY(name, op, kind)                                                              \
    __attribute__((cleanup(session_leave))) Entry name = {};                                       \
    session_enter(&(name), op, kind)

/* Does the work as a part of the current step. */
bool session_do_unseen(Work work);
/* The compiler calls MLIR's verifier. */
bool session_verify(Operation *op, bool is_recursive, Work work);
/* It has failed on a module with no parent, outside any run. */
void session_note_invalid(Operation *op);

/* These are for the holder of the outermost lock. The second records a run that ends where it
 * begins, with IR that is invalid. */
void session_end_run(void);
void session_record_rejected(ContextState *state, Operation *invalid);

/* A failed assertion, or llvm_unreachable. Its text also goes to stderr, but the command may send
 * that anywhere. */
void session_note_assertion(WireObservation kind, const char *text, const char *file, unsigned line,
                            const char *function);

/* Tells irstep if the module does not parse back (round_trip.c). */
void round_trip_check(Channel *channel, Operation *module);

#endif
