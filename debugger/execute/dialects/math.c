/* math and complex. */
#include "debugger/execute/floats.h"

enum { HIDES = OP_HIDES_OPERANDS | OP_HIDES_CONSTANTS, MAX_LANES = 256 };

static bool has_few_lanes(const Ir *ir, const IrOp *op) {
    ValueType type = op_result_type(ir, op, 0);
    return type.bits > CHAR_BIT && !value_is_buffer(&type) && value_type_count(&type) <= MAX_LANES;
}

/* MLIR lowers these by way of exp(x) - 1 and log(1 + x), which lose all the digits of a small x.
 * Its lowering to libm cannot be asked for just two ops. */
static void call_libm(Guard *guard) {
    Emitter *emitter = guard->emitter;
    ValueType type = op_result_type(guard->ir, guard->op, 0);
    const char *name = op_is(guard->op, "math.expm1") ? "irstep_expm1" : "irstep_log1p";
    uint32_t value = guard_convert(guard, "extf", guard->op->refs[0], "f64");
    const char *wide = emit_type_text(emitter, value);
    int64_t count = type.shape ? value_type_count(&type) : 0;
    const char *row = emit_text(emitter, "vector<%" G_GINT64_FORMAT "xf64>", count);
    value = type.shape ? EMIT(emitter, "vector.shape_cast", row, "", value)
                       : emit_runtime_call(emitter, name, "f64", (const uint32_t[]){value, 0});
    for (int i = 0; i < count; i++) {
        const char *position = emit_text(emitter, "static_position = array<i64: %d>", i);
        uint32_t lane = EMIT(emitter, "vector.extract", "f64", position, value);
        lane = emit_runtime_call(emitter, name, "f64", (const uint32_t[]){lane, 0});
        value = EMIT(emitter, "vector.insert", row, position, lane, value);
    }
    value = type.shape ? EMIT(emitter, "vector.shape_cast", wide, "", value) : value;
    emit_replace(emitter, guard->op, guard_convert(guard, "truncf", value, type.element));
}

const Dialect dialect_math = {
    "math",
    (const DialectRow[]){
        {"*", .traits = HIDES | OP_SAME_SHAPES, .stage = STAGE_MATH,
         .passes = "convert-math-to-llvm,convert-math-to-libm"},
        {"acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fpowi log "
         "log10 log1p log2 powf rsqrt sin sincos sinh tan tanh",
         .traits = OP_APPROXIMATES | OP_ANY_ZERO},
        FLOATS_FINITE_ROW("*"),
        {"expm1 log1p", has_few_lanes, .respell = call_libm},
        {"isinf", .respell = floats_compare_with_infinity},
        {"fma", .traits = OP_REORDERS},
        {"copysign", .guard = guard_nan_bits},
        {"ipowi fpowi", .stage = STAGE_POWERS, .passes = "convert-math-to-funcs"},
        DIALECT_ELEMENTWISE_ROW,
        {0}}};

const Dialect dialect_complex = {
    "complex",
    (const DialectRow[]){{"*", .traits = HIDES, .stage = STAGE_COMPLEX,
                          .passes = "convert-complex-to-standard", .brings = "math."},
                         {"constant", .traits = OP_IS_TRUSTED},
                         {"add sub", .traits = OP_CANCELS},
                         {"mul", .traits = OP_REORDERS | OP_FINITE_ONLY},
                         {"abs angle atan2 cos div exp expm1 log log1p pow powi rsqrt sign sin "
                          "sqrt tan tanh",
                          .traits = OP_APPROXIMATES | OP_ANY_ZERO | OP_FINITE_ONLY},
                         {0}}};
