/* How a new run of the compiler, which the debugger has, differs from the one before. */
#ifndef DEBUGGER_CHANGES_CHANGES_H
#define DEBUGGER_CHANGES_CHANGES_H

#include "debugger/bisect/bisect.h"
#include "debugger/changes/fate.h"
#include "debugger/debugger.h"
#include "history/ask/compare.h"

typedef struct {
    const char *before; /* the old run's recording */
    int64_t first_step; /* the old findings that blame an earlier step do not count */
    /* If the old run neither ended nor had a finding, the new one goes only as far as it. */
    bool keeps_pace;
    Progress progress;
    /* A recording does not show a miscompile, so the program must be run. This asks for leave to do
     * that. NULL has it. */
    bool (*may_run)(void *context, const BisectPlan *plan, GError **error);
    void *context;
} ChangesPlan;

/* It holds until the debugger's recording grows. */
typedef struct {
    History *before;
    GPtrArray *findings_before;
    GArray *fates;    /* Fate */
    GError *not_run;  /* why the program was not run, or NULL */
    bool is_compared; /* the user has not interrupted `comparison` */
    HistoryComparison comparison;
} Changes;

/* Runs the compiler on, and compares. NULL if the old recording cannot be read. */
Changes *changes_find(Debugger *debugger, const ChangesPlan *plan);
void changes_free(Changes *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Changes, changes_free)

/* Moves each of the user's notes to its step in the new run. One whose step that lacks goes to
 * where the runs part, and says so. This moves the position, and ends `fates`. */
bool changes_carry_notes(const Changes *changes, Debugger *debugger, GError **error);

/* Lets the compiler go on until `step` exists or it ends, but not for much longer than the steps of
 * `model` took: it may hang. */
void changes_run_on(Debugger *debugger, int64_t step, History *model);

#endif
