/* Transform scripts: a frame for each op, with what its handles hold. */
#include "probe/engine/steps/passes.h"

enum { MOST_LISTED_PAYLOAD = 256, LONGEST_PARAMETER_TEXT = 400 };

typedef struct {
    const Mirror *mirror;
    const Transform *transform;
    ValueRef handle;
    size_t count;
    Bytes nodes, text;
} HandleReading;

/* That of a type from another dialect is not known. */
static HandleKind handle_kind(Uniqued type) {
    static const struct {
        const char *type;
        HandleKind kind;
    } KINDS[] = {
        {"transform.any_op", HANDLE_OF_OPS},
        {"transform.op", HANDLE_OF_OPS},
        {"transform.any_value", HANDLE_OF_VALUES},
        {"transform.param", HANDLE_OF_PARAMETERS},
        {"transform.any_param", HANDLE_OF_PARAMETERS},
        {"transform.type", HANDLE_OF_PARAMETERS},
        {"transform.affine_map", HANDLE_OF_PARAMETERS},
    };
    AUTO_BYTES(text);
    type_print(type, &text);
    Text name = text.count ? text_at(text.items + 1, strcspn(text.items + 1, "<")) : NO_TEXT;
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++)
        if (text_equals(name, text_of(KINDS[i].type)))
            return KINDS[i].kind;
    return HANDLE_UNKNOWN;
}

/* A stale handle holds ops that are gone, so nothing here follows an op's pointer. */
static void read_handle(void *context) {
    HandleReading *reading = (HandleReading *)context;
    HandleKind kind = handle_kind(value_type(reading->handle));
    Payload payload = {};
    if (!reading->transform->read(reading->transform, reading->handle, kind, &payload)) {
        bytes_append(&reading->text, text_of("a payload that irstep cannot read"));
    } else if (kind == HANDLE_OF_PARAMETERS) {
        bytes_append(&reading->text, text_of("["));
        for (size_t i = 0; i < payload.count; i++) {
            bytes_append(&reading->text, text_of(i ? ", " : ""));
            attribute_print(payload.items[i], &reading->text);
        }
        bytes_append(&reading->text, text_of("]"));
    }
    for (size_t i = 0; kind != HANDLE_OF_PARAMETERS && i < payload.count; i++) {
        const void *item = payload.items[i];
        if ((kind == HANDLE_OF_OPS && !item) || reading->count++ >= MOST_LISTED_PAYLOAD)
            continue;
        const Node *op =
            kind == HANDLE_OF_OPS ? mirror_find_real(reading->mirror, item, false) : NULL;
        const ValueNode *value =
            kind == HANDLE_OF_OPS ? NULL : mirror_find_value(reading->mirror, item);
        BYTES_PUT(&reading->nodes, (op ? op->id : 0) + (value ? value->id : 0));
    }
}

static void send_handle(Run *run, const Transform *transform, WireHandleRole role,
                        uint32_t position, ValueRef handle) {
    HandleReading reading = {&run->mirror, transform, handle, 0, {}, {}};
    /* MLIR has forgotten a consumed handle, and must not be asked about it. */
    if (!map_find(&run->consumed_handles, (uintptr_t)handle))
        guard_survives(read_handle, &reading);
    const ValueNode *known = mirror_find_value(&run->mirror, handle);
    Text text = text_start(bytes_text(&reading.text), LONGEST_PARAMETER_TEXT);
    CHANNEL_SEND(run->channel, WIRE_HANDLE, bytes_text(&reading.nodes), role, position,
                 (uint32_t)key_of((uintptr_t)handle, 0),
                 channel_word(run->channel, known ? known->name : NULL),
                 channel_term(run->channel, text), reading.count);
    bytes_free(&reading.nodes);
    bytes_free(&reading.text);
}

static void send_operand_handles(Run *run, const Transform *transform) {
    Operation *op = transform->op;
    for (uint32_t i = 0; op_block(op) && !op_previous(op) && i < block_argument_count(op_block(op));
         i++)
        map_remove(&run->consumed_handles, (uintptr_t)block_argument(op_block(op), i));
    for (uint32_t i = 0; i < op_operand_count(op); i++) {
        bool consumes = transform->consumes(transform, op_operand(op, i));
        send_handle(run, transform, consumes ? WIRE_HANDLE_CONSUMED : WIRE_HANDLE_READ, i,
                    op_operand(op, i));
    }
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        if (transform->consumes(transform, op_operand(op, i)))
            map_add(&run->consumed_handles, (uintptr_t)op_operand(op, i));
}

void transform_run(Transform *transform) {
    Run *run = watched;
    Operation *op = transform->op;
    if (!run || run->is_blind || !rewrites_listen(run)) {
        transform->apply(transform);
        bytes_free(&transform->message);
        return;
    }
    run_catch_up(run, NULL);
    Node *payload = run->frame->op;
    Text name = kind_name(op_kind(op));
    Cause cause = cause_of(rules_named(run->rules, WIRE_STEP_DRIVER, name, payload->kind), payload);
    run->frame->has_rewrites = true;
    run_begin(run, WIRE_FRAME_TRANSFORM, name, NO_TEXT, payload, cause.rule);
    Position at = terms_position(run->state->forms.terms, op_location(op));
    CHANNEL_SEND(run->channel, WIRE_TRANSFORM, NO_TEXT, at.file, at.line, at.column);
    send_operand_handles(run, transform);
    run_expect_changes(run);

    bool goes_on = transform->apply(transform);

    rewrites_finish(run);
    bool is_compared =
        run_steps(run) > run->frame->first_step && run_compare_if_affordable(run, payload);
    cause.verifying = run_sync(run, &cause) && is_compared ? payload : NULL;
    cause.is_rewrite = true;
    run->mirror.lacks_operands = false;
    for (uint32_t i = 0; goes_on && i < op_result_count(op); i++) {
        map_remove(&run->consumed_handles, (uintptr_t)op_result(op, i));
        send_handle(run, transform, WIRE_HANDLE_MADE, i, op_result(op, i));
    }
    Text message = bytes_text(&transform->message);
    while (message.size && strchr(" \t\r\n", message.data[message.size - 1]))
        message.size--;
    if (transform->is_silenceable)
        channel_send(run->channel, WIRE_SILENCEABLE, NULL, 0, message);
    bytes_free(&transform->message);
    run_send(run, &cause);
    run_end(run, goes_on);
    run_expect_changes(run);
}
