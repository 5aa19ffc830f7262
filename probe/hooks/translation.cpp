/* The translation to LLVM IR: a frame, so that a crash or a failure in it has its IR. */
#include "probe/hooks/session.h"
#include "probe/real.h"

namespace irstep {

AnyOwner hook::translateToLlvm(Operation *module, void *context, StringRef name,
                               bool skipsVerification, void *first, void *second, void *third) {
    constexpr llvm::StringLiteral title = "translation to LLVM IR";
    Entry entry(module, Entry::driver);
    Run *run = entry.run;
    if (run)
        run->begin(WIRE_FRAME_TRANSLATION, title, "LLVM IR", entry.node,
                   run->rules.of(WIRE_STEP_DRIVER, title, module->getName()));
    AnyOwner result =
        real::translateToLlvm(module, context, name, skipsVerification, first, second, third);
    if (!run || run != watched)
        return result;
    entry.succeeded = result.object != nullptr;
    /* The ops around one that fails each add an error, so the first error's op is the cause. */
    OpNode *op = entry.succeeded ? nullptr : run->frame().firstError;
    op = op && op->mirrored && op->isLive() ? op : entry.node;
    Cause cause{run->rules.of(WIRE_STEP_DRIVER, title, nameOf(op)), op};
    /* It splits some edges of its input, and tells no one of the branches that it changes. */
    if (run->mirror.hasNews())
        run->compare(entry.node);
    if (run->sync(cause) || !entry.succeeded)
        run->send(cause);
    run->end(entry.succeeded);
    return result;
}

} // namespace irstep
