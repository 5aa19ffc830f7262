/* The ops of a transform script, and what their handles hold. */
#include "probe/patched/hooks/hooks.h"

/* The registers of applyTransform. An op's interface is passed as the op and its methods. */
enum { STATE = MACHINE_AFTER_RESULT, OP, METHODS };

typedef struct {
    Transform transform;
    Call *call;
} ScriptOp;

/* The result starts with its silenceable diagnostics. A definite failure has emitted its own. */
static bool apply(Transform *transform) {
    Call *call = ((ScriptOp *)transform)->call;
    uint64_t errors = watched ? emitted_errors : 0;
    library_forward(call);
    const SmallVector *silenceable = call->registers[MACHINE_RESULT_PLACE];
    transform->is_silenceable = silenceable->count > 0;
    if (watched && transform->is_silenceable)
        diagnostic_print(silenceable->items, &transform->message);
    return !watched || transform->is_silenceable || emitted_errors == errors;
}

static bool consumes(const Transform *transform, ValueRef handle) {
    return CALL(isHandleConsumed, bool, (ValueRef, Operation *, void *))(
        handle, transform->op, ((const ScriptOp *)transform)->call->registers[METHODS]);
}

static bool read_handle(const Transform *transform, ValueRef handle, HandleKind kind,
                        Payload *out) {
    static const Symbol READERS[] = {[HANDLE_OF_OPS] = SYMBOL_payloadOps,
                                     [HANDLE_OF_VALUES] = SYMBOL_payloadValues,
                                     [HANDLE_OF_PARAMETERS] = SYMBOL_parameters};
    if (kind == HANDLE_UNKNOWN || !library.addresses[READERS[kind]])
        return false;
    *out = ((Payload (*)(void *, ValueRef))library.addresses[READERS[kind]])(
        ((const ScriptOp *)transform)->call->registers[STATE], handle);
    return true;
}

static void apply_transform(Call *call) {
    ScriptOp op = {
        {.op = call->registers[OP], .apply = apply, .consumes = consumes, .read = read_handle},
        call};
    transform_run(&op.transform);
}

void hook_transforms(void) {
    if (HAS(applyTransform) &&
        !(HAS(isHandleConsumed) && library_wrap(SYMBOL_applyTransform, apply_transform)))
        report_loss("the ops of a transform script");
}
