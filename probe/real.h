/* MLIR's own versions of the functions in hooks.def, and how the probe defines its stand-ins.
 *
 * A stand-in has the name that the linker's --wrap gives it. In a statically linked compiler the
 * linker also supplies the real function; the loadable probe looks it up. A method is declared as
 * a function whose first parameter is the object, which is how the C++ ABI passes it. */
#ifndef PROBE_REAL_H
#define PROBE_REAL_H

#include "probe/version.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/FoldUtils.h"

#include <dlfcn.h>

namespace irstep {

namespace signature {
using Patterns = const FrozenRewritePatternSet &;
using OpList = llvm::ilist_traits<Operation>;
using BlockList = llvm::ilist_traits<Block>;
template <typename Ops, typename Target>
using Conversion = LogicalResult(Ops, Target &, Patterns, ConversionConfig);

using parseAsmSourceFile = LogicalResult(const llvm::SourceMgr &, Block *, const ParserConfig &,
                                         AsmParserState *, AsmParserCodeCompleteContext *);
using parsedOp = void(AsmParserState *, Operation *, SMRange, SMLoc,
                      ArrayRef<std::pair<unsigned, SMLoc>>);
using parsedArgument = void(AsmParserState *, BlockArgument, SMLoc);
using parsedBlock = void(AsmParserState *, Block *, SMLoc);
using parsedValueUses = void(AsmParserState *, Value, ArrayRef<SMLoc>);
using parsedBlockUses = void(AsmParserState *, Block *, ArrayRef<SMLoc>);
using parsedSymbolUses = void(AsmParserState *, SymbolRefAttr, ArrayRef<SMRange>);
using parsedForwardValue = void(AsmParserState *, Value, Value);
using parsingOp = void(AsmParserState *, const OperationName &);
using parsingRegion = void(AsmParserState *);
using parsedRegion = parsingRegion;
using verify = LogicalResult(Operation *, bool);
using runPassManager = LogicalResult(PassManager *, Operation *);
using isMultithreadingEnabled = bool(MLIRContext *);
using getThreadPool = llvm::ThreadPoolInterface &(MLIRContext *);

using applyPatternsGreedily = LogicalResult(Region &, Patterns, GreedyRewriteConfig, bool *);
using applyOpPatternsGreedily = LogicalResult(ArrayRef<Operation *>, Patterns, GreedyRewriteConfig,
                                              bool *, bool *);
using walkAndApplyPatterns = void(Operation *, Patterns, RewriterBase::Listener *);
using matchAndRewrite = LogicalResult(PatternApplicator *, Operation *, PatternRewriter &,
                                      function_ref<bool(const Pattern &)>,
                                      function_ref<void(const Pattern &)>,
                                      function_ref<LogicalResult(const Pattern &)>);
using isOpTriviallyDead = bool(Operation *);
using fold = LogicalResult(Operation *, SmallVectorImpl<OpFoldResult> &);
using insertKnownConstant = bool(OperationFolder *, Operation *, Attribute);
using simplifyRegions = LogicalResult(RewriterBase &, MutableArrayRef<Region>, bool);
using eraseUnreachableBlocks = LogicalResult(RewriterBase &, MutableArrayRef<Region>);

using convertPartly = Conversion<Operation *, const ConversionTarget>;
using convertEachPartly = Conversion<ArrayRef<Operation *>, const ConversionTarget>;
using convertFully = convertPartly;
using convertEachFully = convertEachPartly;
using analyze = Conversion<Operation *, ConversionTarget>;
using analyzeEach = Conversion<ArrayRef<Operation *>, ConversionTarget>;
using tryFold20 = LogicalResult(OpBuilder *, Operation *, SmallVectorImpl<Value> &);
using tryFold = LogicalResult(OpBuilder *, Operation *, SmallVectorImpl<Value> &,
                              SmallVectorImpl<Operation *> *);
using markErased = void(PatternRewriter *, Operation *);
using markReplacedByValues = void(PatternRewriter *, Operation *, ValueRange);
using markReplacedByOp = void(PatternRewriter *, Operation *, Operation *);
using markReplacedByRanges20 = void(PatternRewriter *, Operation *, ArrayRef<ValueRange>);
using markReplacedByRanges = void(PatternRewriter *, Operation *,
                                  SmallVector<SmallVector<Value>> &&);

using addOp = void(OpList *, Operation *);
using unlinkOp = addOp;
using transferOps = void(OpList *, OpList &, Block::iterator, Block::iterator);
using deleteOp = void(Operation *);
using eraseOp = deleteOp;
using destroyOp = deleteOp;
using removeOp = deleteOp;
using moveOpBeforeOp = void(Operation *, Operation *);
using moveOpAfterOp = moveOpBeforeOp;
using moveOpBefore = void(Operation *, Block *, Block::iterator);
using moveOpAfter = moveOpBefore;
using addBlock = void(BlockList *, Block *);
using unlinkBlock = addBlock;
using transferBlocks = void(BlockList *, BlockList &, Region::iterator, Region::iterator);
using eraseBlock = void(Block *);
using destroyBlock = eraseBlock;

using emitError = InFlightDiagnostic(Operation *, const Twine &);
using emitOpError = emitError;
using emitStateError = InFlightDiagnostic(OpState *, const Twine &);
using emitStateOpError = emitStateError;
using emitWarning = emitError;
using emitRemark = emitError;
using emitStateWarning = emitStateError;
using emitStateRemark = emitStateError;
} // namespace signature

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names in declarations.
namespace real {
#ifdef IRSTEP_LOADABLE_PROBE
#define HOOK(name, first, last, symbol)                                                            \
    PROBE_BETWEEN(first, last,                                                                     \
                  inline signature::name *const name =                                             \
                      reinterpret_cast<signature::name *>(dlsym(RTLD_NEXT, symbol));)
#else
#define HOOK(name, first, last, symbol)                                                            \
    PROBE_BETWEEN(first, last, signature::name name __asm__("__real_" symbol);)
#endif
#include "probe/hooks.def"
#undef HOOK
} // namespace real

namespace hook {
#define HOOK(name, first, last, symbol)                                                            \
    PROBE_BETWEEN(first, last,                                                                     \
                  [[gnu::visibility("default")]] signature::name name __asm__("__wrap_" symbol);)
#include "probe/hooks.def"
#undef HOOK
} // namespace hook
// NOLINTEND(bugprone-macro-parentheses)

} // namespace irstep

#endif
