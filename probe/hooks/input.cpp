/* The parser and the verifier: source text and names, and input that never reaches a pass. */
#include "probe/hooks/culprit.h"
#include "probe/hooks/session.h"
#include "probe/real.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

namespace irstep {
namespace {

/* The rest of a longer line is a constant, which the recording has as a term. */
constexpr size_t longestSourceLine = 4096;

struct Parse {
    ContextState &state;
    AsmParserState &parser;
    bool isStateOurs, isOutermost;
    bool wasRecorded = false;
    SourceNames::Definitions read = {};
};

thread_local Parse *currentParse __attribute__((tls_model("initial-exec"))) = nullptr;

void sendSource(const llvm::MemoryBuffer &buffer) {
    static DenseSet<std::pair<uint32_t, uint64_t>> sent;
    Channel &channel = sessionChannel();
    uint32_t name = channel.term(buffer.getBufferIdentifier());
    if (!sent.insert({name, llvm::xxh3_64bits(buffer.getBuffer())}).second)
        return;
    std::string text;
    text.reserve(buffer.getBufferSize());
    for (StringRef line : llvm::split(buffer.getBuffer(), '\n'))
        (text += line.take_front(longestSourceLine)) += '\n';
    channel.send(WIRE_SOURCE, Bytes().put(name).text(), text);
}

/* The parser works inside a module of its own, which stays only if the source has none. */
Operation *withoutParserModule(Operation *op) {
    auto outer = dyn_cast<ModuleOp>(op);
    return outer && llvm::hasSingleElement(*outer.getBody()) &&
                   isa<ModuleOp>(outer.getBody()->front())
               ? &outer.getBody()->front()
               : op;
}

SourceNames::Definitions *definitionsFor(const AsmParserState *state) {
    return currentParse && state == &currentParse->parser ? &currentParse->read : nullptr;
}

/* The parser reports names only to an AsmParserState. That indexes every use as well, which makes
 * the whole compile slower, so the one that the probe passes in hears of aliases alone. */
bool isTheirs(const AsmParserState *state) {
    return !definitionsFor(state) || !currentParse->isStateOurs;
}

} // namespace

void hook::parsedOp(AsmParserState *state, Operation *op, SMRange name, SMLoc end,
                    ArrayRef<std::pair<unsigned, SMLoc>> groups) {
    if (SourceNames::Definitions *read = definitionsFor(state)) {
        read->lastOp = op;
        for (auto [index, start] : groups)
            read->values.emplace_back(op->getResult(index), start);
    }
    if (isTheirs(state))
        real::parsedOp(state, op, name, end, groups);
}

void hook::parsedArgument(AsmParserState *state, BlockArgument argument, SMLoc start) {
    if (SourceNames::Definitions *read = definitionsFor(state))
        read->values.emplace_back(argument, start);
    if (isTheirs(state))
        real::parsedArgument(state, argument, start);
}

void hook::parsedBlock(AsmParserState *state, Block *block, SMLoc start) {
    if (SourceNames::Definitions *read = definitionsFor(state))
        read->blocks.emplace_back(block, start);
    if (isTheirs(state))
        real::parsedBlock(state, block, start);
}

void hook::parsedValueUses(AsmParserState *state, Value value, ArrayRef<SMLoc> uses) {
    if (isTheirs(state))
        real::parsedValueUses(state, value, uses);
}

void hook::parsedBlockUses(AsmParserState *state, Block *block, ArrayRef<SMLoc> uses) {
    if (isTheirs(state))
        real::parsedBlockUses(state, block, uses);
}

void hook::parsedSymbolUses(AsmParserState *state, SymbolRefAttr symbol, ArrayRef<SMRange> uses) {
    if (isTheirs(state))
        real::parsedSymbolUses(state, symbol, uses);
}

void hook::parsedForwardValue(AsmParserState *state, Value placeholder, Value value) {
    if (isTheirs(state))
        real::parsedForwardValue(state, placeholder, value);
}

void hook::parsingOp(AsmParserState *state, const OperationName &name) {
    if (isTheirs(state))
        real::parsingOp(state, name);
}

void hook::parsingRegion(AsmParserState *state) {
    if (isTheirs(state))
        real::parsingRegion(state);
}

void hook::parsedRegion(AsmParserState *state) {
    if (isTheirs(state))
        real::parsedRegion(state);
}

LogicalResult hook::parseAsmSourceFile(const llvm::SourceMgr &sources, Block *block,
                                       const ParserConfig &config, AsmParserState *theirState,
                                       AsmParserCodeCompleteContext *completion) {
    SessionLock lock(config.getContext());
    if (!lock.state)
        return real::parseAsmSourceFile(sources, block, config, theirState, completion);
    ContextState &state = *lock.state;
    const llvm::MemoryBuffer &main = *sources.getMemoryBuffer(sources.getMainFileID());
    sendSource(main);

    SmallVector<Bytes, 0> diagnostics;
    ScopedDiagnosticHandler handler(state.context, [&](Diagnostic &diagnostic) {
        if (lockedSession)
            encodeUnplaced(diagnostic, state.terms, diagnostics.emplace_back());
        return failure();
    });
    AsmParserState ourState;
    Parse parse{state, theirState ? *theirState : ourState, !theirState, lock.isOutermost};
    llvm::SaveAndRestore<Parse *> parsing(currentParse, &parse);
    Operation *last = block->empty() ? nullptr : &block->back();
    LogicalResult result = [&] {
        llvm::SaveAndRestore<Run *> deaf(watched, nullptr);
        return real::parseAsmSourceFile(sources, block, config, &parse.parser, completion);
    }();

    if (succeeded(result))
        state.sourceNames.collect(parse.read, parse.parser, state.terms);
    if (succeeded(result) && watched)
        watched->mirror.moving(last ? std::next(last->getIterator()) : block->begin(), block->end(),
                               block);
    if (failed(result) && lock.isOutermost && !parse.wasRecorded)
        recordRejectedInput(state, nullptr, main.getBufferIdentifier(), diagnostics);
    else if (!parse.wasRecorded)
        for (const Bytes &diagnostic : diagnostics)
            sessionChannel().send(WIRE_DIAGNOSTIC, diagnostic.text());
    return result;
}

LogicalResult hook::verify(Operation *op, bool recursively) {
    llvm::SaveAndRestore<Operation *> noted(beingVerified, beingVerified ? beingVerified : op);
    if (Run *run = watched) {
        OpNode *known = run->mirror.find(op);
        llvm::SaveAndRestore verifying(run->verifying, run->verifying + (known && known->mirrored));
        /* It makes no step, so it may use the compiler's threads. A crash on those is harder to
         * explain, so only large IR that is known to be valid gets them. */
        llvm::SaveAndRestore threading(allowsThreads,
                                       known && !run->isWorking && run->isLargeAndValid());
        LogicalResult result = real::verify(op, recursively);
        if (succeeded(result) && recursively && known && !run->isWorking)
            run->noteVerified(known);
        return result;
    }
    LogicalResult result = real::verify(op, recursively);
    if (succeeded(result) && recursively && currentParse && currentParse->isOutermost &&
        !op->getParentOp())
        currentParse->state.verifiedHash = IrHash::of(withoutParserModule(op));
    /* Printing an op verifies it too, and a front end may print one that it is still building. */
    if (succeeded(result) || op->getParentOp() || !op->hasTrait<OpTrait::SymbolTable>())
        return result;
    if (Parse *parse = currentParse) {
        if (parse->isOutermost && !std::exchange(parse->wasRecorded, true)) {
            parse->state.sourceNames.collect(parse->read, parse->parser, parse->state.terms);
            recordRejectedInput(parse->state, withoutParserModule(op), "", {});
        }
    } else if (SessionLock lock(op->getContext()); lock.isOutermost && !isRecordedRoot(op)) {
        recordRejectedInput(*lock.state, op, "", {});
    }
    return result;
}

} // namespace irstep
