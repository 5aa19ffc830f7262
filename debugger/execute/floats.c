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

void floats_guard_finite(Guard *guard) {
    static const char *const infinities[] = {"0x7FF0000000000000", "0xFFF0000000000000"};
    for (uint32_t i = 0; guard->plan.spoils_infinities && i < guard->op->form->operand_count; i++) {
        ValueType type = op_operand_type(guard->ir, guard->op, i);
        if (!is_plain_float(&type))
            continue;
        uint32_t value = guard_convert(guard, "extf", guard->op->refs[i], "f64");
        if (has_flag(guard, "nnan"))
            guard_require(guard, guard_compare_floats(guard, GUARD_ORDERED, value, value), "a NaN");
        for (size_t k = 0; has_flag(guard, "ninf") && k < G_N_ELEMENTS(infinities); k++)
            guard_require(guard,
                          guard_compare_floats(guard, GUARD_NOT_SAME, value,
                                               guard_constant_like(guard, value, infinities[k])),
                          "an infinity");
    }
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
