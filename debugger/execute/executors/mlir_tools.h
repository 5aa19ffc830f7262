/* Runs mlir-opt and mlir-runner, in a folder of their own. */
#ifndef DEBUGGER_EXECUTE_EXECUTORS_MLIR_TOOLS_H
#define DEBUGGER_EXECUTE_EXECUTORS_MLIR_TOOLS_H

#include "debugger/execute/executor.h"
#include "debugger/execute/executors/scratch.h"

typedef struct {
    Scratch scratch;
    GStrv opt;
    GStrv custom, custom_folds; /* the user's lowering, and LOWERING_FOLDS by its tool; or NULL */
    GStrv folds;                /* of the compile, as from rules_list_folds */
    char *jit, *libraries;
    Launch recorded_as;
    bool has_recorded_opt; /* so one that has a probe has been started */
} MlirTools;

/* Starts a thread that gets mlir-opt ready to be forked. It may be NULL. */
GThread *mlir_tools_start_early(const LaunchProbes *probes);
/* Does the same for mlir-runner, and joins that thread. */
void mlir_tools_finish_starting(GThread *thread, const LaunchProbes *probes);

/* It fails if a program is missing. */
MlirTools *mlir_tools_new(const ExecutorPlan *plan, GError **error);
void mlir_tools_free(MlirTools *tools);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MlirTools, mlir_tools_free)

typedef struct {
    char *const *tool;
    const char *const *flags; /* it ends with NULL */
    bool stops_folds;         /* those of the compile, where it is recorded */
} MlirTransform;

/* Replaces `text` with what the tool makes of it. Unless `recording` is NULL,
 * it is set to a trial that has the steps, or to NULL if the tool cannot be recorded. */
bool mlir_tools_transform(MlirTools *tools, MlirTransform how, GString *text, Trial **recording,
                          GError **error);

/* Runs HARNESS_ENTRY of `text`, and replaces that with RUNTIME_RESULTS_FILE. `library` is one more
 * of mlir-runner's to load, or NULL. `optimization` is a flag of mlir-runner, or NULL. */
bool mlir_tools_run(MlirTools *tools, const char *library, const char *optimization, double seconds,
                    GString *text, GError **error);

#endif
