/* The dialects of functions and control flow: builtin, func, cf and scf. */
#include "debugger/execute/guards.h"
#include "debugger/execute/sizes.h"
#include "ir/analysis/uses.h"

enum { LOWER_BOUND, UPPER_BOUND, STEP };

#define BAD_STEP "a loop's step that is not positive"

static bool splits_or_joins(const Ir *ir, const IrOp *op) {
    ValueType from = op_operand_type(ir, op, 0);
    ValueType to = op_result_type(ir, op, 0);
    return op->form->operand_count == 1 && op->form->result_count == 1 &&
           (value_type_is_split(&from, &to) || value_type_is_split(&to, &from));
}

/* The low half comes first, as MLIR's emulation of wide integers has it. */
static void cast_bits(Guard *guard) {
    Emitter *emitter = guard->emitter;
    uint32_t value = guard->op->refs[0];
    ValueType from = op_operand_type(guard->ir, guard->op, 0);
    ValueType to = op_result_type(guard->ir, guard->op, 0);
    const char *result = emit_type_text(emitter, guard->op->results[0].node.id);
    bool splits = from.bits > to.bits;
    ValueType shape = splits ? to : from;
    shape.sizes[shape.rank - 1] = 1;
    const char *whole =
        emit_keep(emitter, value_type_text(&shape, splits ? from.element : to.element));
    if (splits)
        value =
            EMIT(emitter, from.shape ? "vector.shape_cast" : "vector.broadcast", whole, "", value);
    value = EMIT(emitter, "vector.bitcast", splits ? result : whole, "", value);
    if (!splits)
        value = EMIT(emitter, to.shape ? "vector.shape_cast" : "vector.extract", result,
                     to.shape ? "" : "static_position = array<i64: 0>", value);
    emit_replace(emitter, guard->op, value);
}

const Dialect dialect_builtin = {
    "builtin",
    (const DialectRow[]){
        {"*", .traits = OP_IS_TRUSTED | OP_MUST_FOLD, .stage = STAGE_CONTROL_FLOW,
         .passes = "lower-affine,convert-scf-to-cf"},
        {"*", .stage = STAGE_LLVM, .passes = "convert-to-llvm,reconcile-unrealized-casts"},
        {"unrealized_conversion_cast", splits_or_joins, .respell = cast_bits},
        {0}}};

static bool has_distinct_arguments(const Ir *ir, const IrOp *op) {
    return op_attribute_has(ir, op, "arg_attrs", "noalias") ||
           op_attribute_has(ir, op, "arg_attrs", "restrict");
}

const Dialect dialect_func = {
    "func", (const DialectRow[]){{"*", .traits = OP_IS_TRUSTED},
                                 {"func", has_distinct_arguments, .traits = OP_NEEDS_DISTINCT},
                                 {0}}};

/* The program's own assertion is defined behaviour, unlike those of guards and lowerings. */
static void guard_assertion(Guard *guard) {
    if (guard->plan.is_first && guard_may_call(guard))
        emit_runtime_call(guard->emitter, "irstep_assert", "",
                          (const uint32_t[]){guard->op->refs[0], 0});
}

const Dialect dialect_cf = {
    "cf", (const DialectRow[]){{"*", .traits = OP_IS_TRUSTED},
                               {"assert", .guard = guard_assertion},
                               {"br cond_br switch", .traits = OP_LOOPS | OP_MAY_NOT_END},
                               {0}}};

/* No index gets near an overflow, but a narrow counter may. */
static void guard_for(Guard *guard) {
    bool is_unsigned = op_attribute_has(guard->ir, guard->op, "unsignedCmp", "");
    const uint32_t *operands = guard->op->refs;
    guard_require_that(guard, is_unsigned ? GUARD_NE : GUARD_SGT, operands[STEP],
                       guard_constant_like(guard, operands[STEP], "0"), BAD_STEP);
    ValueType type = op_operand_type(guard->ir, guard->op, STEP);
    if (value_is_index(&type))
        return;
    const char *extension = is_unsigned ? "extui" : "extsi";
    uint32_t wide[STEP + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(wide); i++)
        wide[i] = guard_convert(guard, extension, operands[i],
                                emit_text(guard->emitter, "i%u", 2 * type.bits));
    uint32_t bound = guard_binary(guard, "maxsi", wide[LOWER_BOUND], wide[UPPER_BOUND]);
    uint32_t span = guard_binary(guard, "subi", bound, wide[LOWER_BOUND]);
    span =
        guard_binary(guard, "muli", guard_binary(guard, "ceildivui", span, wide[STEP]), wide[STEP]);
    guard_require_fit(guard, extension, guard_binary(guard, "addi", wide[LOWER_BOUND], span),
                      type.bits);
}

/* The runtime chooses the order of the iterations, so a race shows as results that differ. */
static void guard_dimension(Guard *guard, guint dimension, uint32_t first, uint32_t bound,
                            uint32_t step) {
    emit_before(guard->emitter, guard->op);
    guard_require_that(guard, GUARD_SGT, step, guard_index(guard, 0), BAD_STEP);
    if (!guard->plan.is_last)
        return;
    uint32_t trips =
        guard_binary(guard, "ceildivsi", guard_binary(guard, "subi", bound, first), step);
    uint32_t counter = op_body(guard->op)->arguments[dimension]->node.id;
    g_autoptr(GArray) uses = ir_find_uses_of(guard->ir, counter);
    emit_at_start(guard->emitter, op_body(guard->op));
    uint32_t trip = guard_binary(guard, "divui", guard_binary(guard, "subi", counter, first), step);
    trip = emit_runtime_call(guard->emitter, "irstep_iteration", "index",
                             (const uint32_t[]){trip, trips, guard_index(guard, counter), 0});
    counter = guard_binary(guard, "addi", first, guard_binary(guard, "muli", trip, step));
    guard_redirect(guard, uses, counter);
}

static void guard_parallel(Guard *guard) {
    uint32_t count = op_body(guard->op)->argument_count;
    for (uint32_t i = 0; i < count; i++)
        guard_dimension(guard, i, guard->op->refs[i], guard->op->refs[count + i],
                        guard->op->refs[(STEP * count) + i]);
}

static void guard_forall(Guard *guard) {
    g_autoptr(GArray) firsts = guard_sizes(guard, "staticLowerBound", 0);
    g_autoptr(GArray) bounds =
        guard_sizes(guard, "staticUpperBound", op_segment_start(guard->ir, guard->op, UPPER_BOUND));
    g_autoptr(GArray) steps =
        guard_sizes(guard, "staticStep", op_segment_start(guard->ir, guard->op, STEP));
    for (guint i = 0; i < MIN(firsts->len, MIN(bounds->len, steps->len)); i++)
        guard_dimension(guard, i, guard_value(firsts, i), guard_value(bounds, i),
                        guard_value(steps, i));
}

static void excuse_slices(Guard *guard) {
    Guard inner = *guard;
    for (inner.op = op_body(guard->op)->first; inner.op; inner.op = inner.op->next)
        guard_excuse_slice(&inner);
}

static void tie_for(Sizes *sizes, const IrOp *op) {
    const IrBlock *body = op_body(op);
    sizes_tie(sizes, op->refs[UPPER_BOUND], SIZES_NUMBER, body->arguments[0]->node.id,
              SIZES_NUMBER);
    for (uint32_t i = 1; i < body->argument_count && STEP + i < op->form->operand_count; i++)
        sizes_tie_all(sizes, op->refs[STEP + i], body->arguments[i]->node.id);
}

static void tie_parallel(Sizes *sizes, const IrOp *op) {
    const IrBlock *body = op_body(op);
    for (uint32_t i = 0; i < body->argument_count; i++)
        sizes_tie(sizes, op->refs[body->argument_count + i], SIZES_NUMBER,
                  body->arguments[i]->node.id, SIZES_NUMBER);
}

const Dialect dialect_scf = {
    "scf",
    (const DialectRow[]){
        {"condition execute_region for forall forall.in_parallel if parallel reduce reduce.return "
         "while yield",
         .traits = OP_IS_TRUSTED},
        {"for forall parallel while", .traits = OP_LOOPS, .tie = sizes_tie_destinations},
        {"while", .traits = OP_MAY_NOT_END},
        {"for", .guard = guard_for, .tie = tie_for},
        {"parallel", .traits = OP_IS_PARALLEL, .check = guard_parallel, .tie = tie_parallel},
        {"forall", .traits = OP_IS_PARALLEL, .check = guard_forall},
        {"forall.in_parallel", .traits = OP_IS_SEALED, .check = excuse_slices},
        {"reduce", .traits = OP_REORDERS | OP_ANY_ZERO},
        {0}}};
