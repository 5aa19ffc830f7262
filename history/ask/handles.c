#include "history/ask/handles.h"

char *history_handle_label(History *history, const HistoryHandle *handle) {
    HistoryTransform transform;
    if (*handle->name || !history_transform(history, handle->frame, &transform))
        return g_strdup(handle->name);
    return g_strdup_printf("%s #%u at line %u",
                           handle->role == WIRE_HANDLE_MADE ? "result" : "operand",
                           handle->position, transform.location.line);
}

const IrOp *history_payload_op(const Ir *ir, uint32_t node) {
    const IrValue *value = ir_value(ir, node);
    return value ? ir_value_owner(value) : ir_op(ir, node);
}
