/* Whether one root's IR is valid, and what MLIR's verifier holds against it. */
#ifndef PROBE_VERIFY_VERDICT_H
#define PROBE_VERIFY_VERDICT_H

#include "probe/verify/diagnostics.h"
#include "probe/verify/incremental.h"

namespace irstep {

class Verdict {
  public:
    Verdict(OpNode *root, Mirror &mirror, Diagnostics &diagnostics)
        : root(root), mirror(mirror), diagnostics(diagnostics), incremental(mirror) {}

    void note(const Changes &changes);

    /* Judges all that was noted. `wholly`, if given, is verified with all that it holds. With
     * `mayPutOff`, a verification that has to be paid for may be left to a later call. */
    void judge(OpNode *wholly, bool mayPutOff = false);
    /* MLIR has passed all of the IR as it is now, so the next judgement need not ask again. */
    void trustOnce() { isTrusted = true; }
    void putOff(OpNode *scope) { unverified = commonAncestor(unverified, scope); }
    bool isKnown() const { return !unverified || !dangling.empty(); }
    bool isValid() const { return faultCount == 0; }

    OpNode *const root;
    /* As WIRE_FAULTS takes them, and the WIRE_OBSERVATION payloads that go with them. */
    uint32_t faultCount = 0;
    Bytes faults;
    SmallVector<Bytes, 0> observations;

  private:
    void reset(OpNode *scope);
    void examine(OpNode *scope);
    void blameDangling();
    bool stillFails(OpNode *culprit);
    bool faultsStand(bool hasNewSuspect);

    Mirror &mirror;
    Diagnostics &diagnostics;
    IncrementalCheck incremental;
    OpNode *unverified = nullptr;
    int64_t verifyingBudget = 100'000; /* in ops */
    OpNode *faultScope = nullptr;      /* it holds every fault */
    SetVector<OpNode *> culprits, dangling;
    bool culpritChanged = false, isTrusted = false;
    /* Ops that may yet be verified only to update the faults of IR that is invalid anyway. */
    int64_t listingBudget = 30'000;
};

} // namespace irstep

#endif
