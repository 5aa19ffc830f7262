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

    static bool readHandle(const Transform *transform, ValueRef handle, HandleKind kind,
                           Payload *out) {
        auto take = [&](auto *read) {
            auto items = read(static_cast<const ScriptOp *>(transform)->state, valueOf(handle));
            *out = {reinterpret_cast<const void *const *>(items.data()), items.size()};
            return true;
        };
        return (found::payloadOps && kind == HANDLE_OF_OPS && take(real::payloadOps)) ||
               (found::payloadValues && kind == HANDLE_OF_VALUES && take(real::payloadValues)) ||
               (found::parameters && kind == HANDLE_OF_PARAMETERS && take(real::parameters));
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
