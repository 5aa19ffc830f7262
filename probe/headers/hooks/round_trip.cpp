/* probe/link/round_trip.h, with MLIR's printer and parser. */
#include "probe/link/round_trip.h"
#include "probe/headers/engine.h"

#include "llvm/Support/SourceMgr.h"

namespace irstep {
namespace {

/* The user's options may ask for text that is not meant to be parsed. */
const char *printModule(void *context, void *module, size_t *size) {
    watched = nullptr;
    CAPTURE(context, nullptr, nullptr);
    static std::string text;
    OpPrintingFlags flags;
    flags.enableDebugInfo(false).printGenericOpForm(false).skipRegions(false).assumeVerified();
    flags.elideLargeElementsAttrs(INT64_MAX).elideLargeResourceString(INT64_MAX);
    llvm::raw_string_ostream out(text);
    static_cast<Operation *>(module)->print(out, flags);
    *size = text.size();
    return text.c_str();
}

void *parseModule(void *context, const char *text, size_t size, RoundTrip *result) {
    auto *mlir = static_cast<MLIRContext *>(context);
    watched = nullptr;
    auto noteError = [](void *given, Diagnostic *diagnostic) {
        uint32_t line = 0;
        uint32_t column = 0;
        location_file(diagnostic_location(diagnostic), &line, &column);
        if (diagnostic_severity(diagnostic) == WIRE_ERROR)
            round_trip_note_error(static_cast<RoundTrip *>(given), line, diagnostic->str().c_str());
    };
    CAPTURE(context, noteError, result);
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(StringRef(text, size)), SMLoc());
    static auto *const block = new Block;
    bool parses =
        succeeded(real::parseAsmSourceFile(sources, block, ParserConfig(mlir), nullptr, nullptr));
    return parses && !block->empty() ? &block->back() : nullptr;
}

} // namespace

void backend_check_round_trip(Ring *ring, Operation *module) {
    RoundTripTools tools{printModule, parseModule, module->getContext(), module};
    if (has(Feature::SOURCE))
        round_trip_check(ring, &tools);
}

} // namespace irstep
