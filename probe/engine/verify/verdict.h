/* Whether one root's IR is valid, and what MLIR's verifier holds against it. */
#ifndef PROBE_ENGINE_VERIFY_VERDICT_H
#define PROBE_ENGINE_VERIFY_VERDICT_H

#include "probe/engine/verify/diagnostics.h"
#include "probe/engine/verify/incremental.h"

typedef struct Verdict {
    struct Verdict *outer; /* that of the run which this auxiliary one is in */
    Node *root;
    /* As WIRE_FAULTS takes them, and the WIRE_OBSERVATION payloads that go with them, as names. */
    uint32_t fault_count;
    Bytes faults, observations;
    /* MLIR has passed all of the IR as it is now, so the next judgement need not ask again. */
    bool is_trusted;

    Mirror *mirror;
    Diagnostics *diagnostics;
    Incremental incremental;
    Node *unverified;
    Node *fault_scope; /* it holds every fault */
    NodeList culprits, dangling;
    bool has_culprit_changed;
    int64_t verifying_budget; /* in ops */
    /* Ops that may yet be verified only to update the faults of IR that is invalid anyway. */
    int64_t listing_budget;
} Verdict;

Verdict *verdict_new(Node *root, Diagnostics *diagnostics, Verdict *outer);
/* Returns the outer one. */
Verdict *verdict_free(Verdict *verdict);
void verdict_note(Verdict *verdict, const Changes *changes);
/* Judges all that was noted. `wholly`, if not NULL, is verified with all that it holds. With
 * `may_put_off`, a verification that has to be paid for may be left to a later call. */
void verdict_judge(Verdict *verdict, Node *wholly, bool may_put_off);

static inline void verdict_put_off(Verdict *verdict, Node *scope) {
    verdict->unverified = common_ancestor(verdict->unverified, scope);
}

static inline bool verdict_is_known(const Verdict *verdict) {
    return !verdict->unverified || verdict->dangling.count;
}

static inline bool verdict_is_valid(const Verdict *verdict) {
    return verdict->fault_count == 0;
}

#endif
