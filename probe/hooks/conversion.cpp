/* Dialect conversion: marks, nested steps, rollbacks and the commit. */
#include "probe/hooks/driver.h"
#include "probe/real.h"

namespace irstep {
namespace {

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

class Conversion final : public Driver {
  public:
    Conversion(Entry &entry, const FrozenRewritePatternSet &patterns, StringRef mode,
               bool mayRollBack)
        : Driver(*entry.run, &patterns), firstNode(run.channel.control().nodes + 1),
          mayRollBack(mayRollBack) {
        begin(WIRE_FRAME_CONVERSION, mode, "", entry.node, "cast operands");
        mirror.converting = true;
    }

    LogicalResult visit(const Visit &visit) override {
        OpNode *op = mirror.find(visit.op);
        undoFoldOf(op);
        llvm::SaveAndRestore nesting(parent, parentOf(op));
        std::optional<MarkingTable> table;
        if (!rewriter)
            table.emplace(visit.rewriter);
        llvm::SaveAndRestore<PatternRewriter *> known(rewriter, &visit.rewriter);
        return Driver::visit(visit);
    }

    LogicalResult tryFold(Operation *op, SmallVectorImpl<Value> &results,
                          function_ref<LogicalResult()> work) override {
        /* A materialization that folds what it builds is no step. */
        OpNode *known = mirror.find(op);
        OpNode *node = known && known->mirrored ? prepare(op) : nullptr;
        if (!node) {
            llvm::SaveAndRestore inside(run.opaque, run.opaque + 1);
            return work();
        }
        llvm::SaveAndRestore nesting(parent, parentOf(node));
        Cause attempt{run.rules.of(WIRE_STEP_FOLD, "", op->getName()), node};
        if (!approve(attempt, nullptr).empty())
            return failure();
        Fold fold{checkpoint(), run.channel.control().nodes + 1};
        start(attempt);
        LogicalResult result = work();
        stop(attempt);
        if (failed(result)) {
            recordFailure(attempt);
            return result;
        }
        changing(node);
        if (!results.empty())
            mark(node, ArrayRef<ValueRange>(llvm::map_to_vector(
                           results, [](Value &value) { return ValueRange(value); })));
        fold.step = recordSuccess(attempt);
        fold.endNode = run.channel.control().nodes + 1;
        if (!results.empty())
            folds[node] = lastFold = fold;
        return result;
    }

    void marking(PatternRewriter *by, Operation *op, Replacements replacements) override {
        CLOCK_SAMPLED(&run.channel.control());
        if (by == rewriter)
            mark(mirror.nodeFor(op), replacements);
    }

    void finish(bool succeeded) {
        CLOCK_PAUSED(&run.channel.control());
        /* A conversion may also fail after its commit, over casts that are left. */
        bool committed =
            succeeded || llvm::any_of(journal, [&](const Note &note) {
                return note.isMark && !note.op->real && note.op->id && note.op->id < firstNode;
            });
        undo(0);
        Cause cause{0, scope};
        if (run.compareIfAffordable(scope))
            cause.verifying = scope;
        mirror.converting = false;
        mirror.committing = true;
        bool changed = run.sync(cause);
        mirror.committing = false;
        for (OpNode *cast : std::exchange(mirror.unannouncedCasts, {})) {
            committed |= cast->isLive();
            if (cast->isLive())
                run.observe(WIRE_SAW_DRIVER_CAST, cast);
        }
        uint32_t firstStep = run.frame().firstStep;
        bool undone = !committed && mayRollBack;
        StringRef name = undone ? "rollback" : "commit";
        cause.rule = ownCause(succeeded || mayRollBack ? name : "fail, with no rollback").rule;
        cause.undoes = undone ? firstStep + 1 : 0;
        if (changed || !succeeded || run.steps() > firstStep)
            run.send(cause);
        end(succeeded);
    }

  private:
    struct Note {
        OpNode *op;
        bool isMark;
    };
    /* The driver legalizes a fold's constants after the call, and may then take the fold back. */
    struct Fold {
        size_t checkpoint = 0;
        uint32_t firstNode = 0, endNode = 0, step = 0;
    };

    void mark(OpNode *op, Replacements replacements) {
        bool replaced = replacements && op->resultCount == 0;
        for (auto [result, values] :
             llvm::zip(op->real->getResults(), replacements.value_or(ArrayRef<ValueRange>()))) {
            replaced |= !values.empty() && values.front();
            mirror.replacing(result, values);
        }
        run.calls.note(replaced ? WIRE_CALL_REPLACED : WIRE_CALL_ERASED, op);
        mirror.mark(op, replaced ? WIRE_OP_REPLACED : WIRE_OP_ERASED);
        journal.push_back({op, true});
    }

    uint32_t parentOf(const OpNode *op) const {
        return op && op->id >= lastFold.firstNode && op->id < lastFold.endNode
                   ? std::max(parent, lastFold.step)
                   : parent;
    }

    void undoFoldOf(OpNode *op) {
        auto fold = op && op->mark ? folds.find(op) : folds.end();
        if (fold == folds.end())
            return;
        undo(fold->second.checkpoint);
        Cause rollback{run.rules.of(WIRE_STEP_DRIVER, "rollback", nameOf(op)), op, parent,
                       fold->second.step};
        folds.erase(fold);
        run.sync(rollback);
        run.send(rollback);
    }

    void changing(OpNode *op) override { journal.push_back({op, false}); }
    bool rollsBack() const override { return mayRollBack; }
    size_t checkpoint() const override { return journal.size(); }

    /* A rollback restores ops in place and tells no one. */
    void undo(size_t checkpoint) override {
        while (journal.size() > checkpoint) {
            Note note = journal.pop_back_val();
            if (note.op->real)
                mirror.mark(note.op, note.isMark ? 0 : note.op->mark);
        }
    }

    uint32_t firstNode;
    bool mayRollBack;
    PatternRewriter *rewriter = nullptr;
    SmallVector<Note> journal;
    DenseMap<OpNode *, Fold> folds;
    Fold lastFold;
};

template <typename Config>
auto allowsRollback(const Config &config, int /*preferred*/)
    -> decltype(config.allowPatternRollback) {
    return config.allowPatternRollback;
}

template <typename Config> bool allowsRollback(const Config & /*config*/, long /*fallback*/) {
    return true;
}

LogicalResult convert(ArrayRef<Operation *> ops, const FrozenRewritePatternSet &patterns,
                      StringRef mode, bool mayRollBack, function_ref<LogicalResult()> work) {
    if (ops.empty())
        return work();
    bool selfContained = ops.size() == 1 && ops[0]->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
                         ops[0]->getNumResults() == 0;
    Entry entry(selfContained ? ops[0] : ancestorOf(ops), Entry::driver);
    if (!entry.run)
        return work();
    Conversion driver(entry, patterns, mode, mayRollBack);
    LogicalResult result = work();
    driver.finish(succeeded(result));
    entry.succeeded = succeeded(result);
    return result;
}

/* An analysis leaves the IR as it was, and may work on a copy. */
LogicalResult unseen(function_ref<LogicalResult()> work) {
    if (!watched)
        return work();
    llvm::SaveAndRestore inside(watched->opaque, watched->opaque + 1);
    return work();
}

void noteMark(PatternRewriter *rewriter, Operation *op, Replacements replacements) {
    if (watched && watched->driver)
        watched->driver->marking(rewriter, op, replacements);
}

void noteValues(PatternRewriter *rewriter, Operation *op, ValueRange values) {
    SmallVector<ValueRange> each;
    for (size_t i = 0; i < values.size(); i++)
        each.push_back(values.slice(i, 1));
    noteMark(rewriter, op, ArrayRef(each));
}

LogicalResult foldForDriver(Operation *op, SmallVectorImpl<Value> &results,
                            function_ref<LogicalResult()> work) {
    Driver *driver = Driver::calling();
    return driver ? driver->tryFold(op, results, work) : work();
}

} // namespace

#define CONVERSION_HOOK(name, Ops, mode)                                                           \
    LogicalResult hook::name(Ops ops, const ConversionTarget &target,                              \
                             const FrozenRewritePatternSet &patterns, ConversionConfig config) {   \
        return convert(ops, patterns, mode, allowsRollback(config, 0),                             \
                       [&] { return real::name(ops, target, patterns, config); });                 \
    }
CONVERSION_HOOK(convertPartly, Operation *, "partial")
CONVERSION_HOOK(convertEachPartly, ArrayRef<Operation *>, "partial")
CONVERSION_HOOK(convertFully, Operation *, "full")
CONVERSION_HOOK(convertEachFully, ArrayRef<Operation *>, "full")

LogicalResult hook::analyze(Operation *op, ConversionTarget &target,
                            const FrozenRewritePatternSet &patterns, ConversionConfig config) {
    return unseen([&] { return real::analyze(op, target, patterns, config); });
}

LogicalResult hook::analyzeEach(ArrayRef<Operation *> ops, ConversionTarget &target,
                                const FrozenRewritePatternSet &patterns, ConversionConfig config) {
    return unseen([&] { return real::analyzeEach(ops, target, patterns, config); });
}

void hook::markErased(PatternRewriter *rewriter, Operation *op) {
    noteMark(rewriter, op, std::nullopt);
    real::markErased(rewriter, op);
}

void hook::markReplacedByValues(PatternRewriter *rewriter, Operation *op, ValueRange values) {
    noteValues(rewriter, op, values);
    real::markReplacedByValues(rewriter, op, values);
}

void hook::markReplacedByOp(PatternRewriter *rewriter, Operation *op, Operation *other) {
    noteValues(rewriter, op, other->getResults());
    real::markReplacedByOp(rewriter, op, other);
}

static Type noteIfUnconverted(Type result, TypeRange types) {
    if (!result && watched && watched->driver && !llvm::is_contained(types, Type()))
        watched->driver->noteUnconverted(types);
    return result;
}

static LogicalResult noteIfUnconverted(LogicalResult result, TypeRange types) {
    if (failed(result))
        noteIfUnconverted(Type(), types);
    return result;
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

LogicalResult hook::tryFoldAlone(OpBuilder *builder, Operation *op,
                                 SmallVectorImpl<Value> &results) {
    return foldForDriver(op, results, [&] { return real::tryFoldAlone(builder, op, results); });
}

void hook::markReplacedByRanges(PatternRewriter *rewriter, Operation *op,
                                ArrayRef<ValueRange> ranges) {
    noteMark(rewriter, op, ranges);
    real::markReplacedByRanges(rewriter, op, ranges);
}

LogicalResult hook::tryFold(OpBuilder *builder, Operation *op, SmallVectorImpl<Value> &results,
                            SmallVectorImpl<Operation *> *constants) {
    return foldForDriver(op, results,
                         [&] { return real::tryFold(builder, op, results, constants); });
}

void hook::markReplacedByVectors(PatternRewriter *rewriter, Operation *op,
                                 SmallVector<SmallVector<Value, 6>, 1> &&ranges) {
    SmallVector<ValueRange> each(ranges.begin(), ranges.end());
    noteMark(rewriter, op, ArrayRef(each));
    real::markReplacedByVectors(rewriter, op, std::move(ranges));
}

} // namespace irstep
