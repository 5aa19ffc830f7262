/* math and complex. */
#include "debugger/execute/guards.h"

enum { HIDES = OP_HIDES_OPERANDS | OP_HIDES_CONSTANTS };

const Dialect dialect_math = {
    "math",
    (const DialectRow[]){
        {"*", .traits = HIDES | OP_SAME_SHAPES, .stage = STAGE_MATH,
         .passes = "convert-math-to-llvm,convert-math-to-libm"},
        {"acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fpowi log "
         "log10 log1p log2 powf rsqrt sin sincos sinh tan tanh",
         .traits = OP_APPROXIMATES | OP_ANY_ZERO},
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
