/* An executor calls the functions of a snapshot. It only runs them: its caller chooses the
 * arguments, compares the outcomes and searches the steps.
 *
 * To add one, write an ExecutorKind in a file of executors/, and give it a row in executor.c.
 *
 * A check goes like this. The functions are listed from the first step of a program. They are run
 * there as EXECUTOR_ORIGINAL, and the calls that did not return are discarded. The rest are run at
 * the last step as EXECUTOR_COMPILED. A call whose outcome differs is run again, alone, at both
 * ends and then at steps between them. A step whose job fails is passed over. */
#ifndef DEBUGGER_EXECUTE_EXECUTOR_H
#define DEBUGGER_EXECUTE_EXECUTOR_H

#include "debugger/execute/job.h"
#include "debugger/trials/tool.h"
#include "ir/progress.h"

/* All that it points to outlives the executor. */
typedef struct {
    History *history;     /* the recording of the compile */
    const Tool *tool;     /* its command */
    const char *lowering; /* --lower, or NULL */
    const char *command;  /* the user's own executor, or NULL */
    Progress progress;
} ExecutorPlan;

typedef enum {
    /* The standard for all other runs, so it must not rest on the compile in question. A call with
     * undefined behaviour should not end as RUNTIME_RETURNED, where the executor can tell. */
    EXECUTOR_ORIGINAL,
    /* Any step, the first included, as the program would be run in earnest. */
    EXECUTOR_COMPILED,
    /* Second accounts of a step, which only a kind with `has_accounts` is asked for: MLIR's folders
     * on constant arguments, and another lowering. */
    EXECUTOR_FOLDED,
    EXECUTOR_OTHERWISE,
} ExecutorRole;

/* It holds only during the call. */
typedef struct {
    ExecutorRole role;
    int64_t step; /* in the plan's history */
    const Ir *ir;
    const IrOp *root;
    bool is_pending; /* it is from inside a conversion, and was committed: it may not verify */
} ExecutorRequest;

typedef struct {
    /* Whether this is the executor for the plan. The first row that says so is used. It runs
     * nothing. */
    bool (*suits)(const ExecutorPlan *plan);
    /* Returns the state that the others get. NULL after a failure, as when a program is missing. */
    void *(*open)(const ExecutorPlan *plan, GError **error);
    void (*close)(void *state);
    /* Gives each of `jobs` (Job *) either its failure or its outcomes. A function that is gone, has
     * another signature or has a type that the executor cannot pass is a failure. Of a call that
     * returns, set `ending`, `microseconds` and `values`, with a Value for each type that
     * outcome_includes; the rest of an Outcome is optional. A limit that says nothing of the
     * program is RUNTIME_TOO_LARGE. False only if plan->progress interrupts. */
    bool (*run)(void *state, const ExecutorRequest *request, const GPtrArray *jobs);
    /* Optional. Removes from `steps` (int64_t), which are one top-level run's, those that it could
     * never run. If none is left, that run is no program, and is passed over in silence. */
    void (*choose_steps)(void *state, GArray *steps);
    /* Optional. Where steps are run in several ways, of which one may share the compile's fault:
     * the first step that is run as `step` is. That must come out right for the others to tell
     * anything. HISTORY_NONE if its way needs no such control. */
    int64_t (*control_of)(void *state, int64_t step);
    bool has_accounts;
    bool takes_modules; /* it runs a snapshot whole, whatever its dialects */
    bool runs_compiler; /* the recorded command, and only a whole compile will do */
    unsigned traits;    /* OpTrait: how it may treat any op on floats */
    const char *caveat; /* a note for each finding, or NULL */
} ExecutorKind;

/* mlir-opt and mlir-runner. It suits every plan. Another kind may use it for the original. */
extern const ExecutorKind executor_mlir_runner;
/* For a plan with a command, and for a compile of iree-compile. */
extern const ExecutorKind executor_command, executor_iree;

/* The one that executor_open would use. */
const ExecutorKind *executor_kind(const ExecutorPlan *plan);

typedef struct {
    const ExecutorKind *kind;
    void *state;
} Executor;

Executor *executor_open(const ExecutorPlan *plan, GError **error);
void executor_close(Executor *executor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executor, executor_close)

#endif
