#include "debugger/execute/guards.h"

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
        {"FAdd FSub FMul FDiv FRem FMod Dot GL.Fma GL.FMax GL.FMin VectorTimesScalar",
         .traits = OP_REORDERS | OP_ANY_ZERO | OP_FINITE_ONLY | OP_CANCELS},
        {"GL.Cos GL.Exp GL.InverseSqrt GL.Log GL.Pow GL.Sin GL.Sqrt GL.Tan GL.Tanh",
         .traits = OP_APPROXIMATES | OP_ANY_ZERO | OP_FINITE_ONLY},
        {0}}};
