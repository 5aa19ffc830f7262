#include "probe/hooks/driver.h"

#include "probe/guard.h"
#include "probe/link/choices.h"
#include "probe/real.h"

namespace irstep {

/* How many users of a pattern's root are looked at, for a replacement behind the rewriter's back.
 */
constexpr unsigned mostCheckedUsers = 16;
/* What each step adds to the budget for comparing the bodies of ops that it changed. */
constexpr int64_t bodyBudgetPerStep = 16;
constexpr size_t longestReason = 2000;

Operation *ancestorOf(ArrayRef<Operation *> ops) {
    Operation *ancestor = ops.front();
    for (Operation *op : ops)
        while (ancestor->getParentOp() && !ancestor->isProperAncestor(op))
            ancestor = ancestor->getParentOp();
    return ancestor;
}

template <typename Unit> void Driver::hear(Unit *unit) {
    CLOCK_SAMPLED(&run.channel.control());
    announcements++;
    mirror.announce(unit);
}

void Driver::hearChange(Operation *op) {
    CLOCK_SAMPLED(&run.channel.control());
    announcements++;
    OpNode *node = mirror.announceChange(op);
    if (node->regionCount && node->mirrored && bodyBudget > 0)
        mirror.suspectWithin(node);
    changing(node);
}

void Driver::Listener::notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) {
    driver.hear(op);
    ForwardingListener::notifyOperationInserted(op, previous);
}

void Driver::Listener::notifyBlockInserted(Block *block, Region *previous, Region::iterator place) {
    driver.hear(block);
    ForwardingListener::notifyBlockInserted(block, previous, place);
}

void Driver::Listener::notifyBlockErased(Block *block) {
    driver.hear(block);
    ForwardingListener::notifyBlockErased(block);
}

void Driver::Listener::notifyOperationModified(Operation *op) {
    driver.hearChange(op);
    ForwardingListener::notifyOperationModified(op);
}

void Driver::replaced(Operation *op, ValueRange values) {
    CLOCK_SAMPLED(&run.channel.control());
    for (auto [from, to] : llvm::zip(op->getResults(), values)) {
        mirror.replacing(from, to);
        /* A constant that takes the place of its twin loses its location without a word. */
        Operation *other = to ? to.getDefiningOp() : nullptr;
        if (other && other->hasTrait<OpTrait::ConstantLike>())
            mirror.suspect(mirror.nodeFor(other));
    }
}

void Driver::Listener::notifyOperationReplaced(Operation *op, Operation *other) {
    driver.replaced(op, other->getResults());
    ForwardingListener::notifyOperationReplaced(op, other);
}

void Driver::Listener::notifyOperationReplaced(Operation *op, ValueRange values) {
    driver.replaced(op, values);
    ForwardingListener::notifyOperationReplaced(op, values);
}

void Driver::Listener::notifyOperationErased(Operation *op) {
    driver.hear(op);
    ForwardingListener::notifyOperationErased(op);
}

void Driver::Listener::notifyMatchFailure(Location location,
                                          function_ref<void(Diagnostic &)> explain) {
    /* The first reason is the pattern's own, and later ones come from the helpers that called it.
     */
    if (!driver.reason) {
        CLOCK_SAMPLED(&driver.run.channel.control());
        survives([&] {
            Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
            explain(diagnostic);
            llvm::SmallString<128> text;
            llvm::raw_svector_ostream out(text);
            diagnostic.print(out);
            driver.reasonText = text.str().take_front(longestReason);
            driver.reason = driver.run.channel.term(driver.reasonText);
        });
    }
    ForwardingListener::notifyMatchFailure(location, explain);
}

Driver::Driver(Run &run, const FrozenRewritePatternSet *patterns)
    : run(run), mirror(run.mirror), scope(run.frame().op), patterns(patterns),
      ownRule(run.frame().rule) {
    run.driver = this;
    run.rules.forgetAddresses();
}

void Driver::begin(WireFrameKind kind, StringRef name, StringRef detail, OpNode *within,
                   StringRef ownWork) {
    CLOCK_PAUSED(&run.channel.control());
    scope = within;
    ownRule = ownCause(ownWork).rule;
    run.begin(kind, name, detail, scope, ownRule);
    run.expectChanges();
}

Cause Driver::ownCause(StringRef name) const {
    Cause cause{run.rules.of(WIRE_STEP_DRIVER, name, nameOf(scope)), scope};
    cause.parent = parent;
    return cause;
}

void Driver::flush() {
    bool wasFiltered = std::exchange(filtered, false);
    if (!mirror.hasNews())
        return;
    Cause cause = wasFiltered ? ownCause("outside the filter") : Cause{ownRule, scope, parent};
    run.recordIfChanged(cause);
}

void Driver::audit() {
    CLOCK_PAUSED(&run.channel.control());
    Frame &frame = run.frame();
    Cause cause = ownCause("unannounced changes");
    cause.suspectFrom = frame.comparedAt + 1;
    cause.mustAnnounce = !wasDeaf && !*run.channel.control().only_symbols;
    if (frame.mayHaveChanged && run.compareIfAffordable(scope))
        run.recordIfChanged(cause);
}

void Driver::end(bool succeeded) {
    CLOCK_PAUSED(&run.channel.control());
    flush();
    audit();
    Frame frame = run.frame();
    if (!frame.mayHaveChanged && !run.leavesBackstopToPass())
        run.verifyAsBackstop();
    run.end(succeeded);
    if (frame.mayHaveChanged && !run.frame().unaudited && run.steps() > frame.comparedAt)
        run.frame().unaudited = frame.comparedAt + 1;
    run.expectChanges();
}

void Driver::excuse(Operation *op) {
    excused = true;
    if (OpNode *node = mirror.find(op); node && node->mirrored)
        run.compareIfAffordable(node);
}

bool Driver::suspend() {
    if (!running.attempt || run.opaque != 1 || mirror.converting)
        return false;
    run.opaque--;
    deferredVerdicts = std::exchange(run.defersVerdicts, true);
    Cause part{run.rules.withAction(running.rule, std::nullopt, "begin", nameOf(running.op)),
               running.op};
    part.nanoseconds = clock_read(run.clock()) - started;
    mirror.suspect(running.op);
    run.recordIfChanged(part);
    run.defersVerdicts = deferredVerdicts || !run.isValidSoFar();
    run.driver = nullptr;
    return true;
}

void Driver::resume() {
    WireControl &control = run.channel.control();
    __atomic_store_n(&control.running_rule, running.rule, __ATOMIC_RELAXED);
    __atomic_store_n(&control.running_op, running.op->id, __ATOMIC_RELAXED);
    started = clock_read(run.clock());
    run.defersVerdicts = deferredVerdicts;
    run.driver = this;
    run.opaque++;
    run.expectChanges();
    announcements++;
    excused = true;
}

void Driver::noteUnconverted(TypeRange types) {
    if (!running.attempt || !unconverted.empty())
        return;
    llvm::raw_string_ostream out(unconverted);
    survives([&] {
        out << "the type converter has no conversion for " << (types.size() > 1 ? "one of " : "");
        llvm::interleaveComma(types, out);
    });
    unconverted.resize(std::min(unconverted.size(), longestReason));
}

LogicalResult Driver::doOwnWork(StringRef name, bool unannounced,
                                function_ref<LogicalResult()> work) {
    flush();
    if (unannounced)
        audit();
    Cause cause = ownCause(name);
    start(cause);
    LogicalResult result = work();
    stop(cause);
    /* Region simplification does not count dead block arguments as a change. */
    CLOCK_PAUSED(&run.channel.control());
    if (unannounced && (succeeded(result) || mirror.hasSeenBranches))
        run.compare(scope);
    if (mirror.hasNews())
        run.recordIfChanged(cause);
    __atomic_store_n(&run.channel.control().running_rule, 0, __ATOMIC_RELAXED);
    return result;
}

LogicalResult Driver::fold(Operation *op, SmallVectorImpl<OpFoldResult> &results) {
    return real::fold(op, results);
}

OpNode *Driver::prepare(Operation *op) {
    CLOCK_SAMPLED(&run.channel.control());
    OpNode *node = mirror.find(op);
    if (node && node->mirrored && !run.symbolMatches(node)) {
        if (!filtered)
            flush();
        filtered = true;
        run.expectChanges();
        return nullptr;
    }
    if (filtered && (!node || !node->mirrored)) {
        Operation *known = op;
        while (known && !(mirror.find(known) && mirror.find(known)->mirrored))
            known = known->getParentOp();
        if (known && !run.symbolMatches(mirror.find(known)))
            return nullptr;
    }
    flush();
    node = mirror.find(op);
    if (!node || !node->mirrored)
        return nullptr;
    /* What is found now was not done by the coming attempt. */
    if (mirror.differs(node)) {
        bool framed = run.frame().isDriver();
        Cause cause = framed ? ownCause("unannounced changes") : Cause{ownRule, scope};
        cause.suspectFrom = framed ? run.frame().comparedAt + 1 : 0;
        cause.mustAnnounce = framed && !wasDeaf;
        mirror.suspect(node);
        run.recordIfChanged(cause);
    }
    return node;
}

StringRef Driver::approve(Cause &attempt, const Pattern *pattern) {
    WireControl &control = run.channel.control();
    attempt.attempt = ++control.attempts;
    attempt.parent = parent;
    if (choices_want_asking(&control, attempt.op->id)) {
        const RewritePattern *native = pattern ? asNative(*pattern, patterns) : nullptr;
        choices_ask(&run.channel.ring, attempt.rule, attempt.op->id, native ? codeOf(*native) : 0);
    }
    return run.rules.objection(attempt.attempt, attempt.rule, attempt.op->id,
                               run.frame().kind != WIRE_FRAME_CONVERSION);
}

void Driver::start(const Cause &attempt) {
    WireControl &control = run.channel.control();
    __atomic_store_n(&control.running_rule, attempt.rule, __ATOMIC_RELAXED);
    __atomic_store_n(&control.running_op, attempt.op->id, __ATOMIC_RELAXED);
    control.running_parent = parent;
    if (attempt.attempt && !run.frame().mayHaveChanged)
        run.expectChanges();
    wasDeaf |= attempt.attempt && !hearsRewriter && !mirror.converting;
    run.opaque++;
    announcements = reason = 0;
    unconverted.clear();
    running = attempt;
    excused = !seesEveryDriver;
    started = clock_switch(run.clock(), true);
}

void Driver::stop(Cause &attempt, bool pausesClock) {
    attempt.nanoseconds = clock_switch(run.clock(), !pausesClock) - started;
    attempt.mustAnnounce = attempt.attempt && !excused && !wasDeaf;
    run.opaque--;
    running.attempt = 0;
    if (!unconverted.empty())
        reason = run.channel.term(reason ? reasonText + "; " + unconverted : unconverted);
}

uint32_t Driver::recordSuccess(Cause attempt) {
    CLOCK_PAUSED(&run.channel.control());
    uint32_t comparedAt = run.frame().comparedAt;
    size_t compared = mirror.compared;
    mirror.suspect(attempt.op);
    mirror.suspectUsers(attempt.op, mostCheckedUsers);
    bool changed = run.sync(attempt);
    if (!run.checksFully())
        bodyBudget += bodyBudgetPerStep - static_cast<int64_t>(mirror.compared - compared);
    if (!changed && announcements == 0 && !mirror.converting) {
        /* It may have changed something further off. */
        if (!run.checksFully() && run.compareIfAffordable(scope))
            changed = run.sync(attempt);
        if (changed && comparedAt < run.steps())
            attempt.suspectFrom = comparedAt + 1;
        if (!changed && !wasDeaf)
            attempt.observation = WIRE_SAW_SUCCESS_UNCHANGED;
    }
    if (!scope->real && !mirror.converting && !std::exchange(scopeErasureSeen, true) &&
        run.frame().kind == WIRE_FRAME_GREEDY)
        run.observe(WIRE_SAW_SCOPE_ERASED, scope);
    return run.send(attempt);
}

bool Driver::recordFailure(Cause attempt, function_ref<void()> before) {
    CLOCK_SAMPLED(&run.channel.control());
    bool changed = mirror.hasNews() || (run.checksFully() && !mirror.converting) ||
                   (attempt.op->real && mirror.differs(attempt.op));
    if (changed) {
        mirror.suspect(attempt.op);
        changed = run.sync(attempt);
    }
    if (changed) {
        if (before)
            before();
        attempt.observation = WIRE_SAW_FAILURE_CHANGED;
        attempt.mustAnnounce = false;
        run.send(attempt);
    }
    __atomic_store_n(&run.channel.control().running_rule, 0, __ATOMIC_RELAXED);
    return changed;
}

/* The patterns that are tried on one op, as the applicator's three callbacks. */
class Driver::Attempts {
  public:
    Attempts(Driver &driver, const Visit &visit, OpNode *op)
        : driver(driver), visit(visit), op(op) {}

    bool before(const Pattern &pattern) {
        clock_pause(driver.run.clock());
        declineIfSkipped();
        attempt = {driver.run.rules.of(pattern, driver.patterns, nameOf(op)), op};
        StringRef objection = driver.approve(attempt, &pattern);
        if (objection.empty() && visit.canApply && !visit.canApply(pattern))
            objection = "the driver did not try it: it may not run on its own results";
        if (!objection.empty()) {
            decline(driver.run.channel.term(objection));
            return false;
        }
        checkpoint = driver.checkpoint();
        step = 0;
        driver.start(attempt);
        isRunning = true;
        return true;
    }

    LogicalResult succeeded(const Pattern &pattern) {
        stop();
        send(false);
        step = driver.recordSuccess(attempt);
        clock_run(driver.run.clock());
        if (!visit.onSuccess)
            return success();
        llvm::SaveAndRestore nesting(driver.parent, driver.mirror.converting ? step : 0);
        return visit.onSuccess(pattern);
    }

    void failed(const Pattern &pattern) {
        stop();
        if (visit.onFailure)
            visit.onFailure(pattern);
        driver.undo(checkpoint);
        if (step && !driver.rollsBack())
            return;
        if (step) {
            Cause rollback{driver.run.rules.of(WIRE_STEP_DRIVER, "rollback", nameOf(op)), op,
                           driver.parent, step};
            driver.run.sync(rollback);
            driver.run.send(rollback);
        } else if (!driver.recordFailure(attempt, [&] { send(false); })) {
            decline(driver.reason);
        }
    }

    /* MLIR calls neither of the two above for a pattern that an action handler has skipped. */
    void declineIfSkipped() {
        if (!isRunning)
            return;
        stop();
        __atomic_store_n(&driver.run.channel.control().running_rule, 0, __ATOMIC_RELAXED);
        decline(driver.run.channel.term("skipped by a debug counter, or another action handler"));
    }

    void send(bool exhausted) {
        if (count || (exhausted && driver.mirror.converting))
            driver.run.channel.send(WIRE_VISIT,
                                    Bytes().put(op->id, driver.parent, exhausted, count).text(),
                                    declined.text());
        count = 0;
        declined.clear();
    }

  private:
    void stop() {
        if (std::exchange(isRunning, false))
            driver.stop(attempt, true);
    }

    void decline(uint32_t reason) {
        declined.put(attempt.rule, reason, std::min<uint64_t>(attempt.nanoseconds, UINT32_MAX));
        count++;
    }

    Driver &driver;
    const Visit &visit;
    OpNode *op;
    Cause attempt;
    size_t checkpoint = 0;
    uint32_t step = 0, count = 0;
    bool isRunning = false;
    Bytes declined;
};

LogicalResult Driver::visit(const Visit &visit) {
    OpNode *op = prepare(visit.op);
    OpBuilder &builder = visit.rewriter;
    OpBuilder::Listener *theirs = builder.getListener();
    Listener ours(*this, theirs);
    /* A pattern may take the rewriter's listener for the object that its pass put there. */
    bool listens = !hearsRewriter && (!theirs || mirror.converting);
    if (listens)
        builder.setListener(&ours);
    llvm::SaveAndRestore hearing(hearsRewriter, hearsRewriter || listens);
    LogicalResult result = failure();
    if (op) {
        Attempts attempts(*this, visit, op);
        result = real::matchAndRewrite(
            visit.applicator, visit.op, visit.rewriter,
            [&](const Pattern &pattern) { return attempts.before(pattern); },
            [&](const Pattern &pattern) { attempts.failed(pattern); },
            [&](const Pattern &pattern) { return attempts.succeeded(pattern); });
        attempts.declineIfSkipped();
        attempts.send(mlir::failed(result));
        clock_run(run.clock());
    } else {
        llvm::SaveAndRestore unseen(run.opaque, run.opaque + 1);
        size_t start = checkpoint();
        result = real::matchAndRewrite(visit.applicator, visit.op, visit.rewriter, visit.canApply,
                                       visit.onFailure, visit.onSuccess);
        if (mlir::failed(result))
            undo(start);
    }
    builder.setListener(theirs);
    return result;
}

LogicalResult hook::matchAndRewrite(PatternApplicator *applicator, Operation *op,
                                    PatternRewriter &rewriter,
                                    function_ref<bool(const Pattern &)> canApply,
                                    function_ref<void(const Pattern &)> onFailure,
                                    function_ref<LogicalResult(const Pattern &)> onSuccess) {
    Visit visit{applicator, op, rewriter, canApply, onFailure, onSuccess};
    if (Driver *driver = Driver::calling())
        return driver->visit(visit);
    if (seesEveryDriver && watched && !watched->opaque && watched->frame().passMatches) {
        watched->rewrites.finish();
        return Driver(*watched, nullptr).visit(visit);
    }
    return real::matchAndRewrite(applicator, op, rewriter, canApply, onFailure, onSuccess);
}

void hook::walkAndApplyPatterns(Operation *op, const FrozenRewritePatternSet &patterns,
                                RewriterBase::Listener *listener) {
    Entry entry(op, Entry::driver);
    if (!entry.run)
        return real::walkAndApplyPatterns(op, patterns, listener);
    Driver driver(*entry.run, &patterns);
    driver.begin(WIRE_FRAME_WALK, "walk", "", entry.node, "between rewrites");
    real::walkAndApplyPatterns(op, patterns, listener);
    driver.end(true);
}

} // namespace irstep
