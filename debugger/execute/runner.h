/* Runs functions of a snapshot: mlir-opt lowers them, and mlir-runner compiles and calls them. */
#ifndef DEBUGGER_EXECUTE_RUNNER_H
#define DEBUGGER_EXECUTE_RUNNER_H

#include "debugger/execute/harness.h"
#include "debugger/trials/tool.h"
#include "debugger/trials/trial.h"

typedef struct Runner Runner;

/* `lowering` is the user's, which `tool` runs, or NULL. It fails if a program is missing. */
Runner *runner_new(const Tool *tool, const char *lowering, Progress progress, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* Gives each of `jobs` (HarnessJob *) its outcomes or its failure. A guarded run, as of the
 * original, stops at undefined behaviour. False if `progress` interrupts it. */
bool runner_run(Runner *runner, const Ir *ir, const IrOp *root, const GPtrArray *jobs,
                bool is_guarded);

/* The command, from the recording, that runs the user's lowering. */
GStrv runner_lowering_command(const Tool *tool, const char *lowering, GError **error);

#endif
