/* The parser and the verifier: source text and names, and input that never reaches a pass. */
#include "probe/headers/print/terms.h"

#include "mlir/AsmParser/AsmParserState.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"

namespace irstep {
namespace {

/* The rest of a longer line is a constant, which the recording has as a term. */
constexpr size_t longestSourceLine = 4096;

/* Where the parser met each name. A group of results is given by its first. */
struct Definitions {
    SmallVector<std::pair<Value, SMLoc>, 0> values;
    SmallVector<std::pair<Block *, SMLoc>, 0> blocks;
    Operation *lastOp = nullptr;
};

struct Parse {
    ContextState &state;
    AsmParserState &parser;
    bool isStateOurs, isOutermost;
    bool wasRecorded = false;
    Definitions read = {};
};

PER_THREAD Parse *currentParse = nullptr;

void collectNames(const Parse &parse) {
    SourceNames *names = &parse.state.source_names;
    map_reserve(&names->places,
                names->places.count + parse.read.values.size() + parse.read.blocks.size());
    for (auto [value, start] : parse.read.values)
        source_names_add(names, value.getAsOpaquePointer(), value.getLoc().getAsOpaquePointer(),
                         start.getPointer());
    for (auto [block, start] : parse.read.blocks)
        source_names_add(names, block, nullptr, start.getPointer());
    names->last_parsed = parse.read.lastOp;
    Terms *terms = parse.state.forms.terms;
    for (const auto &alias : parse.parser.getAttributeAliasDefs())
        if (alias.value && !isa<LocationAttr>(alias.value))
            terms->suggestAlias(alias.value.getAsOpaquePointer(), alias.name);
    for (const auto &alias : parse.parser.getTypeAliasDefs())
        terms->suggestAlias(alias.value.getAsOpaquePointer(), alias.name);
}

void sendSource(const llvm::MemoryBuffer &buffer) {
    static DenseSet<std::pair<uint32_t, uint64_t>> sent;
    Channel *channel = &locked_session->channel;
    uint32_t name = channel_term(channel, textOf(buffer.getBufferIdentifier()));
    if (!sent.insert({name, llvm::xxh3_64bits(buffer.getBuffer())}).second)
        return;
    std::string text;
    text.reserve(buffer.getBufferSize());
    for (StringRef line : llvm::split(buffer.getBuffer(), '\n'))
        (text += line.take_front(longestSourceLine)) += '\n';
    CHANNEL_SEND(channel, WIRE_SOURCE, textOf(text), name);
}

Definitions *definitionsFor(const AsmParserState *state) {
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
    if (Definitions *read = definitionsFor(state)) {
        read->lastOp = op;
        for (auto [index, start] : groups)
            read->values.emplace_back(op->getResult(index), start);
    }
    if (isTheirs(state))
        real::parsedOp(state, op, name, end, groups);
}

void hook::parsedArgument(AsmParserState *state, BlockArgument argument, SMLoc start) {
    if (Definitions *read = definitionsFor(state))
        read->values.emplace_back(argument, start);
    if (isTheirs(state))
        real::parsedArgument(state, argument, start);
}

void hook::parsedBlock(AsmParserState *state, Block *block, SMLoc start) {
    if (Definitions *read = definitionsFor(state))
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
    SESSION_LOCK(lock, config.getContext());
    if (!lock.state)
        return real::parseAsmSourceFile(sources, block, config, theirState, completion);
    ContextState &state = *lock.state;
    const llvm::MemoryBuffer &main = *sources.getMemoryBuffer(sources.getMainFileID());
    sendSource(main);

    SmallVector<std::string, 0> diagnostics;
    ScopedDiagnosticHandler handler(config.getContext(), [&](Diagnostic &diagnostic) {
        Diagnostics unplaced = {&state.forms};
        AUTO_BYTES(bytes);
        if (locked_session) {
            diagnostics_encode(&unplaced, &diagnostic, nullptr, &bytes);
            diagnostics.emplace_back(bytes.items, bytes.count);
        }
        return failure();
    });
    AsmParserState ourState;
    Parse parse{state, theirState ? *theirState : ourState, !theirState, lock.is_outermost};
    llvm::SaveAndRestore<Parse *> parsing(currentParse, &parse);
    Operation *last = block->empty() ? nullptr : &block->back();
    LogicalResult result = [&] {
        llvm::SaveAndRestore<Run *> deaf(watched, nullptr);
        return real::parseAsmSourceFile(sources, block, config, &parse.parser, completion);
    }();

    if (succeeded(result))
        collectNames(parse);
    if (succeeded(result) && watched)
        mirror_splice(&watched->mirror, block, block_next(block, last), nullptr, block);
    if (parse.wasRecorded || !locked_session)
        return result;
    /* An input that does not parse is a run with no IR. */
    Channel *channel = &locked_session->channel;
    bool isRun = failed(result) && lock.is_outermost;
    if (isRun) {
        session_end_run();
        CHANNEL_SEND(channel, WIRE_FRAME_BEGIN, NO_TEXT, WIRE_FRAME_RUN,
                     channel_term(channel, textOf(main.getBufferIdentifier())), 0, 0, 0, 0);
    }
    for (const std::string &diagnostic : diagnostics)
        channel_send(channel, WIRE_DIAGNOSTIC, nullptr, 0, textOf(diagnostic));
    if (isRun)
        CHANNEL_SEND(channel, WIRE_FRAME_END, NO_TEXT, WIRE_OUTCOME_FAILURE);
    return result;
}

LogicalResult hook::verify(Operation *op, bool recursively) {
    bool isValid =
        session_verify(op, recursively, workOf([&] { return real::verify(op, recursively); }));
    Parse *parse = currentParse;
    if (watched || capturing || op->getParentOp())
        return success(isValid);
    if (isValid && recursively && parse && parse->isOutermost)
        verified_hash = hash_ir(without_parser_module(op));
    if (!isValid && !parse) {
        session_note_invalid(op);
    } else if (!isValid && parse->isOutermost && op->hasTrait<OpTrait::SymbolTable>() &&
               !std::exchange(parse->wasRecorded, true)) {
        collectNames(*parse);
        session_record_rejected(&parse->state, without_parser_module(op));
    }
    return success(isValid);
}

} // namespace irstep
