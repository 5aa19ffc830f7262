#include "probe/hooks/round_trip.h"

#include "probe/capture.h"
#include "probe/hooks/session.h"
#include "probe/link/round_trip.h"
#include "probe/real.h"

#include "llvm/Support/SourceMgr.h"

namespace irstep {
namespace {

/* The user's options may ask for text that is not meant to be parsed. */
const char *printModule(void *context, void *module, size_t *size) {
    watched = nullptr;
    Capture silence(static_cast<MLIRContext *>(context));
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
    auto noteError = [&](Diagnostic &diagnostic) {
        auto place = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
            round_trip_note_error(result, place ? place.getLine() : 0, diagnostic.str().c_str());
    };
    Capture capture(mlir, noteError);
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(StringRef(text, size)), SMLoc());
    static auto *const block = new Block;
    bool parses =
        succeeded(real::parseAsmSourceFile(sources, block, ParserConfig(mlir), nullptr, nullptr));
    return parses && !block->empty() ? &block->back() : nullptr;
}

} // namespace

void checkRoundTrip(Channel &channel, Operation *module) {
    RoundTripTools tools{printModule, parseModule, module->getContext(), module};
    if (has(Feature::SOURCE))
        round_trip_check(&channel.ring, &tools);
}

} // namespace irstep
