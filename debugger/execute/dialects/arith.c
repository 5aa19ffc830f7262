/* arith and index. */
#include "debugger/execute/floats.h"

/* That of the op of arith. */
static const char *short_name(const Guard *guard) {
    static const char *const others[][2] = {{"llvm.add", "addi"},   {"llvm.sub", "subi"},
                                            {"llvm.mul", "muli"},   {"llvm.shl", "shli"},
                                            {"llvm.udiv", "divui"}, {"llvm.sdiv", "divsi"},
                                            {"llvm.lshr", "shrui"}, {"llvm.ashr", "shrsi"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (op_is(guard->op, others[i][0]))
            return others[i][1];
    return strchr(guard->op->form->name, '.') + 1;
}

void guard_exact(Guard *guard) {
    uint32_t left = guard_integer_operand(guard, 0);
    uint32_t right = guard_integer_operand(guard, 1);
    if (!left || !op_attribute_has(guard->ir, guard->op, "isExact", ""))
        return;
    uint32_t result = guard_binary(guard, short_name(guard), left, right);
    uint32_t back = guard_binary(guard, *short_name(guard) == 'd' ? "muli" : "shli", result, right);
    guard_require_that(guard, GUARD_EQ, back, left, "an `exact` op that is not");
}

static void require_no_overflow(Guard *guard, const char *extension) {
    uint32_t left = guard_integer_operand(guard, 0);
    uint32_t right = guard_integer_operand(guard, 1);
    unsigned bits = op_result_type(guard->ir, guard->op, 0).bits;
    if (right) {
        const char *wide = emit_text(guard->emitter, "i%u", 2 * bits);
        left = guard_convert(guard, extension, left, wide);
        left = guard_binary(guard, short_name(guard), left,
                            guard_convert(guard, extension, right, wide));
    }
    if (left)
        guard_require_fit(guard, extension, left, bits);
}

/* The llvm dialect may have the flags as the bits of a number. */
void guard_overflow(Guard *guard) {
    g_autofree char *flags = op_attribute(guard->ir, guard->op, "overflowFlags");
    guint64 bits = flags ? g_ascii_strtoull(flags, NULL, 10) : 0;
    if (flags && (strstr(flags, "nsw") || (bits & 1)))
        require_no_overflow(guard, "extsi");
    if (flags && (strstr(flags, "nuw") || (bits & 2)))
        require_no_overflow(guard, "extui");
}

void guard_not_negative(Guard *guard) {
    uint32_t value =
        op_attribute_has(guard->ir, guard->op, "nonNeg", "") ? guard_integer_operand(guard, 0) : 0;
    if (value)
        guard_require_that(guard, GUARD_SGE, value, guard_constant_like(guard, value, "0"),
                           "an `nneg` operand that is negative");
}

static bool computes_small_floats(const Ir *ir, const IrOp *op) {
    return !op_is(op, "arith.constant arith.bitcast arith.select") &&
           dialect_is_on_small_floats(ir, op);
}

static bool has_directed_rounding(const Ir *ir, const IrOp *op) {
    g_autofree char *mode = op_attribute(ir, op, "roundingmode");
    return mode && *mode != '0';
}

enum { HIDES = OP_HIDES_OPERANDS | OP_HIDES_CONSTANTS };

const Dialect dialect_arith = {
    "arith",
    (const DialectRow[]){
        {"*", .traits = HIDES | OP_SAME_SHAPES},
        {"constant", .traits = OP_IS_TRUSTED},
        {"addf subf", .traits = OP_CANCELS},
        {"maxnumf minnumf", .traits = OP_ANY_ZERO},
        {"divui ceildivui remui", .guard = guard_division},
        {"divsi ceildivsi floordivsi remsi", .guard = guard_signed_division},
        {"shli shrsi shrui", .traits = OP_POISONS, .guard = guard_shift},
        {"divsi divui shrsi shrui", .traits = OP_POISONS, .guard = guard_exact},
        {"addi subi muli shli trunci", .traits = OP_POISONS, .guard = guard_overflow},
        {"extui uitofp index_castui", .traits = OP_POISONS, .guard = guard_not_negative},
        {"fptosi", .traits = OP_POISONS, .guard = guard_float_to_signed},
        {"fptoui", .traits = OP_POISONS, .guard = guard_float_to_unsigned},
        {"truncf", has_directed_rounding, .obstacle = "a rounding mode, which LLVM does not heed"},
        {"bitcast", .guard = guard_nan_bits},
        FLOATS_FINITE_ROW("*"),
        DIALECT_ELEMENTWISE_ROW,
        {"*", computes_small_floats, .stage = STAGE_SMALL_FLOATS,
         .passes = "convert-arith-to-apfloat", .library = "libmlir_apfloat_wrappers.so"},
        {0}}};

const Dialect dialect_index = {
    "index", (const DialectRow[]){{"*", .traits = HIDES},
                                  {"constant", .traits = OP_IS_TRUSTED},
                                  {"divu ceildivu remu", .guard = guard_division},
                                  {"divs ceildivs floordivs rems", .guard = guard_signed_division},
                                  {"shl shrs shru", .guard = guard_shift},
                                  {0}}};
