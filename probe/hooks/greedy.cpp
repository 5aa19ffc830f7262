/* The greedy driver. For each op it asks whether it is dead, folds it, and then tries patterns. */
#include "probe/hooks/driver.h"
#include "probe/link/folds.h"
#include "probe/real.h"

namespace irstep {
namespace {

class Greedy final : public Driver {
  public:
    Greedy(Entry &entry, const FrozenRewritePatternSet &patterns, GreedyRewriteConfig &config,
           bool iterates)
        : Driver(*entry.run, &patterns), listener(*this, settingsOf(config).listener) {
        GreedySettings settings = settingsOf(config);
        setListener(config, &listener);
        hearsRewriter = true;
        bool onlyHoists =
            has(Feature::UNREACHABLE) && (found::eliminateInRegion || !runsCse(config));
        begin(WIRE_FRAME_GREEDY, "greedy",
              ("max-iterations=" + Twine(iterates ? settings.maxIterations : 1) +
               " max-num-rewrites=" + Twine(settings.maxRewrites))
                  .str(),
              entry.node, onlyHoists ? "hoist constants" : "between rewrites");
    }

    bool testDead(Operation *op, function_ref<bool()> test) override {
        current = nullptr;
        OpNode *node = prepare(op);
        bool dead = false;
        {
            llvm::SaveAndRestore inside(run.opaque, run.opaque + 1);
            dead = test();
        }
        if (node && dead) {
            /* Its users in the mirror left it behind the rewriter's back. */
            if (llvm::any_of(node->results(), [](ValueNode &result) { return result.uses; })) {
                Cause cause = ownCause("unannounced changes");
                cause.suspectFrom = run.frame().comparedAt + 1;
                cause.mustAnnounce = true;
                mirror.suspectUsers(node, UINT_MAX);
                run.recordIfChanged(cause);
            }
            open = Cause{run.rules.of(WIRE_STEP_DCE, "", op->getName()), node};
        }
        current = dead ? nullptr : node;
        return dead;
    }

    LogicalResult fold(Operation *op, SmallVectorImpl<OpFoldResult> &results) override {
        if (!current || current->real != op || open) {
            llvm::SaveAndRestore inside(run.opaque, run.opaque + 1);
            return real::fold(op, results);
        }
        Cause attempt{run.rules.of(WIRE_STEP_FOLD, "", op->getName()), current};
        if (!approve(attempt, nullptr).empty())
            return failure();
        start(attempt);
        LogicalResult result = real::fold(op, results);
        stop(attempt);
        if (failed(result))
            recordFailure(attempt);
        else
            open = attempt;
        foldedInPlace = results.empty();
        return result;
    }

    LogicalResult visit(const Visit &visit) override {
        /* The driver could not make a constant of what the fold gave, so it goes on to patterns. */
        if (open && !foldedInPlace) {
            run.recordIfChanged(*open);
            open.reset();
        }
        current = nullptr;
        return Driver::visit(visit);
    }

    void hoisting(Operation *constant) override {
        if (open)
            flush();
        mirror.suspect(mirror.nodeFor(constant));
    }

  private:
    /* The driver replaces or erases the op after the call that tells it to. */
    void flush() override {
        if (std::optional<Cause> step = std::exchange(open, std::nullopt)) {
            /* It announces a fold in place whether or not the op changed. */
            announcements = 0;
            recordSuccess(*step);
        }
        Driver::flush();
    }

    Listener listener;
    OpNode *current = nullptr; /* the op that the driver took from its worklist */
    std::optional<Cause> open;
    bool foldedInPlace = false;
};

Operation *scopeOf(ArrayRef<Operation *> ops, const GreedyRewriteConfig &config) {
    if (Region *scope = settingsOf(config).scope; scope && scope->getParentOp())
        return scope->getParentOp();
    return ancestorOf(ops);
}

} // namespace

LogicalResult hook::applyPatternsGreedily(Region &region, const FrozenRewritePatternSet &patterns,
                                          GreedyRewriteConfig config, bool *changed) {
    Entry entry(region.getParentOp(), Entry::driver);
    if (!entry.run)
        return real::applyPatternsGreedily(region, patterns, config, changed);
    Greedy driver(entry, patterns, config, true);
    LogicalResult result = real::applyPatternsGreedily(region, patterns, config, changed);
    driver.end(succeeded(result));
    return result;
}

LogicalResult hook::applyOpPatternsGreedily(ArrayRef<Operation *> ops,
                                            const FrozenRewritePatternSet &patterns,
                                            GreedyRewriteConfig config, bool *changed,
                                            bool *allErased) {
    std::optional<Entry> entry;
    if (!ops.empty())
        entry.emplace(scopeOf(ops, config), Entry::driver);
    if (!entry || !entry->run)
        return real::applyOpPatternsGreedily(ops, patterns, config, changed, allErased);
    Greedy driver(*entry, patterns, config, false);
    LogicalResult result = real::applyOpPatternsGreedily(ops, patterns, config, changed, allErased);
    driver.end(succeeded(result));
    return result;
}

static bool testDead(Operation *op, function_ref<bool()> test) {
    Driver *driver = Driver::calling();
    return driver ? driver->testDead(op, test) : test();
}

bool hook::isOpTriviallyDead(Operation *op) {
    return testDead(op, [&] { return real::isOpTriviallyDead(op); });
}

bool hook::isCachedOpDead(void *cache, Operation *op) {
    return testDead(op, [&] { return real::isCachedOpDead(cache, op); });
}

LogicalResult hook::fold(Operation *op, SmallVectorImpl<OpFoldResult> &results) {
    Driver *driver = Driver::calling();
    LogicalResult result = driver ? driver->fold(op, results) : real::fold(op, results);
    if (watched &&
        folds_count(&watched->channel.control(), op, succeeded(result) && results.empty())) {
        const OpNode *node = watched->mirror.find(op);
        StringRef name = op->getName().getStringRef();
        folds_report(&watched->channel.control(), node && node->mirrored ? node->id : 0,
                     name.data(), name.size());
    }
    return result;
}

bool hook::insertKnownConstant(OperationFolder *folder, Operation *op, Attribute value) {
    if (Driver *driver = Driver::calling())
        driver->hoisting(op);
    return real::insertKnownConstant(folder, op, value);
}

LogicalResult hook::simplifyRegions(RewriterBase &rewriter, MutableArrayRef<Region> regions,
                                    bool mergeBlocks) {
    auto work = [&] { return real::simplifyRegions(rewriter, regions, mergeBlocks); };
    if (Driver *driver = Driver::calling())
        return driver->doOwnWork("simplify regions", true, work);
    if (watched && watched->driver && !regions.empty())
        watched->driver->excuse(regions.front().getParentOp());
    return work();
}

static LogicalResult announcedWork(StringRef name, function_ref<LogicalResult()> work) {
    Driver *driver = Driver::calling();
    return driver ? driver->doOwnWork(name, false, work) : work();
}

LogicalResult hook::eraseUnreachableBlocks(RewriterBase &rewriter,
                                           MutableArrayRef<Region> regions) {
    return announcedWork("erase unreachable blocks",
                         [&] { return real::eraseUnreachableBlocks(rewriter, regions); });
}

LogicalResult hook::eraseUnreachableBlocksIn(RewriterBase &rewriter,
                                             MutableArrayRef<Region> regions, bool recursively) {
    return announcedWork("erase unreachable blocks", [&] {
        return real::eraseUnreachableBlocksIn(rewriter, regions, recursively);
    });
}

void hook::eliminateInRegion(RewriterBase &rewriter, DominanceInfo &dominance, Region &region,
                             bool *changed) {
    (void)announcedWork("cse", [&] {
        real::eliminateInRegion(rewriter, dominance, region, changed);
        return success();
    });
}

} // namespace irstep
