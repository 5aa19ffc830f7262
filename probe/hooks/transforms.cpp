/* Transform scripts: a frame for each op, with what its handles hold. */
#include "probe/hooks/session.h"
#include "probe/real.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irstep {
namespace {

constexpr size_t mostListedPayload = 256;
constexpr size_t longestParameterText = 400;

class Handles {
  public:
    Handles(Run &run, const void *state) : run(run), state(state) {}

    /* MLIR has forgotten a consumed handle, and must not be asked about it. */
    void sendOperands(Operation *transform) {
        if (!transform->getPrevNode())
            for (BlockArgument argument : transform->getBlock()->getArguments())
                run.consumedHandles.erase(argument);
        for (OpOperand &operand : transform->getOpOperands())
            send(consumes(transform, operand.get()) ? WIRE_HANDLE_CONSUMED : WIRE_HANDLE_READ,
                 operand.getOperandNumber(), operand.get());
        for (Value operand : transform->getOperands())
            if (consumes(transform, operand))
                run.consumedHandles.insert(operand);
    }

    void sendResults(Operation *transform) {
        for (OpResult result : transform->getResults()) {
            run.consumedHandles.erase(result);
            send(WIRE_HANDLE_MADE, result.getResultNumber(), result);
        }
    }

  private:
    static bool consumes(Operation *transform, Value handle) {
        SmallVector<MemoryEffects::EffectInstance> effects;
        if (auto interface = dyn_cast<MemoryEffectOpInterface>(transform))
            interface.getEffectsOnValue(handle, effects);
        return llvm::any_of(effects, [](const auto &effect) {
            return isa<MemoryEffects::Free>(effect.getEffect());
        });
    }

    /* A stale handle holds ops that are gone, so nothing here follows an op's pointer. The kind of
     * a handle whose type is from another dialect is not known. */
    void read(Value handle, SmallVectorImpl<uint32_t> &nodes, std::string &text) {
        StringRef type = handle.getType().getAbstractType().getName();
        if (found::payloadOps && (type == "transform.any_op" || type == "transform.op")) {
            for (Operation *op : real::payloadOps(state, handle))
                if (const OpNode *node = op ? run.mirror.find(op) : nullptr; op)
                    nodes.push_back(node ? node->id : 0);
        } else if (found::payloadValues && type == "transform.any_value") {
            for (Value value : real::payloadValues(state, handle))
                nodes.push_back(value ? run.mirror.knownIdOf(value) : 0);
        } else if (found::parameters &&
                   llvm::is_contained({"transform.param", "transform.any_param", "transform.type",
                                       "transform.affine_map"},
                                      type)) {
            llvm::raw_string_ostream out(text);
            llvm::interleaveComma(real::parameters(state, handle), out << '[');
            out << ']';
        } else {
            text = "a payload that irstep cannot read";
        }
    }

    void send(WireHandleRole role, unsigned position, Value handle) {
        SmallVector<uint32_t> nodes;
        std::string text;
        if (!run.consumedHandles.contains(handle))
            survives([&] { read(handle, nodes, text); });
        auto address = reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer());
        Bytes bytes;
        bytes.put(role, position, static_cast<uint32_t>(llvm::hash_value(address)),
                  run.channel.term(run.mirror.knownNameOf(handle)),
                  run.channel.term(StringRef(text).take_front(longestParameterText)), nodes.size());
        for (uint32_t node : ArrayRef(nodes).take_front(mostListedPayload))
            bytes.put(node);
        run.channel.send(WIRE_HANDLE, bytes.text());
    }

    Run &run;
    const void *state;
};

} // namespace

DiagnosedSilenceableFailure hook::applyTransform(void *state, AnyInterface transform) {
    Run *run = watched;
    if (!run || !run->rewrites.listens())
        return real::applyTransform(state, transform);
    run->catchUp(nullptr);
    OpNode *payload = run->frame().op;
    StringRef name = transform.op->getName().getStringRef();
    run->frame().hasRewrites = true;
    run->begin(WIRE_FRAME_TRANSFORM, name, "", payload,
               run->rules.of(WIRE_STEP_DRIVER, name, nameOf(payload)));
    Position at = run->state.terms.position(transform.op->getLoc());
    run->channel.send(WIRE_TRANSFORM, Bytes().put(at.file, at.line, at.column).text());
    Handles handles(*run, state);
    handles.sendOperands(transform.op);
    run->expectChanges();

    DiagnosedSilenceableFailure result = real::applyTransform(state, transform);

    run->rewrites.finish();
    Cause cause{run->frame().rule, payload};
    bool isCompared = run->steps() > run->frame().firstStep && run->compareIfAffordable(payload);
    cause.verifying = run->sync(cause) && isCompared ? payload : nullptr;
    cause.isRewrite = true;
    run->mirror.lacksOperands = false;
    if (!result.isDefiniteFailure())
        handles.sendResults(transform.op);
    if (result.isSilenceableFailure())
        run->channel.send(WIRE_SILENCEABLE, StringRef(result.getMessage()).rtrim());
    run->send(cause);
    run->end(!result.isDefiniteFailure());
    run->expectChanges();
    return result;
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
