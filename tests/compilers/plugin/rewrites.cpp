// Patterns for the greedy and walk drivers. Each function holds a fault and, under `fixed`, its
// correct twin. They expect the shapes of IR in tests/inputs, and do not check for others.
#include "faulty.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <cstdlib>
#include <sys/mman.h>
#include <unistd.h>

// Whether or not MLIR has assertions.
#undef NDEBUG
#include <cassert>

using namespace mlir;

namespace faulty {
namespace {

template <typename NewOp> LogicalResult replaceWith(Operation *op, PatternRewriter &rewriter) {
    rewriter.replaceOpWithNewOp<NewOp>(op, op->getResultTypes(), op->getOperands());
    return success();
}

int64_t integerOf(Operation *op, StringRef name) {
    auto attribute = op->getAttrOfType<IntegerAttr>(name);
    return attribute ? attribute.getInt() : 0;
}

// Tells the rewriter only when `announce` is set.
void setAttribute(Operation *op, PatternRewriter &rewriter, StringRef name, Attribute value,
                  bool announce = true) {
    if (announce)
        rewriter.modifyOpInPlace(op, [&] { op->setAttr(name, value); });
    else
        op->setAttr(name, value);
}

// Invalid IR.

LogicalResult useBeforeDef(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        rewriter.setInsertionPoint(op->getBlock()->getTerminator());
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult hoistDefinition(Operation *op, PatternRewriter &rewriter, bool) {
    for (Operation *user : op->getUsers()) {
        if (user->getBlock() == op->getBlock() && user->isBeforeInBlock(op)) {
            rewriter.moveOpBefore(op, user);
            return success();
        }
    }
    return rewriter.notifyMatchFailure(op, "already precedes its users");
}

LogicalResult defineInBranch(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        rewriter.setInsertionPointToStart(op->getBlock()->getSuccessor(0));
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult defineInRegion(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        rewriter.setInsertionPointToStart(&op->getNextNode()->getRegion(0).front());
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult useBranchArgument(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Block *block = fixed ? op->getBlock() : op->getBlock()->getSuccessor(0);
    rewriter.replaceOp(op, block->getArgument(0));
    return success();
}

LogicalResult wrongType(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Type type = fixed ? op->getResult(0).getType() : rewriter.getI64Type();
    rewriter.replaceOpWithNewOp<BOp>(op, type, op->getOperands());
    return success();
}

LogicalResult dropUse(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed) {
        OpOperand &use = *op->use_begin();
        Operation *user = use.getOwner();
        rewriter.modifyOpInPlace(user, [&] { user->eraseOperand(use.getOperandNumber()); });
    }
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult dropAttribute(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Operation *user = *op->user_begin();
    rewriter.modifyOpInPlace(user, [&] { user->removeAttr(fixed ? "hint" : "width"); });
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult missingTerminator(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Operation *terminator = op->getBlock()->getTerminator();
    rewriter.setInsertionPoint(terminator);
    if (fixed)
        rewriter.clone(*terminator);
    rewriter.eraseOp(terminator);
    rewriter.eraseOp(op);
    return success();
}

LogicalResult opAfterTerminator(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        rewriter.setInsertionPointToEnd(op->getBlock());
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult redirectBranch(Operation *op, PatternRewriter &rewriter, Block &target) {
    Operation *branch = op->getBlock()->getTerminator();
    rewriter.modifyOpInPlace(branch, [&] { branch->setSuccessor(&target, 0); });
    rewriter.eraseOp(op);
    return success();
}

LogicalResult branchIntoOtherRegion(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Operation *anchor = fixed ? op : op->getParentOp();
    return redirectBranch(op, rewriter, anchor->getParentRegion()->back());
}

LogicalResult branchToEntry(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Region *region = op->getParentRegion();
    return redirectBranch(op, rewriter, fixed ? region->back() : region->front());
}

LogicalResult useAcrossIsolated(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Operation *outside = op->getParentOp()->getPrevNode();
    rewriter.replaceOp(op, fixed ? rewriter.clone(*outside) : outside);
    return success();
}

// Misuse of the pattern API.

LogicalResult successWithoutChange(Operation *, PatternRewriter &, bool fixed) {
    return failure(fixed);
}

LogicalResult markOnce(Operation *op, PatternRewriter &rewriter, bool announce, bool succeed) {
    if (op->hasAttr("seen"))
        return rewriter.notifyMatchFailure(op, "already seen");
    setAttribute(op, rewriter, "seen", rewriter.getUnitAttr(), announce);
    return success(succeed);
}

LogicalResult failureAfterChange(Operation *op, PatternRewriter &rewriter, bool fixed) {
    return markOnce(op, rewriter, /*announce=*/true, /*succeed=*/fixed);
}

// The driver erases the dead cast, which is a change, so it tries again until its cap.
LogicalResult refuseAfterChange(Operation *op, PatternRewriter &rewriter, bool) {
    rewriter.create(op->getLoc(), rewriter.getStringAttr("builtin.unrealized_conversion_cast"),
                    ValueRange(), op->getResultTypes());
    return op->emitError("faulty.a has no size");
}

LogicalResult failureAfterSilentChange(Operation *op, PatternRewriter &rewriter, bool fixed) {
    return markOnce(op, rewriter, /*announce=*/fixed, /*succeed=*/fixed);
}

LogicalResult silentRootChange(Operation *op, PatternRewriter &rewriter, bool fixed) {
    return markOnce(op, rewriter, /*announce=*/fixed, /*succeed=*/true);
}

LogicalResult silentFarChange(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Operation *far = op->getBlock()->getTerminator()->getPrevNode();
    setAttribute(far, rewriter, "seen", rewriter.getUnitAttr(), fixed);
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult silentReplaceUses(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed)
        rewriter.replaceAllUsesWith(op->getResult(0), op->getOperand(0));
    else
        op->getResult(0).replaceAllUsesWith(op->getOperand(0));
    rewriter.eraseOp(op);
    return success();
}

LogicalResult silentCreate(Operation *op, PatternRewriter &rewriter, bool fixed) {
    OpBuilder unheard(op);
    UseOp::create(fixed ? rewriter : unheard, op->getLoc(), {}, op->getOperands());
    return replaceWith<BOp>(op, rewriter);
}

// Going top-down, the previous op has left the worklist, so the driver survives its loss.
LogicalResult silentErase(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed)
        rewriter.eraseOp(op->getPrevNode());
    else
        op->getPrevNode()->erase();
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult eraseScope(Operation *op, PatternRewriter &rewriter, bool fixed) {
    rewriter.eraseOp(fixed ? op : op->getParentOp());
    return success();
}

LogicalResult eraseWithUsers(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed)
        rewriter.replaceOp(op, op->getOperands());
    else
        rewriter.eraseOp(op);
    return success();
}

// Loops, and long runs that end.

LogicalResult aToB(Operation *op, PatternRewriter &rewriter, bool) {
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult bToA(Operation *op, PatternRewriter &rewriter, bool fixed) {
    return fixed ? replaceWith<COp>(op, rewriter) : replaceWith<AOp>(op, rewriter);
}

LogicalResult touchForever(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed && op->hasAttr("seen"))
        return rewriter.notifyMatchFailure(op, "already seen");
    setAttribute(op, rewriter, "seen", rewriter.getUnitAttr());
    return success();
}

LogicalResult growForever(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed && op->getOperand(0).getDefiningOp<BOp>())
        return rewriter.notifyMatchFailure(op, "operand is already wrapped");
    auto wrapper = BOp::create(rewriter, op->getLoc(), op->getOperandTypes(), op->getOperands());
    rewriter.replaceOpWithNewOp<AOp>(op, op->getResultTypes(), wrapper->getResults());
    return success();
}

// a(x) {n} becomes a(b(x, n)) {n + stride}, with the same bound.
LogicalResult peelOne(Operation *op, PatternRewriter &rewriter, int64_t stride = 1) {
    int64_t n = integerOf(op, "n");
    Type type = op->getOperand(0).getType();
    Operation *constant =
        rewriter.create(op->getLoc(), rewriter.getStringAttr("arith.constant"), {}, type,
                        rewriter.getNamedAttr("value", rewriter.getIntegerAttr(type, n)));
    auto peeled =
        BOp::create(rewriter, op->getLoc(), type, {op->getOperand(0), constant->getResult(0)});
    NamedAttrList attributes(op->getAttrs());
    attributes.set("n", rewriter.getI64IntegerAttr(n + stride));
    rewriter.replaceOp(op, rewriter.create(op->getLoc(), op->getName().getIdentifier(),
                                           peeled->getResults(), type, attributes));
    return success();
}

LogicalResult countUp(Operation *op, PatternRewriter &rewriter, bool) {
    if (integerOf(op, "n") >= integerOf(op, "bound"))
        return rewriter.notifyMatchFailure(op, "reached the bound");
    return peelOne(op, rewriter);
}

LogicalResult growWithConstants(Operation *op, PatternRewriter &rewriter, bool fixed) {
    return fixed ? countUp(op, rewriter, fixed) : peelOne(op, rewriter);
}

LogicalResult peelDown(Operation *op, PatternRewriter &rewriter, bool) {
    if (integerOf(op, "n") <= 0)
        return rewriter.notifyMatchFailure(op, "reached zero");
    return peelOne(op, rewriter, -1);
}

LogicalResult countDown(Operation *op, PatternRewriter &rewriter, bool) {
    int64_t n = integerOf(op, "n");
    if (n <= 0)
        return rewriter.notifyMatchFailure(op, "reached zero");
    setAttribute(op, rewriter, "n", rewriter.getI64IntegerAttr(n - 1));
    return success();
}

LogicalResult countForever(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed && op->hasAttr("n"))
        return rewriter.notifyMatchFailure(op, "already counted");
    setAttribute(op, rewriter, "n", rewriter.getI64IntegerAttr(integerOf(op, "n") + 1));
    return success();
}

LogicalResult moveAndMark(Operation *op, PatternRewriter &rewriter, bool) {
    if (op->hasAttr("seen"))
        return rewriter.notifyMatchFailure(op, "already seen");
    rewriter.moveOpAfter(op, op->getNextNode());
    return markOnce(op, rewriter, /*announce=*/true, /*succeed=*/true);
}

// The copy has its original's form, and the location of neither it nor the root.
LogicalResult clonePrevious(Operation *op, PatternRewriter &rewriter, bool) {
    Operation *copy = rewriter.clone(*op->getPrevNode());
    copy->setLoc(rewriter.getUnknownLoc());
    rewriter.replaceOpWithNewOp<BOp>(op, op->getResultTypes(), copy->getResults());
    return success();
}

LogicalResult moveDown(Operation *op, PatternRewriter &rewriter, bool) {
    if (op->getNextNode()->hasTrait<OpTrait::IsTerminator>())
        return rewriter.notifyMatchFailure(op, "reached the terminator");
    rewriter.moveOpAfter(op, op->getNextNode());
    return success();
}

// The mark travels against a top-down sweep, so each iteration moves it one op.
LogicalResult spreadUpward(Operation *op, PatternRewriter &rewriter, bool) {
    if (!op->getNextNode()->hasAttr("seen"))
        return rewriter.notifyMatchFailure(op, "the next op is not seen yet");
    return markOnce(op, rewriter, /*announce=*/true, /*succeed=*/true);
}

// The root is not changed, so it is tried again only in the next iteration.
LogicalResult toggleNeighbour(Operation *op, PatternRewriter &rewriter, bool fixed) {
    Operation *neighbour = op->getPrevNode();
    int64_t state = integerOf(neighbour, "state");
    if (fixed && state == 1)
        return rewriter.notifyMatchFailure(op, "the neighbour is already set");
    setAttribute(neighbour, rewriter, "state", rewriter.getI64IntegerAttr(1 - state));
    return success();
}

// Its driver works on the regions of the next op.
LogicalResult callDriver(Operation *op, PatternRewriter &rewriter, bool) {
    RewritePatternSet inner(op->getContext());
    (void)addRewrite(inner, "AToB");
    Operation *next = op->getNextNode();
    UseOp::create(rewriter, op->getLoc(), {}, {});
    walkAndApplyPatterns(next, std::move(inner));
    rewriter.eraseOp(op);
    return success();
}

// Tokens.

LogicalResult dropTokenTraits(Operation *op, PatternRewriter &rewriter, bool fixed) {
    return !fixed && op->hasAttr("drop") ? replaceWith<BOp>(op, rewriter) : failure();
}

LogicalResult addTokenBlock(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (fixed || op->getNumResults() == 0)
        return failure();
    rewriter.createBlock(op->getParentRegion(), op->getParentRegion()->end(),
                         op->getResult(0).getType(), op->getLoc());
    rewriter.clone(*op->getBlock()->getTerminator());
    return success();
}

// Crashes and hangs.

LogicalResult segfault(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed && isDefinedByConstant(op->getOperand(0)))
        return rewriter.notifyMatchFailure(op, "operand is a constant");
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult abortHalfway(Operation *op, PatternRewriter &rewriter, bool fixed) {
    auto replacement = BOp::create(rewriter, op->getLoc(), op->getResultTypes(), op->getOperands());
    if (!fixed)
        std::abort();
    rewriter.replaceOp(op, replacement);
    return success();
}

LogicalResult fatalError(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        llvm::report_fatal_error("faulty.a has no lowering");
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult failAssertion(Operation *op, PatternRewriter &rewriter, bool fixed) {
    assert(fixed && "faulty.a needs two operands");
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult reachUnreachable(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        llvm::llvm_unreachable_internal("unknown kind of faulty.a", __FILE__, __LINE__);
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult hang(Operation *op, PatternRewriter &rewriter, bool fixed) {
    if (!fixed)
        spinForever();
    return replaceWith<BOp>(op, rewriter);
}

LogicalResult declineWithControlBytes(Operation *op, PatternRewriter &rewriter, bool) {
    return rewriter.notifyMatchFailure(op, controlReason);
}

struct Rewrite {
    StringLiteral name;
    LogicalResult (*apply)(Operation *op, PatternRewriter &rewriter, bool fixed);
    StringLiteral root = "faulty.a";
};

constexpr Rewrite rewrites[] = {
    {"UseBeforeDef", useBeforeDef},
    {"HoistDefinition", hoistDefinition, "faulty.b"},
    {"DefineInBranch", defineInBranch},
    {"DefineInRegion", defineInRegion},
    {"UseBranchArgument", useBranchArgument},
    {"WrongType", wrongType},
    {"DropUse", dropUse},
    {"DropAttribute", dropAttribute},
    {"MissingTerminator", missingTerminator},
    {"OpAfterTerminator", opAfterTerminator},
    {"BranchIntoOtherRegion", branchIntoOtherRegion},
    {"BranchToEntry", branchToEntry},
    {"UseAcrossIsolated", useAcrossIsolated},
    {"SuccessWithoutChange", successWithoutChange},
    {"FailureAfterChange", failureAfterChange},
    {"RefuseAfterChange", refuseAfterChange},
    {"FailureAfterSilentChange", failureAfterSilentChange},
    {"SilentRootChange", silentRootChange},
    {"SilentFarChange", silentFarChange},
    {"SilentReplaceUses", silentReplaceUses},
    {"SilentCreate", silentCreate},
    {"SilentErase", silentErase},
    {"EraseScope", eraseScope},
    {"EraseWithUsers", eraseWithUsers},
    {"AToB", aToB},
    {"BToA", bToA, "faulty.b"},
    {"TouchForever", touchForever},
    {"GrowForever", growForever},
    {"GrowWithConstants", growWithConstants},
    {"CountUp", countUp},
    {"PeelDown", peelDown},
    {"CountDown", countDown},
    {"CountForever", countForever},
    {"MoveAndMark", moveAndMark},
    {"ClonePrevious", clonePrevious},
    {"MoveDown", moveDown},
    {"SpreadUpward", spreadUpward},
    {"ToggleNeighbour", toggleNeighbour},
    {"DropTokenTraits", dropTokenTraits, "faulty.token"},
    {"AddTokenBlock", addTokenBlock, "faulty.token"},
    {"Segfault", segfault},
    {"Abort", abortHalfway},
    {"FatalError", fatalError},
    {"Assert", failAssertion},
    {"Unreachable", reachUnreachable},
    {"Hang", hang},
    {"CallDriver", callDriver, "faulty.c"},
};

class NamedPattern : public RewritePattern {
  public:
    NamedPattern(MLIRContext *context, const Rewrite &rewrite, StringRef name, bool fixed,
                 PatternBenefit benefit = 1)
        : RewritePattern(rewrite.root, benefit, context), rewrite(rewrite), fixed(fixed) {
        // A pattern does not own its name, so the context keeps it.
        setDebugName(StringAttr::get(context, name).getValue());
    }

    LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
        return rewrite.apply(op, rewriter, fixed);
    }

  private:
    Rewrite rewrite;
    bool fixed;
};

} // namespace

// These two have external linkage: their C++ symbols are the only names they have.
template <bool fixed> struct SinkToTerminator : OpRewritePattern<AOp> {
    using OpRewritePattern::OpRewritePattern;
    // Whoever reads past the pattern's end dies.
    static void *operator new(size_t size) {
        size_t page = getpagesize();
        auto *start = static_cast<char *>(
            mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        mprotect(start + page, page, PROT_NONE);
        return start + page - size;
    }
    static void operator delete(void *) {}
    LogicalResult matchAndRewrite(AOp op, PatternRewriter &rewriter) const override {
        return useBeforeDef(op, rewriter, fixed);
    }
};

template <bool fixed> LogicalResult sinkToTerminator(AOp op, PatternRewriter &rewriter) {
    return useBeforeDef(op, rewriter, fixed);
}

struct BareSetter : OpRewritePattern<AOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(AOp op, PatternRewriter &rewriter) const override {
        if (op->hasAttr("seen"))
            return rewriter.notifyMatchFailure(op, "} op->setAttr(");
        if (op->hasAttr("announce"))
            rewriter.modifyOpInPlace(op, [&] { op->setAttr("seen", rewriter.getUnitAttr()); });
        else
            op->setAttr("seen", UnitAttr::get(op.getContext()));
        return success();
    }
};

static LogicalResult localFunction(AOp op, PatternRewriter &rewriter) {
    return replaceWith<COp>(op, rewriter);
}

LogicalResult addRewrite(RewritePatternSet &patterns, StringRef name) {
    MLIRContext *context = patterns.getContext();
    auto [fault, fixed] = Selection(name);
    if (fault == "Unnamed") {
        // Added ready-made, a pattern is not named after its type.
        if (fixed)
            patterns.add(std::make_unique<SinkToTerminator<true>>(context, 7));
        else
            patterns.add(std::make_unique<SinkToTerminator<false>>(context, 7));
    } else if (fault == "BareSetter") {
        patterns.add<BareSetter>(context);
    } else if (fault == "PlainFunction") {
        patterns.add(fixed ? sinkToTerminator<true> : sinkToTerminator<false>);
    } else if (fault == "LocalFunction") {
        patterns.add(localFunction);
    } else if (fault == "ControlBytes") {
        patterns.add<NamedPattern>(context, Rewrite{"", declineWithControlBytes}, controlName,
                                   fixed, 2);
        patterns.add<NamedPattern>(context, Rewrite{"", useBeforeDef}, controlName, fixed);
    } else {
        const Rewrite *found = llvm::find_if(
            rewrites, [wanted = fault](const Rewrite &rewrite) { return rewrite.name == wanted; });
        if (found == std::end(rewrites))
            return failure();
        patterns.add<NamedPattern>(context, *found, name, fixed);
    }
    return success();
}

} // namespace faulty
