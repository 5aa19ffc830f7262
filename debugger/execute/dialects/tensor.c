/* tensor and bufferization. */
#include "debugger/execute/guards.h"
#include "debugger/execute/sizes.h"
#include "ir/builder/rewrite.h"

#define BUFFERIZE                                                                                  \
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "             \
    "function-boundary-type-conversion=identity-layout-map"
/* With no analysis: each op that writes gets a copy. */
#define BUFFERIZE_BY_COPYING BUFFERIZE " copy-before-write}"

static void guard_padding(Guard *guard) {
    g_autoptr(GArray) low = guard_sizes(guard, "static_low", 1);
    g_autoptr(GArray) high =
        guard_sizes(guard, "static_high", op_segment_start(guard->ir, guard->op, 2));
    ValueType result = op_result_type(guard->ir, guard->op, 0);
    for (guint i = 0; i < MIN(result.rank, MIN(low->len, high->len)); i++) {
        uint32_t least = guard_binary(guard, "minsi", guard_value(low, i), guard_value(high, i));
        guard_require_that(guard, GUARD_SGE, least, guard_index(guard, 0), "negative padding");
        if (result.sizes[i] == VALUE_DYNAMIC)
            continue;
        uint32_t padding = guard_binary(guard, "addi", guard_value(low, i), guard_value(high, i));
        uint32_t size =
            guard_binary(guard, "addi", padding, guard_size(guard, guard->op->refs[0], i));
        guard_require_that(guard, GUARD_EQ, size, guard_index(guard, result.sizes[i]),
                           "padding that does not give the result's size");
    }
}

static void guard_concat(Guard *guard) {
    const IrOp *op = guard->op;
    ValueType result = op_result_type(guard->ir, op, 0);
    g_autofree char *along = op_attribute(guard->ir, op, "dim");
    for (unsigned k = 0; along && k < result.rank; k++) {
        uint32_t size = guard_size(guard, op->refs[0], k);
        for (uint32_t i = 1; i < op->form->operand_count; i++) {
            uint32_t other = guard_size(guard, op->refs[i], k);
            if (k == g_ascii_strtoull(along, NULL, 10))
                size = guard_binary(guard, "addi", size, other);
            else
                guard_require_that(guard, GUARD_EQ, size, other, GUARD_WRONG_SHAPES);
        }
        if (result.sizes[k] != VALUE_DYNAMIC)
            guard_require_that(guard, GUARD_EQ, size, guard_index(guard, result.sizes[k]),
                               GUARD_WRONG_SHAPES);
    }
}

static bool has_two_open_sizes(const Ir *ir, const IrOp *op) {
    ValueType result = op_result_type(ir, op, 0);
    g_autofree char *text = op_attribute(ir, op, "reassociation");
    g_autoptr(GPtrArray) groups = op_split_list(text);
    for (guint i = 0, next = 0; i < groups->len; i++) {
        g_autoptr(GPtrArray) members = op_split_list(groups->pdata[i]);
        for (guint k = 0, open = 0; k < members->len && next < result.rank; k++)
            if ((open += result.sizes[next++] == VALUE_DYNAMIC) > 1)
                return true;
    }
    return false;
}

/* MLIR's lowering of an expansion works out one size of a group from the others. */
static void expand_by_reshape(Guard *guard) {
    Emitter *emitter = guard->emitter;
    g_autoptr(GArray) sizes = guard_sizes(guard, "static_output_shape", 1);
    const char *type = emit_text(emitter, "tensor<%uxindex>", sizes->len);
    g_array_append_vals(sizes, &(uint32_t){0}, 1);
    uint32_t shape = emit_op(emitter, "tensor.from_elements", type, "", (const void *)sizes->data);
    emit_replace(emitter, guard->op,
                 EMIT(emitter, "tensor.reshape",
                      emit_type_text(emitter, guard->op->results[0].node.id), "",
                      guard->op->refs[0], shape));
}

static void tie_first_operand(Sizes *sizes, const IrOp *op) {
    uint32_t destination = op_is(op, "tensor.insert tensor.insert_slice");
    sizes_tie_all(sizes, op->refs[destination], op->results[0].node.id);
}

const Dialect dialect_tensor = {
    "tensor",
    (const DialectRow[]){{"*", .stage = STAGE_VERIFY_TENSORS, .passes = DIALECT_VERIFICATION},
                         {"*", .stage = STAGE_BUFFERIZE, .passes = BUFFERIZE "}",
                          .other_passes = BUFFERIZE_BY_COPYING, .brings = "linalg. memref."},
                         {"cast bitcast insert insert_slice", .tie = tie_first_operand},
                         {"concat", .guard = guard_concat},
                         {"dim", .guard = guard_dim, .tie = sizes_tie_dim},
                         {"empty generate", .guard = guard_allocation, .tie = sizes_tie_allocation},
                         {"expand_shape", .guard = guard_expansion, .tie = sizes_tie_expansion},
                         {"expand_shape", has_two_open_sizes, .respell = expand_by_reshape},
                         {"extract insert", .tie = sizes_tie_subscripts},
                         {"extract_slice insert_slice", .check = guard_excuse_slice},
                         {"pad", .traits = OP_NEEDS_NATURAL, .guard = guard_padding},
                         {"reshape", .guard = guard_reshape, .brings = "memref.reshape"},
                         {0}}};

/* In half-bufferized IR a tensor is its buffer, and whoever writes to one has made the copies that
 * it wanted. The analysis would refuse such IR, or repair it with copies of its own. */
static void alias_tensor(Guard *guard) {
    ir_rewrite_set_attribute(guard->emitter->builder, guard->op->node.id,
                             op_is(guard->op, "bufferization.to_tensor") ? "restrict" : "read_only",
                             "");
}

static bool is_half_bufferized(G_GNUC_UNUSED const Ir *ir, const IrOp *op) {
    return op_is(op, "bufferization.to_tensor bufferization.to_buffer bufferization.to_memref");
}

const Dialect dialect_bufferization = {
    "bufferization",
    (const DialectRow[]){{"*", .traits = OP_IS_TRUSTED, .stage = STAGE_BUFFERIZATION_OPS,
                          .passes = "convert-bufferization-to-memref", .brings = "memref."},
                         {"*", is_half_bufferized, .check = alias_tensor, .stage = STAGE_BUFFERIZE,
                          .passes = BUFFERIZE_BY_COPYING},
                         {"*", .traits = OP_NEEDS_DISTINCT | OP_MAY_SHARE},
                         {"alloc_tensor", .guard = guard_allocation, .tie = sizes_tie_allocation},
                         {"clone materialize_in_destination to_buffer to_memref to_tensor",
                          .traits = OP_SAME_SHAPES},
                         {0}}};
