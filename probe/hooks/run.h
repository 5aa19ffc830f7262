/* All that happens to one top-level IR: its frames, its steps and their verdicts. */
#ifndef PROBE_HOOKS_RUN_H
#define PROBE_HOOKS_RUN_H

#include "probe/hooks/calls.h"
#include "probe/hooks/rewrites.h"
#include "probe/hooks/rules.h"
#include "probe/verify/hash.h"
#include "probe/verify/verdict.h"

#include <atomic>
#include <deque>

namespace irstep {

class Driver;

/* What belongs to one MLIR context. */
struct ContextState {
    ContextState(Channel &channel, MLIRContext *context)
        : context(context), terms(channel, context) {}
    MLIRContext *context;
    Terms terms;
    SourceNames sourceNames;
    uint64_t verifiedHash = 0; /* of the IR that the parser has verified last */
};

/* Steps are given as their number + 1, or 0 for none. */
struct Cause {
    uint32_t rule = 0;
    OpNode *op = nullptr;
    uint32_t parent = 0, undoes = 0, suspectFrom = 0;
    uint64_t attempt = 0, nanoseconds = 0;
    OpNode *verifying = nullptr; /* it is verified with all that it holds */
    bool mustAnnounce = false;   /* changes that no rewriter announced are reported */
    std::optional<WireObservation> observation = std::nullopt;
    uint32_t symbol = 0;    /* set by Run::sync */
    bool isRewrite = false; /* the pass may be halfway through something */
};

struct Frame {
    WireFrameKind kind;
    OpNode *op;
    uint32_t rule;      /* what to call changes that are the frame's own */
    uint32_t firstStep; /* these three count steps */
    uint32_t comparedAt, verifiedAt;
    bool mayHaveChanged = false; /* since `comparedAt` */
    uint32_t unaudited = 0;      /* the first step of a driver in it that had no backstop */
    bool passMatches = false;    /* the user's filter lets its drivers be seen */
    size_t workLimit = 0;        /* Mirror::compared may reach this in optional comparisons */

    uint32_t passRule = 0;        /* that of the innermost pass, if the frame is no driver's */
    OpNode *firstError = nullptr; /* the op of the first error in it that has one */
    bool hasRewrites = false;
    bool compilerVerified = false; /* its op, and no pass or driver has run in it since */

    bool isDriver() const {
        return kind == WIRE_FRAME_GREEDY || kind == WIRE_FRAME_CONVERSION ||
               kind == WIRE_FRAME_WALK;
    }
};

class Run {
  public:
    Run(Channel &channel, Rules &rules, ContextState &state);

    /* Begins the run, or an auxiliary one in it, with a step that loads `op`. */
    OpNode *load(Operation *op);
    /* Ends the innermost auxiliary one. ring_end_run ends the run itself. */
    void unload(bool succeeded);
    /* Goes on with the same IR after a time in which the hooks did not listen. */
    void resume();

    Frame &begin(WireFrameKind kind, StringRef name, StringRef detail, OpNode *op, uint32_t rule);
    void end(bool succeeded);
    Frame &frame() { return frames.back(); }
    size_t depth() const { return frames.size(); }
    OpNode *root() const { return verdicts.back().root; }
    WireClock *clock() const { return &channel.control().clock; }
    uint32_t steps() const { return channel.control().steps; }

    /* Whether each attempt is followed by a comparison, and each step by a verification, of all. */
    bool checksFully() const;
    /* Has the next sync compare `scope`, unless such comparisons have cost too much in this pass.
     */
    bool compareIfAffordable(OpNode *scope);
    void compare(OpNode *scope);
    /* The compiler's code is about to run, so no earlier comparison holds. */
    void expectChanges();

    /* Returns whether the IR changed, and then `send` must follow. */
    bool sync(Cause &cause);
    /* Returns the step's number + 1, after any pause that irstep asks for. */
    uint32_t send(const Cause &cause);
    void recordIfChanged(Cause cause);

    /* Makes a step of what the innermost frame did by itself, looking hard at `scope`. */
    void catchUp(OpNode *scope);
    /* Verifies the innermost frame's op, and makes a step if that finds what the incremental check
     * missed. */
    void verifyAsBackstop();
    /* A driver on all of its pass's large op is mostly the pass's last work, and the pass manager
     * is then about to verify that op. */
    bool leavesBackstopToPass() const;
    /* The compiler's own verifier has just passed the op, with all that it holds. */
    void noteVerified(OpNode *op);
    /* Takes the innermost frame's op for verified as it is now. */
    void trustVerified();

    void observe(WireObservation kind, OpNode *op);
    /* Has the next step that changes `op` say why. */
    void explainLater(OpNode *op, std::string reason) { reasons.emplace(op, std::move(reason)); }
    bool isLargeAndValid() const;
    /* Whether its root is a module that stands alone, and was valid after the last step. */
    bool isValidModule() const;
    /* Whether the IR is valid now, with no word to irstep of what is wrong. */
    bool isValidSoFar();
    void report(Diagnostic &diagnostic);
    uint32_t symbolAround(OpNode *op);
    bool symbolMatches(OpNode *op) const;

    Channel &channel;
    Rules &rules;
    ContextState &state;
    Mirror mirror;
    Diagnostics diagnostics;
    Rewrites rewrites{*this};
    Calls calls;
    DenseSet<Value> consumedHandles;
    Driver *driver = nullptr;    /* the one that is running, if it is seen */
    unsigned opaque = 0;         /* passes and drivers are part of the current step */
    unsigned verifying = 0;      /* the compiler's own verifier is running on our IR */
    bool isWorking = false;      /* the probe itself is printing or verifying */
    bool defersVerdicts = false; /* a pattern has left the IR invalid, and has yet to return */
    /* Another thread has changed the watched IR, so the mirror may point to ops that are gone. */
    static inline std::atomic<bool> changedElsewhere = false;

  private:
    WireVerdict judge(const Cause &cause);
    void sendFaults();
    void sendReasons();
    void waitForStderr();

    std::deque<Frame> frames;
    std::deque<Verdict> verdicts; /* one for each root */
    std::string sentFaults = "unknown";
    int64_t fullCheckBudget;
    uint64_t stderrPosition = 0;
    bool wasInvalid = false;
    uint32_t uncheckedFrom = 0; /* the first of the last steps, if none of those has a verdict */
    std::multimap<OpNode *, std::string> reasons;
    Bytes message;
};

} // namespace irstep

#endif
