/* Pass managers, their threads and contexts, and translations out of MLIR. */
#include "probe/patched/hooks/hooks.h"

static void run_pass_manager(Call *call) {
    pass_manager_run(layout_approach(call->registers[1]), forwarding(call));
}

/* One with no flag prints as unknown<Class>, or as its class. */
static Text name_in(const char *pipeline) {
    static const char UNKNOWN[] = "unknown<";
    size_t length = strcspn(pipeline, "{");
    if (g_str_has_prefix(pipeline, UNKNOWN))
        return text_at(pipeline + strlen(UNKNOWN), length - strlen(UNKNOWN) - 1);
    return text_at(pipeline, length);
}

static bool is_adaptor(void *pass) {
    if (HAS(runAdaptor))
        return library_slot(*(void *const **)pass, SYMBOL_runAdaptor) >= 0;
    const GString *text = text_by(SYMBOL_printPipeline, pass);
    return text && !g_str_has_prefix(text->str, "unknown<") &&
           text->str[strcspn(text->str, "({")] == '(';
}

/* NULL if it gets no frame. */
static const Frame *begin_pass(Run *run, void *pass, const Operation *op, bool *is_omitted) {
    CLOCK_PAUSED(run->control);
    Node *node = pass_prepare(run, op, is_adaptor(pass));
    if (!node)
        return NULL;
    const GString *text = text_by(SYMBOL_printPipeline, pass);
    /* An option may crash when it is printed, as one of MLIR 20's does. The name comes first. */
    const char *start = HAS(printPipeline) ? text_so_far().data : "";
    g_autofree char *pipeline = g_strndup(start, text ? text->len : strcspn(start, "{"));
    *is_omitted =
        pass_begin(run, node, name_in(*pipeline ? pipeline : "a pass"), text_of(pipeline));
    return run->frame;
}

static void run_pass(Call *call) {
    Run *run = watched;
    bool is_omitted = false;
    const Frame *frame =
        run ? begin_pass(run, call->registers[0], call->registers[1], &is_omitted) : NULL;
    call->result = is_omitted || library_forward(call);
    if (frame && run == watched && run->frame == frame)
        pass_end(run, call->result);
}

bool hook_passes(void) {
    if (!library_wrap(SYMBOL_runPassManager, run_pass_manager))
        return false;
    if (!library_wrap(SYMBOL_runPass, run_pass))
        report_loss("where passes begin and end");
    return true;
}

static bool on_context_end(void *const *with) {
    session_forget(with[0]);
    return false;
}

/* The function is so short that the linker may have folded others into it. */
static bool deny_threading(void *const *with) {
    return locked_session &&
           (library_is_alone(SYMBOL_isMultithreadingEnabled) ||
            map_find(&locked_session->contexts, (uintptr_t)with[0])) &&
           session_denies_threads();
}

static void clone_alone(Call *call) {
    library_forward(call);
    if (IS_HOOKED(runPass))
        session_note_clone(call->registers[0]);
}

/* It asserts that threading is on. */
static void get_thread_pool(Call *call) {
    Session *session = g_steal_pointer(&locked_session);
    library_forward(call);
    locked_session = session;
}

static bool on_assertion(void *const *with) {
    session_note_assertion(WIRE_SAW_ASSERTION, with[0], with[1], GPOINTER_TO_UINT(with[2]),
                           with[3]);
    return false;
}

static bool on_unreachable(void *const *with) {
    session_note_assertion(WIRE_SAW_UNREACHABLE, with[0], with[1], GPOINTER_TO_UINT(with[2]), NULL);
    return false;
}

void hook_process(void) {
    library.abilities.hears_context_end = library_observe(SYMBOL_destroyContext, on_context_end);
    library_wrap(SYMBOL_getThreadPool, get_thread_pool);
    library_wrap(SYMBOL_cloneAlone, clone_alone);
    library_wrap(SYMBOL_cloneAloneWith, clone_alone);
    if (!library_observe_even_if_shared(SYMBOL_isMultithreadingEnabled, deny_threading))
        report_loss("passes that run on other threads");
    library_observe(SYMBOL_failAssertion, on_assertion);
    library_observe(SYMBOL_reachUnreachable, on_unreachable);
}

#define TRANSLATION(symbol, target) [SYMBOL_##symbol] = {"translation to " target, target}

static const struct {
    const char *name, *target;
} TRANSLATIONS[SYMBOL_COUNT] = {
    TRANSLATION(translateToLlvm, "LLVM IR"), TRANSLATION(translateToCpp, "C++"),
    TRANSLATION(serializeSpirv, "SPIR-V"), TRANSLATION(exportSmt, "SMT-LIB")};

/* It returns a std::unique_ptr. */
static bool make_llvm_module(void *call) {
    library_forward(call);
    return *(void **)((Call *)call)->registers[MACHINE_RESULT_PLACE] != NULL;
}

static void translate(Call *call) {
    bool makes_module = call->symbol == SYMBOL_translateToLlvm;
    Operation *op = call->registers[makes_module ? MACHINE_AFTER_RESULT : 0];
    translation_run(layout_approach(op) == op ? op : NULL, TRANSLATIONS[call->symbol].name,
                    TRANSLATIONS[call->symbol].target,
                    (Work){makes_module ? make_llvm_module : library_forward, call});
}

static void translate_op(Call *call) {
    Run *run = watched && !watched->is_blind ? watched : NULL;
    Operation *outer = run ? run->translating : NULL;
    if (run)
        run->translating = call->registers[1];
    library_forward(call);
    if (run)
        run->translating = outer;
}

void hook_translations(void) {
    for (Symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        if (TRANSLATIONS[symbol].name)
            library_wrap(symbol, translate);
    library_wrap(SYMBOL_translateOp, translate_op);
    library_wrap(SYMBOL_translateOpImpl, translate_op);
}
