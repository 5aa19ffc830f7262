/* One call of a pattern driver: its attempts, and the steps that they and the driver make. */
#ifndef PROBE_HEADERLESS_STEPS_DRIVER_H
#define PROBE_HEADERLESS_STEPS_DRIVER_H

#include "probe/headerless/steps/session.h"

typedef enum { DRIVER_PLAIN, DRIVER_GREEDY, DRIVER_CONVERSION } DriverKind;

/* An op that a conversion has marked or changed, which a rollback restores in silence. */
typedef struct {
    Node *op;
    bool is_mark;
    uint32_t fold_step; /* the step that made the mark, if that was a fold */
} DriverNote;

struct Driver {
    DriverKind kind;
    Run *run;
    Frame frame; /* unused in a pass's own loop around a PatternApplicator */
    Node *scope;
    uint32_t own_rule, parent;
    const char *passing_work; /* what its own work is, until the next flush; or NULL */
    uint32_t reason;          /* why the running attempt has failed, as a term */
    uint64_t started;
    uintptr_t pattern_code; /* of the coming pattern, if a native debugger may want it */
    bool is_attempting, was_filtered, is_unaudited;

    Node *current; /* the op that the greedy driver took from its worklist */
    Cause open;    /* its fold or erasure, which it carries out after the call that decides it */
    bool folded_in_place;

    GArray *journal; /* DriverNote; a conversion's */
    uint32_t first_node;
    bool cannot_roll_back;
};

/* The driver that a call is from, unless it is from a pattern or a fold. */
Driver *driver_calling(void);

/* Opens its frame. `own_work` is what to call changes between attempts. */
void driver_begin(Driver *driver, const Entry *entry, WireFrameKind kind, const char *name,
                  const char *detail, const char *own_work);
void driver_end(Driver *driver, bool succeeded);
Cause driver_own_cause(const Driver *driver, const char *name);
/* Closes the step that the driver is in, and makes one of its own work since. */
void driver_flush(Driver *driver);
/* Looks for changes that no step accounts for. */
void driver_audit(Driver *driver);
/* Makes steps of all that came before work on `op`. NULL if that work is not to be seen. */
Node *driver_prepare(Driver *driver, const Operation *op);

/* Numbers the attempt and obeys irstep. Returns why it must not be made, or NULL. `pattern` is its
 * name, or NULL for a fold. */
const char *driver_approve(const Driver *driver, Cause *attempt, const char *pattern);
void driver_start(Driver *driver, const Cause *attempt);
/* It pauses the clock, which the caller sets running before the compiler goes on. */
void driver_stop(Driver *driver, Cause *attempt);
uint32_t driver_record_success(Driver *driver, Cause attempt);
/* Whether an attempt that failed has changed the IR all the same. driver_record_failure follows. */
bool driver_failure_changed(Driver *driver, Cause *attempt);
void driver_record_failure(Driver *driver, Cause attempt);

/* `driver` and `op` may be NULL. */
void driver_note_change(Driver *driver, Node *op);
void driver_undo(Driver *driver, guint checkpoint);
void driver_record_rollback(Driver *driver, Node *op, uint32_t step);

/* Forwards the call as a part of the current step. */
uintptr_t driver_forward_unseen(const Call *call);
/* The innermost op that has all of `ops` in its regions, or the root if that is one of them. */
const Operation *driver_ancestor(const Operation *const *ops, size_t count);

#endif
