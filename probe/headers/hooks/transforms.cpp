/* The ops of a transform script, and what their handles hold. */
#include "probe/headers/engine.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irstep {
namespace {

struct ScriptOp : Transform {
    void *state;
    AnyInterface interface;
    std::optional<DiagnosedSilenceableFailure> result = std::nullopt;

    static bool run(Transform *transform) {
        auto *self = static_cast<ScriptOp *>(transform);
        auto &result = self->result.emplace(real::applyTransform(self->state, self->interface));
        if ((self->is_silenceable = result.isSilenceableFailure()) && watched)
            bytes_append(&self->message, textOf(result.getMessage()));
        return !result.isDefiniteFailure();
    }

    static bool frees(const Transform *transform, ValueRef handle) {
        SmallVector<MemoryEffects::EffectInstance> effects;
        if (auto interface = dyn_cast<MemoryEffectOpInterface>(transform->op))
            interface.getEffectsOnValue(valueOf(handle), effects);
        return llvm::any_of(effects, [](const auto &effect) {
            return isa<MemoryEffects::Free>(effect.getEffect());
        });
    }

    static bool readHandle(const Transform *transform, ValueRef handle, Payload *out) {
        const void *state = static_cast<const ScriptOp *>(transform)->state;
        Value value = valueOf(handle);
        HandleKind kind = handle_kind(textOf(value.getType().getAbstractType().getName()));
        if (found::payloadOps && kind == HANDLE_OF_OPS) {
            ArrayRef<Operation *> ops = real::payloadOps(state, value);
            out->ops = ops.data();
            out->count = ops.size();
        } else if (found::payloadValues && kind == HANDLE_OF_VALUES) {
            ArrayRef<Value> values = real::payloadValues(state, value);
            out->values = reinterpret_cast<const ValueRef *>(values.data());
            out->count = values.size();
        } else if (found::parameters && kind == HANDLE_OF_PARAMETERS) {
            BytesStream text(out->text);
            llvm::interleaveComma(real::parameters(state, value), text << '[');
            text << ']';
        } else {
            return false;
        }
        return true;
    }
};

} // namespace

DiagnosedSilenceableFailure hook::applyTransform(void *state, AnyInterface transform) {
    ScriptOp op{
        {transform.op, ScriptOp::run, ScriptOp::frees, ScriptOp::readHandle}, state, transform};
    transform_run(&op);
    return std::move(*op.result); // NOLINT(bugprone-unchecked-optional-access): it always applies
}

ArrayRef<Operation *> hook::payloadOps(const void *state, Value handle) {
    return real::payloadOps(state, handle);
}

ArrayRef<Value> hook::payloadValues(const void *state, Value handle) {
    return real::payloadValues(state, handle);
}

ArrayRef<Attribute> hook::parameters(const void *state, Value handle) {
    return real::parameters(state, handle);
}

} // namespace irstep
