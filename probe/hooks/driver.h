/* One call of a pattern driver: its attempts, and the steps that they and the driver make. */
#ifndef PROBE_HOOKS_DRIVER_H
#define PROBE_HOOKS_DRIVER_H

#include "probe/hooks/session.h"

#include "mlir/Rewrite/PatternApplicator.h"

namespace irstep {

/* The arguments of PatternApplicator::matchAndRewrite. */
struct Visit {
    PatternApplicator *applicator;
    Operation *op;
    PatternRewriter &rewriter;
    function_ref<bool(const Pattern &)> canApply;
    function_ref<void(const Pattern &)> onFailure;
    function_ref<LogicalResult(const Pattern &)> onSuccess;
};

/* The innermost op that has all of `ops` in its regions, or the root if that is one of them. */
Operation *ancestorOf(ArrayRef<Operation *> ops);

/* The values that take the place of each result, or nothing if the op is erased. */
using Replacements = std::optional<ArrayRef<ValueRange>>;

/* By itself it stands for a pass's own loop around a PatternApplicator, which has no frame. */
class Driver {
  public:
    Driver(Run &run, const FrozenRewritePatternSet *patterns);
    Driver(const Driver &) = delete;
    Driver &operator=(const Driver &) = delete;
    virtual ~Driver() { run.driver = nullptr; }

    /* The driver that a call is from, unless it is from a pattern or a fold. */
    static Driver *calling() { return watched && !watched->opaque ? watched->driver : nullptr; }

    /* Hears a rewriter, and passes all on to the listener that it had. */
    class Listener final : public RewriterBase::ForwardingListener {
      public:
        Listener(Driver &driver, OpBuilder::Listener *next)
            : ForwardingListener(next), driver(driver) {}
        void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) override;
        void notifyBlockInserted(Block *block, Region *previous, Region::iterator place) override;
        void notifyBlockErased(Block *block) override;
        void notifyOperationModified(Operation *op) override;
        void notifyOperationReplaced(Operation *op, Operation *other) override;
        void notifyOperationReplaced(Operation *op, ValueRange values) override;
        void notifyOperationErased(Operation *op) override;
        void notifyMatchFailure(Location location,
                                function_ref<void(Diagnostic &)> explain) override;

      private:
        Driver &driver;
    };

    /* Opens its frame. `ownWork` is what to call changes between attempts. */
    void begin(WireFrameKind kind, StringRef name, StringRef detail, OpNode *within,
               StringRef ownWork);
    /* Runs the backstops and closes the frame. */
    void end(bool succeeded);

    virtual LogicalResult visit(const Visit &visit);

    /* A pattern or a fold calls a driver or a pass manager, whose steps lie between these two. What
     * the pattern has done so far is a step too. The first is false if that cannot be shown. */
    bool suspend();
    void resume();
    /* The type converter has failed on one of these. */
    void noteUnconverted(TypeRange types);
    /* A driver nested in the current attempt works on `op`, and tells our listener nothing. */
    void excuse(Operation *op);

    /* Makes a step of work that the driver does with no pattern. */
    LogicalResult doOwnWork(StringRef name, bool unannounced, function_ref<LogicalResult()> work);

    /* Only some drivers do these. */
    virtual bool testDead(Operation * /*op*/, function_ref<bool()> test) { return test(); }
    virtual LogicalResult fold(Operation *op, SmallVectorImpl<OpFoldResult> &results);
    virtual void hoisting(Operation * /*constant*/) {}
    virtual LogicalResult tryFold(Operation * /*op*/, SmallVectorImpl<Value> & /*results*/,
                                  function_ref<LogicalResult()> work) {
        return work();
    }
    virtual void marking(PatternRewriter * /*rewriter*/, Operation * /*op*/,
                         Replacements /*replacements*/) {}

  protected:
    /* Makes steps of all that came before work on `op`. Nothing if that work is not to be seen. */
    OpNode *prepare(Operation *op);
    /* Closes the step that the driver is in, and makes one of its own work since. */
    virtual void flush();
    /* Numbers the attempt and obeys irstep. Returns why it must not be made, or nothing. */
    StringRef approve(Cause &attempt, const Pattern *pattern);
    void start(const Cause &attempt);
    /* With `pausesClock`, all until the next attempt or clock_run is irstep's own time. */
    void stop(Cause &attempt, bool pausesClock = false);
    uint32_t recordSuccess(Cause attempt);
    /* Returns whether the attempt changed the IR all the same, which is then a step. */
    bool recordFailure(Cause attempt, function_ref<void()> before = nullptr);
    Cause ownCause(StringRef name) const;
    /* Looks for changes that no step accounts for. */
    void audit();

    virtual void changing(OpNode * /*op*/) {}
    /* Whether it takes back a pattern whose results it rejects. */
    virtual bool rollsBack() const { return false; }
    /* A point to undo to. */
    virtual size_t checkpoint() const { return 0; }
    virtual void undo(size_t /*checkpoint*/) {}

    Run &run;
    Mirror &mirror;
    OpNode *scope;
    uint32_t parent = 0;
    bool hearsRewriter = false; /* a Listener is in place */
    unsigned announcements = 0;

  private:
    class Attempts;
    template <typename Unit> void hear(Unit *unit);
    void hearChange(Operation *op);
    void replaced(Operation *op, ValueRange values);

    const FrozenRewritePatternSet *patterns;
    uint32_t ownRule;
    bool excused = false, filtered = false, scopeErasureSeen = false;
    bool wasDeaf =
        false; /* an attempt ran with no Listener, so nothing is known to be unannounced */
    uint32_t reason = 0;
    std::string reasonText, unconverted;
    Cause running; /* its attempt is 0 between attempts */
    bool deferredVerdicts = false;
    int64_t bodyBudget = 100'000;
    uint64_t started = 0;
};

} // namespace irstep

#endif
