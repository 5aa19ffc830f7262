/* The parser and the verifier. */
#include "probe/headers/print/terms.h"

#include "mlir/AsmParser/AsmParserState.h"
#include "llvm/Support/SourceMgr.h"

namespace irstep {
namespace {

/* The parser reports names only to an AsmParserState. That indexes every use as well, which makes
 * the whole compile slower, so the one that the probe passes in hears of aliases alone. */
PER_THREAD const AsmParserState *heardState = nullptr, *ourState = nullptr;

bool isTheirs(const AsmParserState *state) {
    return state != ourState;
}

void define(const AsmParserState *state, const void *identity, SMLoc start) {
    Definition definition = {identity, start.getPointer()};
    if (parsing && state == heardState)
        LIST_ADD(parsing->definitions, definition);
}

void keepAliases() {
    Terms *terms = parsing->lock.state->forms.terms;
    for (const auto &alias : heardState->getAttributeAliasDefs())
        if (alias.value && !isa<LocationAttr>(alias.value))
            terms->suggestAlias(alias.value.getAsOpaquePointer(), alias.name);
    for (const auto &alias : heardState->getTypeAliasDefs())
        terms->suggestAlias(alias.value.getAsOpaquePointer(), alias.name);
}

} // namespace

void hook::parsedOp(AsmParserState *state, Operation *op, SMRange name, SMLoc end,
                    ArrayRef<std::pair<unsigned, SMLoc>> groups) {
    for (auto [index, start] : groups)
        define(state, op_result(op, index), start);
    if (isTheirs(state))
        real::parsedOp(state, op, name, end, groups);
}

void hook::parsedArgument(AsmParserState *state, BlockArgument argument, SMLoc start) {
    define(state, argument.getAsOpaquePointer(), start);
    if (isTheirs(state))
        real::parsedArgument(state, argument, start);
}

void hook::parsedBlock(AsmParserState *state, Block *block, SMLoc start) {
    define(state, block, start);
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
    auto work = [&] {
        if (!parsing)
            return real::parseAsmSourceFile(sources, block, config, theirState, completion);
        ScopedDiagnosticHandler handler(config.getContext(), [](Diagnostic &diagnostic) {
            input_hear_diagnostic(&diagnostic);
            return failure();
        });
        AsmParserState spare;
        AsmParserState *state = theirState ? theirState : &spare;
        llvm::SaveAndRestore<const AsmParserState *> ours(ourState, &spare);
        llvm::SaveAndRestore<const AsmParserState *> heard(heardState, state);
        LogicalResult result = real::parseAsmSourceFile(sources, block, config, state, completion);
        if (succeeded(result))
            keepAliases();
        return result;
    };
    return success(input_parse(config.getContext(), &sources, block, workOf(work)));
}

LogicalResult hook::verify(Operation *op, bool recursively) {
    bool isValid =
        session_verify(op, recursively, workOf([&] { return real::verify(op, recursively); }));
    if (parsing && !isValid)
        keepAliases();
    input_hear_verdict(op, recursively, isValid);
    return success(isValid);
}

Text source_text(const void *sources, Text *name) {
    const auto *manager = static_cast<const llvm::SourceMgr *>(sources);
    const llvm::MemoryBuffer *main = manager->getMemoryBuffer(manager->getMainFileID());
    *name = textOf(main->getBufferIdentifier());
    return textOf(main->getBuffer());
}

Operation *module_parse(void *context, Text text) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(refOf(text)), SMLoc());
    static auto *const block = new Block;
    ParserConfig config(static_cast<MLIRContext *>(context));
    bool parses = succeeded(real::parseAsmSourceFile(sources, block, config, nullptr, nullptr));
    return parses ? block_previous(block, nullptr) : nullptr;
}

} // namespace irstep
