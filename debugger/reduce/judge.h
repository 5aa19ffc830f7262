/* Decides whether a test shows what a recording showed, by running the compiler on it. */
#ifndef DEBUGGER_REDUCE_JUDGE_H
#define DEBUGGER_REDUCE_JUDGE_H

#include "debugger/trials/signature.h"
#include "debugger/trials/tool.h"

typedef struct Judge Judge;

/* It looks for `finding`, or if that is NULL for the rewrite of `step`. A run may take `seconds`.
 * `tool` must outlive it. */
Judge *judge_new(History *history, const HistoryFinding *finding, int64_t step, const Tool *tool,
                 double seconds);
/* The user's command decides, with the statuses of `git bisect run`. TOOL_INPUT in it stands for
 * the IR, which must be valid. `test` must outlive it too. */
Judge *judge_new_for_test(char *const *test, const Tool *tool, double seconds);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)

/* `trial` is set to the compiler's run, which the caller frees, or to NULL if `progress`
 * interrupts. An error means that no other test can be judged either. Several threads may call it
 * at once. */
bool judge_accepts(const Judge *judge, char *const *command, IrSlice ir, Progress progress,
                   Trial **trial, GError **error);

/* A judge of a finding starts out with poisoned trials, so that a read of freed memory has the same
 * result in each. The second function ends that. No other thread may be judging. */
bool judge_is_poisoned(const Judge *judge);
void judge_stop_poisoning(Judge *judge);

/* Poison may turn the finding into a crash nearby. If it has done so in `trial`, the refused run of
 * this test, the judge looks for that crash from now on. No other thread may be judging. */
bool judge_adopts_crash(Judge *judge, char *const *command, IrSlice ir, const Trial *trial,
                        Progress progress);

/* Records a load of `ir` with no verifier, for IR on which the compiler dies before its first step.
 * NULL if that gives no recording. */
Trial *judge_load_unverified(const Judge *judge, IrSlice ir, Progress progress);

/* For a step with no finding: whether the accepted `trial` of this test ends in the same IR without
 * the step's pattern or fold, so that it would not notice its loss. True if `progress` interrupts.
 */
bool judge_finds_rule_needless(const Judge *judge, char *const *command, IrSlice ir,
                               const Trial *trial, Progress progress);

/* From now on a test must also end as this accepted one did, with no other error before the
 * finding, and within `seconds`. With `needs_rule`, the rule must not be needless in it. */
void judge_narrow(Judge *judge, const Trial *trial, double seconds, bool needs_rule);

/* Whether the compiler can parse what it prints of `ir` in custom syntax. */
bool judge_reads_back(const Judge *judge, IrSlice ir, Progress progress);

/* From now on that must hold for a test. No other thread may be judging. */
void judge_require_syntax(Judge *judge);

/* Tells it that this accepted trial is the best so far. Once a compile that has no reason to fail
 * succeeds, the next must too, and once it has no other finding, the next may have none. Other
 * threads may be judging. */
void judge_follow(Judge *judge, const Trial *trial);

typedef enum { JUDGE_SUCCEEDS, JUDGE_FAILS, JUDGE_CRASHES, JUDGE_HANGS } JudgeEnding;

/* Of a trial that ran, with or without the probe. */
JudgeEnding judge_ending(const Trial *trial);

/* Where an accepted trial shows it. */
typedef struct {
    GPtrArray *findings;
    const HistoryFinding *finding; /* or NULL */
    /* In a compile that succeeds, one that is as grave and has another pattern or pass to blame.
     * It would keep `irstep check` failing after the fix. Or NULL. */
    const HistoryFinding *other;
    int64_t step; /* or HISTORY_NONE */
    int64_t load; /* the first step of that run */
} JudgeEvidence;

JudgeEvidence judge_evidence(const Judge *judge, const Trial *trial);
void judge_evidence_clear(JudgeEvidence *evidence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JudgeEvidence, judge_evidence_clear)

/* Whether its finding is a miscompile, which has no message to tell two faults of a pattern apart.
 */
bool judge_compares_values(const Judge *judge);

#endif
