/* Whether a stored `miscompile` finding recurs in a compile of other IR. Recording a compile does
 * not show one, so this stands in for signature_is_in: it runs the program before and after. */
#ifndef DEBUGGER_BISECT_MISCOMPILE_H
#define DEBUGGER_BISECT_MISCOMPILE_H

#include "debugger/trials/tool.h"
#include "debugger/trials/trial.h"
#include "history/store/findings.h"

typedef struct Miscompile Miscompile;

/* `finding` is a HISTORY_FINDING_MISCOMPILE. It keeps no pointer into `history`; `tool` must
 * outlive the result. */
Miscompile *miscompile_new(History *history, const HistoryFinding *finding, const Tool *tool);
void miscompile_free(Miscompile *miscompile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Miscompile, miscompile_free)

/* The user's test that judged the steps of a finding, with BISECT_IR in it. NULL if there was none,
 * or if it judged whole reruns. It is as untrusted as the recorded command. */
GStrv miscompile_test(const HistoryFinding *finding);
/* Whether that test was given the generic form. */
bool miscompile_test_is_generic(const HistoryFinding *finding);

/* The finding, which the caller frees, if in the recording of a trial the same pattern or pass
 * changes what a public func.func computes, on arguments for which the trial's input has no
 * undefined behaviour. Or, with a miscompile_test, if it makes that fail. A wrong value is not the
 * same as a call that crashes or never returns, and the ops that it rewrites must be as operands.h
 * says. It costs nothing if that rule made no step, and else some runs of mlir-opt and mlir-runner.
 * NULL once `progress` interrupts. Several threads may call it at once, each with a `trial` of its
 * own.
 */
HistoryFinding *miscompile_find(Miscompile *miscompile, History *trial, Progress progress);

#endif
