#include "debugger/execute/guards.h"
#include "ir/builder/rewrite.h"

/* On extent tensors these ops have no way to tell of an error. */
static void require_of_operands(Guard *guard, const char *test, const char *cause) {
    g_autoptr(GArray) shapes = g_array_new(TRUE, TRUE, sizeof(uint32_t));
    g_array_append_vals(shapes, guard->op->refs, guard->op->form->operand_count);
    if (shapes->len > 1)
        guard_require(guard, emit_op(guard->emitter, test, "i1", "", (void *)shapes->data), cause);
}

static void guard_broadcast(Guard *guard) {
    require_of_operands(guard, "shape.is_broadcastable", "shapes that do not broadcast");
}

static void guard_any(Guard *guard) {
    require_of_operands(guard, "shape.shape_eq", "shapes that are not equal");
}

static void guard_extents(Guard *guard) {
    for (uint32_t i = 0; i < guard->op->form->operand_count; i++) {
        uint32_t extent = guard_integer_operand(guard, i);
        if (extent)
            guard_require_that(guard, GUARD_SGE, extent, guard_constant_like(guard, extent, "0"),
                               "a negative extent");
    }
}

/* The lowering makes each constraint an assertion, and leaves its witness. */
static void drop_witness(Guard *guard) {
    IrBuilder *builder = guard->emitter->builder;
    uint32_t op = guard->op->node.id;
    ir_rewrite_set_name(builder, op_body(guard->op)->last->node.id, "scf.yield");
    ir_rewrite_set_operands(builder, op, NULL, 0);
    ir_rewrite_set_name(builder, op, "scf.execute_region");
}

const Dialect dialect_shape = {
    "shape", (const DialectRow[]){{"*", .traits = OP_NEEDS_NATURAL, .stage = STAGE_SHAPE,
                                   .passes = "func.func(shape-to-shape-lowering),"
                                             "convert-shape-constraints,convert-shape-to-std",
                                   .brings = "tensor."},
                                  {"const_shape const_size const_witness", .traits = OP_IS_TRUSTED},
                                  {"any", .guard = guard_any},
                                  {"assuming", .check = drop_witness},
                                  {"broadcast", .guard = guard_broadcast},
                                  {"div max min", .guard = guard_extents},
                                  {"div", .guard = guard_division, .same_as = "arith.floordivsi"},
                                  {"max", .same_as = "arith.maxsi"},
                                  {"min", .same_as = "arith.minsi"},
                                  {0}}};
