/* The parser and the verifier: source text and names, and input that never reaches a pass. */
#include "probe/real.h"
#include "probe/session.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

namespace irstep {
namespace {

/* The rest of a longer line is a constant, which the recording has as a term. */
constexpr size_t longestSourceLine = 4096;

struct Parse {
    World &world;
    AsmParserState &state;
    bool wasRecorded = false;
};

thread_local Parse *outermostParse __attribute__((tls_model("initial-exec"))) = nullptr;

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

} // namespace

LogicalResult hook::parseAsmSourceFile(const llvm::SourceMgr &sources, Block *block,
                                       const ParserConfig &config, AsmParserState *theirState,
                                       AsmParserCodeCompleteContext *completion) {
    Turn turn(config.getContext());
    if (!turn.world)
        return real::parseAsmSourceFile(sources, block, config, theirState, completion);
    World &world = *turn.world;
    const llvm::MemoryBuffer &main = *sources.getMemoryBuffer(sources.getMainFileID());
    sendSource(main);

    SmallVector<Bytes, 0> diagnostics;
    ScopedDiagnosticHandler handler(world.context, [&](Diagnostic &diagnostic) {
        encodeUnplaced(diagnostic, world.terms, diagnostics.emplace_back());
        return failure();
    });
    AsmParserState ourState;
    Parse parse{world, theirState ? *theirState : ourState};
    llvm::SaveAndRestore<Parse *> parsing(outermostParse, turn.isOutermost ? &parse : nullptr);
    Operation *last = block->empty() ? nullptr : &block->back();
    LogicalResult result = [&] {
        llvm::SaveAndRestore<Run *> deaf(watched, nullptr);
        return real::parseAsmSourceFile(sources, block, config, &parse.state, completion);
    }();

    if (succeeded(result))
        world.sourceNames.collect(parse.state, world.terms);
    if (succeeded(result) && watched)
        watched->shadow.moving(last ? std::next(last->getIterator()) : block->begin(), block->end(),
                               block);
    if (failed(result) && turn.isOutermost && !parse.wasRecorded)
        recordRejectedInput(world, nullptr, main.getBufferIdentifier(), diagnostics);
    else if (!parse.wasRecorded)
        for (const Bytes &diagnostic : diagnostics)
            sessionChannel().send(WIRE_DIAGNOSTIC, diagnostic.text());
    return result;
}

LogicalResult hook::verify(Operation *op, bool recursively) {
    if (Run *run = watched) {
        OpNode *known = run->shadow.find(op);
        llvm::SaveAndRestore verifying(run->verifying, run->verifying + (known && known->mirrored));
        return real::verify(op, recursively);
    }
    LogicalResult result = real::verify(op, recursively);
    /* Printing an op verifies it too, and a front end may print one that it is still building. */
    if (succeeded(result) || op->getParentOp() || !op->hasTrait<OpTrait::SymbolTable>())
        return result;
    if (Parse *parse = outermostParse) {
        if (!std::exchange(parse->wasRecorded, true)) {
            parse->world.sourceNames.collect(parse->state, parse->world.terms);
            recordRejectedInput(parse->world, withoutParserModule(op), "", {});
        }
    } else if (Turn turn(op->getContext()); turn.isOutermost && !isRecordedRoot(op)) {
        recordRejectedInput(*turn.world, op, "", {});
    }
    return result;
}

} // namespace irstep
