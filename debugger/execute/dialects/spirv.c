#include "debugger/execute/floats.h"
#include "ir/builder/rewrite.h"

static void subtract_from_zero(Guard *guard) {
    uint32_t value = guard_integer_operand(guard, 0);
    uint32_t negated = guard_binary(guard, "subi", guard_constant_like(guard, value, "0"), value);
    uint32_t result = guard->op->results[0].node.id;
    ir_rewrite_replace_uses(
        guard->emitter->builder, result,
        emit_cast(guard->emitter, negated, emit_type_text(guard->emitter, result)));
}

static bool joins_scalars(const Ir *ir, const IrOp *op) {
    ValueType type = op_result_type(ir, op, 0);
    return type.shape == VALUE_VECTOR && value_type_count(&type) == op->form->operand_count;
}

const Dialect dialect_spirv = {
    "spirv",
    (const DialectRow[]){
        {"*", .traits = OP_HIDES_OPERANDS | OP_HIDES_CONSTANTS, .stage = STAGE_SPIRV,
         .passes = "convert-spirv-to-llvm"},
        {"Branch BranchConditional Constant FunctionCall Return ReturnValue func",
         .traits = OP_IS_TRUSTED},
        {"mlir.loop mlir.selection", .traits = OP_LOOPS | OP_FIXES_BODY},
        {"UDiv UMod", .guard = guard_division},
        {"SDiv SMod SRem", .guard = guard_signed_division},
        {"ShiftLeftLogical ShiftRightArithmetic ShiftRightLogical", .guard = guard_shift},
        {"ConvertFToS", .guard = guard_float_to_signed},
        {"ConvertFToU", .guard = guard_float_to_unsigned},
        {"Bitcast", .guard = guard_nan_bits},
        {"Undef", .guard = guard_poison},
        /* A driver may fuse these, and need keep neither infinities nor the sign of a zero. */
        {"FAdd FSub FMul FDiv FRem FMod Dot GL.Fma GL.FMax GL.FMin VectorTimesScalar CL.fma "
         "CL.fmax CL.fmin",
         .traits = OP_REORDERS | OP_ANY_ZERO | OP_FINITE_ONLY | OP_CANCELS},
        {"GL.Cos GL.Exp GL.InverseSqrt GL.Log GL.Pow GL.Sin GL.Sqrt GL.Tan GL.Tanh",
         .traits = OP_APPROXIMATES | OP_ANY_ZERO | OP_FINITE_ONLY},
        /* convert-spirv-to-llvm has no pattern for these. */
        {"SNegate", .check = subtract_from_zero, .same_as = "builtin.unrealized_conversion_cast"},
        {"CL.fabs", .same_as = "math.absf"},
        {"CL.ceil", .same_as = "math.ceil"},
        {"CL.floor", .same_as = "math.floor"},
        {"CL.fma", .same_as = "math.fma"},
        {"CL.fmax", .same_as = "arith.maxnumf"},
        {"CL.fmin", .same_as = "arith.minnumf"},
        {"CL.rint", .same_as = "math.roundeven"},
        {"CL.round", .same_as = "math.round"},
        {"CL.s_abs", .same_as = "math.absi"},
        {"CL.s_max", .same_as = "arith.maxsi"},
        {"CL.s_min", .same_as = "arith.minsi"},
        {"CL.u_max", .same_as = "arith.maxui"},
        {"CL.u_min", .same_as = "arith.minui"},
        {"CompositeConstruct", joins_scalars, .same_as = "vector.from_elements"},
        {"GL.Fma", .same_as = "math.fma"},
        {"GL.Pow", .same_as = "math.powf"},
        {"GL.RoundEven", .same_as = "math.roundeven"},
        {"GL.SAbs", .same_as = "math.absi"},
        {"GL.UMax", .same_as = "arith.maxui"},
        {"GL.UMin", .same_as = "arith.minui"},
        {"IsFinite", .same_as = "math.isfinite"},
        {"IsInf", .respell = floats_compare_with_infinity},
        {"IsNan", .same_as = "math.isnan"},
        {0}}};
