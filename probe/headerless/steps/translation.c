/* Translations out of MLIR: a frame for each, so that a crash or a failure in it has its IR. */
#include "probe/headerless/steps/hooks.h"
#include "probe/headerless/steps/session.h"

static const char *const TARGETS[SYMBOL_COUNT] = {[SYMBOL_translateToLlvm] = "LLVM IR",
                                                  [SYMBOL_translateToCpp] = "C++",
                                                  [SYMBOL_serializeSpirv] = "SPIR-V",
                                                  [SYMBOL_exportSmt] = "SMT-LIB"};

static uintptr_t translate(const Call *call) {
    /* That one returns a std::unique_ptr, whose place is the first argument. */
    bool returns_module = call->symbol == SYMBOL_translateToLlvm;
    g_auto(Entry) entry = session_enter(call->registers[returns_module], true);
    Run *run = entry.run;
    if (!run || !entry.node)
        return library_forward(call);
    g_autofree char *name = g_strconcat("translation to ", TARGETS[call->symbol], NULL);
    Frame frame = {.op = entry.node, .rule = run_rule(WIRE_STEP_DRIVER, name, entry.node)};
    run_begin(run, &frame, WIRE_FRAME_TRANSLATION, channel_word(name),
              channel_word(TARGETS[call->symbol]));
    uintptr_t result = library_forward(call);
    if (run != run_watched() || run->frame != &frame)
        return result;
    entry.failed = returns_module ? !*(void **)call->registers[0] : !is_true(result);
    /* The ops around one that fails each add an error, so the first error's op is the cause. */
    Node *op = entry.failed && frame.first_error ? frame.first_error : frame.op;
    Cause cause = {.rule = run_rule(WIRE_STEP_DRIVER, name, op), .op = op};
    /* It may split edges of its input, and tells no one of the branches that it changes. */
    if (mirror_has_news(run->mirror))
        mirror_suspect_wholly(run->mirror, frame.op);
    if (run_sync(run, &cause) || entry.failed)
        run_send(run, &cause);
    run_end(run, !entry.failed);
    return result;
}

static uintptr_t translate_op(const Call *call) {
    Run *run = run_watched();
    if (!run)
        return library_forward(call);
    const Operation *outer = run->translating;
    run->translating = call->registers[1];
    uintptr_t result = library_forward(call);
    run->translating = outer;
    return result;
}

void hook_translations(void) {
    for (Symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (TARGETS[symbol])
            library_wrap(symbol, translate);
    library_wrap(SYMBOL_translateOp, translate_op);
    library_wrap(SYMBOL_translateOpImpl, translate_op);
}
