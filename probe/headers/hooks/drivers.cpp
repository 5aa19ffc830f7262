/* The pattern drivers, their applicator and their rewriters. */
#include "probe/headers/engine.h"

namespace irstep {
namespace {

/* `each` has a value, or several, for each result. */
template <typename Each> Replacements replacementsIn(const Each &each) {
    return {&each, [](const void *source, uint32_t index, ValueList *out) {
                const Each &all = *static_cast<const Each *>(source);
                if (index >= all.size())
                    return;
                if constexpr (std::is_same_v<Each, ValueRange>)
                    addValues(all.slice(index, 1), out);
                else
                    addValues(all[index], out);
            }};
}

/* Hears a rewriter, and passes all on to the listener that it had. */
class Listener final : public RewriterBase::ForwardingListener {
  public:
    Listener(Driver *driver, OpBuilder::Listener *next)
        : ForwardingListener(next), driver(driver) {}

    void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint previous) override {
        driver_hear_op(driver, op);
        ForwardingListener::notifyOperationInserted(op, previous);
    }
    void notifyBlockInserted(Block *block, Region *previous, Region::iterator place) override {
        driver_hear_block(driver, block);
        ForwardingListener::notifyBlockInserted(block, previous, place);
    }
    void notifyBlockErased(Block *block) override {
        driver_hear_block(driver, block);
        ForwardingListener::notifyBlockErased(block);
    }
    void notifyOperationModified(Operation *op) override {
        driver_hear_change(driver, op);
        ForwardingListener::notifyOperationModified(op);
    }
    void notifyOperationReplaced(Operation *op, Operation *other) override {
        replaced(op, other->getResults());
        ForwardingListener::notifyOperationReplaced(op, other);
    }
    void notifyOperationReplaced(Operation *op, ValueRange values) override {
        replaced(op, values);
        ForwardingListener::notifyOperationReplaced(op, values);
    }
    void notifyOperationErased(Operation *op) override {
        driver_hear_op(driver, op);
        ForwardingListener::notifyOperationErased(op);
    }
    void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> explain) override {
        auto print = [&](Bytes *out) {
            Diagnostic diagnostic(location, DiagnosticSeverity::Remark);
            explain(diagnostic);
            diagnostic_print(&diagnostic, out);
        };
        driver_hear_failure(
            driver, [](void *given, Bytes *out) { (*static_cast<decltype(print) *>(given))(out); },
            &print);
        ForwardingListener::notifyMatchFailure(location, explain);
    }

  private:
    void replaced(Operation *op, ValueRange values) {
        Replacements replacements = replacementsIn(values);
        driver_hear_replacement(driver, op, &replacements);
    }

    Driver *driver;
};

/* Patterns reach the rewriter's marking methods through its vtable. In a static compiler that
 * points inside one object file, where --wrap does not reach, so the rewriter gets a copy. */
class MarkingTable {
  public:
    explicit MarkingTable(PatternRewriter &rewriter)
        : pointer(reinterpret_cast<void ***>(&rewriter)), theirs(*pointer) {
        size_t count = slotOf(&PastTheEnd::extra);
        entries.assign(theirs - header, theirs + count);
        using ByValues = void (RewriterBase::*)(Operation *, ValueRange);
        using ByOp = void (RewriterBase::*)(Operation *, Operation *);
        replace(slotOf(&RewriterBase::eraseOp), hook::markErased);
        replace(slotOf<ByValues>(&RewriterBase::replaceOp), hook::markReplacedByValues);
        replace(slotOf<ByOp>(&RewriterBase::replaceOp), hook::markReplacedByOp);
        *pointer = entries.data() + header;
    }
    MarkingTable(const MarkingTable &) = delete;
    MarkingTable &operator=(const MarkingTable &) = delete;
    ~MarkingTable() { *pointer = theirs; }

  private:
    static constexpr size_t header = 2; /* the offset to the top, and the type */
    struct PastTheEnd : PatternRewriter {
        virtual void extra() = 0;
    };
    template <typename Function> void replace(size_t slot, Function *function) {
        entries[header + slot] = reinterpret_cast<void *>(function);
    }

    void ***pointer;
    void **theirs;
    SmallVector<void *, 24> entries;
};

struct Application : Visit {
    PatternApplicator *applicator;
    PatternRewriter &builder;
    function_ref<bool(const Pattern &)> canApply;
    function_ref<void(const Pattern &)> onFailure;
    function_ref<LogicalResult(const Pattern &)> onSuccess;

    LogicalResult callMlir() {
        if (!node)
            return real::matchAndRewrite(applicator, op, builder, canApply, onFailure, onSuccess);
        return real::matchAndRewrite(
            applicator, op, builder,
            [this](const Pattern &pattern) { return visit_can_apply(this, &pattern); },
            [this](const Pattern &pattern) { visit_on_failure(this, &pattern); },
            [this](const Pattern &pattern) { return success(visit_on_success(this, &pattern)); });
    }

    static bool run(Visit *visit) {
        auto *self = static_cast<Application *>(visit);
        Driver *driver = visit->driver;
        OpBuilder::Listener *theirs = self->builder.getListener();
        bool converts = driver && driver->kind == DRIVER_CONVERSION;
        /* A pattern may take the rewriter's listener for the object that its pass put there. */
        if (!driver || driver->hears_rewriter || (theirs && !converts))
            return succeeded(self->callMlir());
        std::optional<MarkingTable> table;
        if (converts)
            table.emplace(self->builder);
        Listener ours(driver, theirs);
        llvm::SaveAndRestore hearing(driver->hears_rewriter, true);
        self->builder.setListener(&ours);
        LogicalResult result = self->callMlir();
        self->builder.setListener(theirs);
        return succeeded(result);
    }

    static bool callBack(Visit *visit, VisitCallback callback, const Pattern *pattern) {
        const auto *self = static_cast<Application *>(visit);
        if (callback == VISIT_CAN_APPLY)
            return !self->canApply || self->canApply(*pattern);
        if (callback == VISIT_ON_SUCCESS)
            return !self->onSuccess || succeeded(self->onSuccess(*pattern));
        if (self->onFailure)
            self->onFailure(*pattern);
        return true;
    }
};

template <typename Function>
LogicalResult runGreedily(Operation *scope, const FrozenRewritePatternSet &patterns,
                          GreedyRewriteConfig &config, bool iterates, const Function &work) {
    GreedySettings settings = settingsOf(config);
    bool onlyHoists = has(Feature::UNREACHABLE) && (found::eliminateInRegion || !runsCse(config));
    GreedyFacts facts = {true, iterates ? settings.maxIterations : 1, settings.maxRewrites,
                         onlyHoists, true};
    auto listen = [&] {
        Listener ours(driver_calling(), settings.listener);
        if (driver_calling())
            setListener(config, &ours);
        return work();
    };
    return success(greedy_run(scope, &patterns, facts, workOf(listen)));
}

/* `fold` is greedy_fold or conversion_try_fold. */
template <typename Result, typename Function>
LogicalResult foldBy(decltype(greedy_fold) fold, Operation *op, SmallVectorImpl<Result> &results,
                     const Function &work) {
    FoldResults given = {};
    auto run = [&] {
        LogicalResult result = work();
        given = {reinterpret_cast<const ValueRef *>(results.data()), results.size()};
        return result;
    };
    return success(fold(op, workOf(run), &given));
}

template <typename Config>
auto allowsRollback(const Config &config, int /*preferred*/)
    -> decltype(config.allowPatternRollback) {
    return config.allowPatternRollback;
}

template <typename Config> bool allowsRollback(const Config & /*config*/, long /*fallback*/) {
    return true;
}

template <typename Each> void noteMark(PatternRewriter *rewriter, Operation *op, const Each &each) {
    Replacements replacements = replacementsIn(each);
    conversion_mark(rewriter, op, &replacements);
}

template <typename Result> Result noteIfUnconverted(Result result, TypeRange types) {
    bool hasFailed = false;
    if constexpr (std::is_same_v<Result, Type>)
        hasFailed = !result;
    else
        hasFailed = failed(result);
    Bytes *reason =
        hasFailed && !llvm::is_contained(types, Type()) ? driver_want_unconverted() : nullptr;
    if (reason)
        survives([&] {
            BytesStream out(*reason);
            out << (types.size() > 1 ? "one of " : "");
            llvm::interleaveComma(types, out);
        });
    return result;
}

} // namespace

LogicalResult hook::matchAndRewrite(PatternApplicator *applicator, Operation *op,
                                    PatternRewriter &rewriter,
                                    function_ref<bool(const Pattern &)> canApply,
                                    function_ref<void(const Pattern &)> onFailure,
                                    function_ref<LogicalResult(const Pattern &)> onSuccess) {
    Application visit{{op, &rewriter, Application::run, Application::callBack},
                      applicator,
                      rewriter,
                      canApply,
                      onFailure,
                      onSuccess};
    return success(visit_run(&visit));
}

void hook::applyCostModel(PatternApplicator *applicator, PatternApplicator::CostModel model) {
    GivenList list = {};
    real::applyCostModel(applicator, [&](const Pattern &pattern) {
        PatternBenefit benefit = model(pattern);
        Given given = {&pattern, benefit.isImpossibleToMatch()};
        LIST_ADD(list, given);
        return benefit;
    });
    given_send(&list);
}

void hook::walkAndApplyPatterns(Operation *op, const FrozenRewritePatternSet &patterns,
                                RewriterBase::Listener *listener) {
    walk_driver_run(op, &patterns, workOf([&] {
                        real::walkAndApplyPatterns(op, patterns, listener);
                        return true;
                    }));
}

LogicalResult hook::applyPatternsGreedily(Region &region, const FrozenRewritePatternSet &patterns,
                                          GreedyRewriteConfig config, bool *changed) {
    return runGreedily(region.getParentOp(), patterns, config, true, [&] {
        return real::applyPatternsGreedily(region, patterns, config, changed);
    });
}

LogicalResult hook::applyOpPatternsGreedily(ArrayRef<Operation *> ops,
                                            const FrozenRewritePatternSet &patterns,
                                            GreedyRewriteConfig config, bool *changed,
                                            bool *allErased) {
    Region *given = ops.empty() ? nullptr : settingsOf(config).scope;
    Operation *scope =
        given && given->getParentOp() ? given->getParentOp() : ancestor_of(ops.data(), ops.size());
    return runGreedily(scope, patterns, config, false, [&] {
        return real::applyOpPatternsGreedily(ops, patterns, config, changed, allErased);
    });
}

bool hook::isOpTriviallyDead(Operation *op) {
    return greedy_test_dead(op, workOf([&] { return real::isOpTriviallyDead(op); }));
}

bool hook::isCachedOpDead(void *cache, Operation *op) {
    return greedy_test_dead(op, workOf([&] { return real::isCachedOpDead(cache, op); }));
}

LogicalResult hook::fold(Operation *op, SmallVectorImpl<OpFoldResult> &results) {
    return foldBy(greedy_fold, op, results, [&] { return real::fold(op, results); });
}

bool hook::insertKnownConstant(OperationFolder *folder, Operation *op, Attribute value) {
    greedy_hoist(op);
    return real::insertKnownConstant(folder, op, value);
}

LogicalResult hook::simplifyRegions(RewriterBase &rewriter, MutableArrayRef<Region> regions,
                                    bool mergeBlocks) {
    auto work = [&] { return real::simplifyRegions(rewriter, regions, mergeBlocks); };
    return success(driver_simplify_regions(
        regions.empty() ? nullptr : regions.front().getParentOp(), workOf(work)));
}

LogicalResult hook::eraseUnreachableBlocks(RewriterBase &rewriter,
                                           MutableArrayRef<Region> regions) {
    auto work = [&] { return real::eraseUnreachableBlocks(rewriter, regions); };
    return success(driver_do_own_work("erase unreachable blocks", workOf(work)));
}

LogicalResult hook::eraseUnreachableBlocksIn(RewriterBase &rewriter,
                                             MutableArrayRef<Region> regions, bool recursively) {
    auto work = [&] { return real::eraseUnreachableBlocksIn(rewriter, regions, recursively); };
    return success(driver_do_own_work("erase unreachable blocks", workOf(work)));
}

void hook::eliminateInRegion(RewriterBase &rewriter, DominanceInfo &dominance, Region &region,
                             bool *changed) {
    driver_do_own_work("cse", workOf([&] {
                           real::eliminateInRegion(rewriter, dominance, region, changed);
                           return true;
                       }));
}

#define CONVERSION_HOOK(name, Ops, isFull)                                                         \
    LogicalResult hook::name(Ops ops, const ConversionTarget &target,                              \
                             const FrozenRewritePatternSet &patterns, ConversionConfig config) {   \
        ArrayRef<Operation *> all(ops);                                                            \
        auto work = [&] { return real::name(ops, target, patterns, config); };                     \
        return success(conversion_run(all.data(), all.size(), &patterns, isFull,                   \
                                      allowsRollback(config, 0), workOf(work)));                   \
    }
CONVERSION_HOOK(convertPartly, Operation *, false)
CONVERSION_HOOK(convertEachPartly, ArrayRef<Operation *>, false)
CONVERSION_HOOK(convertFully, Operation *, true)
CONVERSION_HOOK(convertEachFully, ArrayRef<Operation *>, true)

/* An analysis leaves the IR as it was, and may work on a copy. */
LogicalResult hook::analyze(Operation *op, ConversionTarget &target,
                            const FrozenRewritePatternSet &patterns, ConversionConfig config) {
    auto work = [&] { return real::analyze(op, target, patterns, config); };
    return success(session_do_unseen(workOf(work)));
}

LogicalResult hook::analyzeEach(ArrayRef<Operation *> ops, ConversionTarget &target,
                                const FrozenRewritePatternSet &patterns, ConversionConfig config) {
    auto work = [&] { return real::analyzeEach(ops, target, patterns, config); };
    return success(session_do_unseen(workOf(work)));
}

LogicalResult hook::tryFold(OpBuilder *builder, Operation *op, SmallVectorImpl<Value> &results,
                            SmallVectorImpl<Operation *> *constants) {
    return foldBy(conversion_try_fold, op, results,
                  [&] { return real::tryFold(builder, op, results, constants); });
}

LogicalResult hook::tryFoldAlone(OpBuilder *builder, Operation *op,
                                 SmallVectorImpl<Value> &results) {
    return foldBy(conversion_try_fold, op, results,
                  [&] { return real::tryFoldAlone(builder, op, results); });
}

void hook::markErased(PatternRewriter *rewriter, Operation *op) {
    conversion_mark(rewriter, op, nullptr);
    real::markErased(rewriter, op);
}

void hook::markReplacedByValues(PatternRewriter *rewriter, Operation *op, ValueRange values) {
    noteMark(rewriter, op, values);
    real::markReplacedByValues(rewriter, op, values);
}

void hook::markReplacedByOp(PatternRewriter *rewriter, Operation *op, Operation *other) {
    noteMark(rewriter, op, ValueRange(other->getResults()));
    real::markReplacedByOp(rewriter, op, other);
}

void hook::markReplacedByRanges(PatternRewriter *rewriter, Operation *op,
                                ArrayRef<ValueRange> ranges) {
    noteMark(rewriter, op, ranges);
    real::markReplacedByRanges(rewriter, op, ranges);
}

void hook::markReplacedByVectors(PatternRewriter *rewriter, Operation *op,
                                 SmallVector<SmallVector<Value, 6>, 1> &&ranges) {
    noteMark(rewriter, op, ranges);
    real::markReplacedByVectors(rewriter, op, std::move(ranges));
}

Type hook::convertType(const TypeConverter *converter, Type type) {
    return noteIfUnconverted(real::convertType(converter, type), ArrayRef(type));
}

LogicalResult hook::convertTypeToMany(const TypeConverter *converter, Type type,
                                      SmallVectorImpl<Type> &results) {
    return noteIfUnconverted(real::convertTypeToMany(converter, type, results), ArrayRef(type));
}

LogicalResult hook::convertTypes(const TypeConverter *converter, TypeRange types,
                                 SmallVectorImpl<Type> &results) {
    return noteIfUnconverted(real::convertTypes(converter, types, results), types);
}

Type hook::convertTypeOf(const TypeConverter *converter, Value value) {
    return noteIfUnconverted(real::convertTypeOf(converter, value), ValueRange(ArrayRef(value)));
}

LogicalResult hook::convertTypeOfToMany(const TypeConverter *converter, Value value,
                                        SmallVectorImpl<Type> &results) {
    return noteIfUnconverted(real::convertTypeOfToMany(converter, value, results),
                             ValueRange(ArrayRef(value)));
}

LogicalResult hook::convertTypesOf(const TypeConverter *converter, ValueRange values,
                                   SmallVectorImpl<Type> &results) {
    return noteIfUnconverted(real::convertTypesOf(converter, values, results), values);
}

} // namespace irstep
