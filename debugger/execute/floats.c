#include "debugger/execute/floats.h"

#include "ir/analysis/uses.h"

enum { SINGLE_BITS = 32 };

/* The smaller types have no arithmetic of their own. */
static bool is_plain_float(const ValueType *type) {
    return type->format && type->bits > CHAR_BIT && !type->is_complex && !value_is_buffer(type);
}

static bool has_flag(const Guard *guard, const char *flag) {
    g_autofree char *flags = dialect_fast_math_flags(guard->ir, guard->op);
    return strstr(flags, flag) || strstr(flags, "fast");
}

static uint32_t compare_size_with_infinity(Guard *guard, GuardFloatPredicate predicate,
                                           uint32_t value) {
    value = guard_convert(guard, "extf", value, "f64");
    uint32_t negated =
        EMIT(guard->emitter, "arith.negf", emit_type_text(guard->emitter, value), "", value);
    return guard_compare_floats(guard, predicate, guard_binary(guard, "maximumf", value, negated),
                                guard_constant_like(guard, value, "0x7FF0000000000000"));
}

void floats_guard_finite(Guard *guard) {
    for (uint32_t i = 0; guard->plan.spoils_infinities && i < guard->op->form->operand_count; i++) {
        ValueType type = op_operand_type(guard->ir, guard->op, i);
        uint32_t value = guard->op->refs[i];
        if (is_plain_float(&type) && has_flag(guard, "nnan"))
            guard_require(guard, guard_compare_floats(guard, GUARD_ORDERED, value, value), "a NaN");
        if (is_plain_float(&type) && has_flag(guard, "ninf"))
            guard_require(guard, compare_size_with_infinity(guard, GUARD_NOT_SAME, value),
                          "an infinity");
    }
}

void floats_compare_with_infinity(Guard *guard) {
    ValueType type = op_operand_type(guard->ir, guard->op, 0);
    if (is_plain_float(&type))
        emit_replace(guard->emitter, guard->op,
                     compare_size_with_infinity(guard, GUARD_SAME, guard->op->refs[0]));
}

/* What a function of the runtime returns, in each lane of the type of `like`. */
static uint32_t ask(Guard *guard, const char *function, uint32_t like) {
    Emitter *emitter = guard->emitter;
    ValueType type = emit_type(emitter, like);
    uint32_t number = emit_runtime_call(emitter, function, "f32", (const uint32_t[]){0});
    number =
        guard_convert(guard, type.bits > SINGLE_BITS ? "extf" : "truncf", number, type.element);
    return type.shape ? EMIT(emitter, "vector.broadcast", emit_type_text(emitter, like), "", number)
                      : number;
}

static uint32_t round_otherwise(Guard *guard, uint32_t value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.17e",
                    float_epsilon(emit_type(guard->emitter, value).format));
    uint32_t places = ask(guard, "irstep_places", value);
    uint32_t error = guard_binary(guard, "mulf", places, guard_constant_like(guard, value, digits));
    uint32_t factor = guard_binary(guard, "addf", error, guard_constant_like(guard, value, "1.0"));
    return guard_binary(guard, "mulf", value, factor);
}

static uint32_t choose_zero(Guard *guard, uint32_t value) {
    uint32_t other = guard_binary(guard, "mulf", value, ask(guard, "irstep_sign", value));
    uint32_t is_number = guard_compare_floats(guard, GUARD_NOT_SAME, value,
                                              guard_constant_like(guard, value, "0.0"));
    return EMIT(guard->emitter, "arith.select", emit_type_text(guard->emitter, value), "",
                is_number, value, other);
}

void floats_vary_result(Guard *guard, unsigned traits) {
    ValueType type = op_result_type(guard->ir, guard->op, 0);
    if (!(traits & (OP_ROUNDS_FREELY | OP_ANY_ZERO)) || !is_plain_float(&type) ||
        !guard_may_call(guard))
        return;
    uint32_t value = guard->op->results[0].node.id;
    g_autoptr(GArray) uses = ir_find_uses_of(guard->ir, value);
    emit_after(guard->emitter, guard->op);
    if (traits & OP_ROUNDS_FREELY)
        value = round_otherwise(guard, value);
    if (traits & OP_ANY_ZERO)
        value = choose_zero(guard, value);
    guard_redirect(guard, uses, value);
}
