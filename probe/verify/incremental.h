/* Looks for signs that a step made valid IR invalid, at the cost of what the step changed.
 *
 * It only raises suspicion; the verdict is MLIR's. Checks that cost more than the change are paid
 * from a budget that each step adds to, and past that they are left to the next backstop. */
#ifndef PROBE_VERIFY_INCREMENTAL_H
#define PROBE_VERIFY_INCREMENTAL_H

#include "probe/mirror/mirror.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/SymbolTable.h"

namespace irstep {

bool holds(const OpNode *ancestor, const OpNode *op);
/* Either may be missing. */
OpNode *commonAncestor(OpNode *first, OpNode *second);

/* Whether the block, which must be in an op, has the terminator that it needs. */
bool endsWell(Block &block);

class IncrementalCheck {
  public:
    explicit IncrementalCheck(Mirror &mirror) : mirror(mirror) {}

    void note(const Changes &changes);
    /* Whether what was noted leaves nothing to check, as after the erasure of a dead op. */
    bool isIdle() const {
        return pending.touched.empty() && pending.moved.empty() && pending.blocks.empty() &&
               pending.rewired.empty() && pending.symbols.empty() && pending.definitions.empty() &&
               pending.redirected.empty();
    }

    /* The op that must be verified in view of all that was noted, if any. The caller verifies
     * `covered` in any case, and holds a Capture. */
    OpNode *takeSuspect(OpNode *covered);

    /* Whether the checks of this one op fail. */
    bool looksInvalid(OpNode *op);

  private:
    bool isDefinedFor(Value value, OpNode *user);
    bool operandsAreDefined(OpNode *op);
    bool fitsItself(OpNode *op);
    bool usersAreDominated(OpNode *op);
    bool bodyFits(OpNode *op, bool direct);
    bool symbolsResolve(OpNode *op);
    OpNode *suspectOfSymbols();
    OpNode *suspectOfOps(OpNode *covered);
    bool afford(int64_t cost);

    Mirror &mirror;
    Changes pending;
    int64_t budget = 500'000;
    DominanceInfo dominance;
    DenseSet<Region *> regionsWithTrees;
    std::optional<SymbolTableCollection> tables;
    int64_t symbolCount = 0;
    DenseMap<Attribute, SetVector<OpNode *>> symbolUsers;
};

} // namespace irstep

#endif
