/* Looks for a small test that meets a finding or a step again, by cutting whole symbols and passes.
 */
#ifndef DEBUGGER_REDUCE_REPRO_H
#define DEBUGGER_REDUCE_REPRO_H

#include "debugger/reduce/judge.h"
#include "history/ask/extract.h"

typedef struct {
    HistoryExtract *extract;
    GStrv command; /* it has TOOL_INPUT */
} ReproTest;

typedef struct {
    History *history;
    const Tool *tool;
    GPtrArray *findings;
    const HistoryFinding *finding; /* with none, the test is to repeat the step's rewrite */
    int64_t step;                  /* HISTORY_NONE if the compiler died before its first */
    bool generic;
    ReproTest test; /* the smallest, or the one that was confirmed */
} Repro;

/* Takes the finding of `step`, or with HISTORY_NONE the first error or else the first warning. It
 * runs nothing. `history` and `tool` must outlive the result. */
bool repro_init(Repro *repro, History *history, const Tool *tool, int64_t step, bool generic,
                GError **error);
void repro_clear(Repro *repro);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repro, repro_clear)

static inline bool repro_is_miscompile(const Repro *repro) {
    return repro->finding && repro->finding->kind == HISTORY_FINDING_MISCOMPILE;
}

/* No pipeline can repeat such a finding: only the recorded command can. */
bool repro_is_outside_passes(const Repro *repro);

typedef enum { REPRO_CONFIRMED, REPRO_NOT_CONFIRMED, REPRO_INTERRUPTED } ReproOutcome;

/* Tries ever larger tests, until the judge accepts one. They run
 * repro->test's command and at most the tool's recorded one, to which the user must have agreed.
 * Unless interrupted, `last` is set to the trial that decided, which the caller frees. */
ReproOutcome repro_confirm(Repro *repro, const Judge *judge, TrialPulse pulse, Trial **last);

/* The finding that matters most: the first error, or else the first warning. NULL for none. */
const HistoryFinding *repro_first_finding(const GPtrArray *findings);

#endif
