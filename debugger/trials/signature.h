/* What makes two findings the same: the kind, the pattern or pass, the op, and those facts that do
 * not change with the input. A finding with no facts is compared without them. A step with no
 * finding is known by its rewrite. */
#ifndef DEBUGGER_TRIALS_SIGNATURE_H
#define DEBUGGER_TRIALS_SIGNATURE_H

#include "debugger/trials/trial.h"
#include "history/store/findings.h"

typedef struct Signature Signature;

/* Of `finding`, or if that is NULL of `step`. It keeps no pointer into `history`. */
Signature *signature_new(History *history, const HistoryFinding *finding, int64_t step);
void signature_free(Signature *signature);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

/* Whether a recorded trial shows it. One that ran out of time shows only a hang. */
bool signature_is_in(const Signature *signature, const Trial *trial);

/* The first of a recording's `findings` that is the same, or NULL. */
const HistoryFinding *signature_find(const Signature *signature, History *history,
                                     const GPtrArray *findings);

/* Whether `other` may be the same fault of memory, met at another moment: both are in one pass, and
 * have one culprit unless `signature` is a crash. */
bool signature_is_near(const Signature *signature, const Signature *other);

/* The first step of a recording that the same pattern, fold or pass made, or HISTORY_NONE. */
int64_t signature_find_step(const Signature *signature, History *history);

/* Text that is equal for the findings of one fault, in whichever tests and passes they show: the
 * kind, and the pattern or fold to blame; or else the pass, and what went wrong. The caller frees
 * it. */
char *signature_culprit(History *history, const HistoryFinding *finding);

/* A compiler's `message` without locations, numbers, plurals, the names of values, blocks and
 * symbols, and what stands between the angle brackets of a type. The caller frees it. */
char *signature_generalize(const char *message);

#endif
