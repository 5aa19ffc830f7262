/* memref, and ub, whose poison is made of uninitialized memory. */
#include "debugger/execute/guards.h"
#include "debugger/execute/sizes.h"
#include "ir/analysis/uses.h"
#include "ir/builder/rewrite.h"

/* The runtime gets its address, since a lowering would drop a buffer that nothing uses. */
static void note_buffer(Guard *guard, const char *function, uint32_t buffer) {
    uint32_t address =
        EMIT(guard->emitter, "memref.extract_aligned_pointer_as_index", "index", "", buffer);
    emit_runtime_call(guard->emitter, function, "", (const uint32_t[]){address, 0});
}

static bool has_known_layout(const Ir *ir, const IrOp *op) {
    return !op_result_type(ir, op, 0).is_foreign;
}

/* Else an original that leaks it would seem to free all. */
static void keep_buffer(Guard *guard) {
    emit_after(guard->emitter, guard->op);
    note_buffer(guard, "irstep_keep", guard->op->results[0].node.id);
}

/* On the heap, the runtime fills it with garbage and puts fences around it. */
static void move_to_heap(Guard *guard) {
    IrBuilder *builder = guard->emitter->builder;
    IrForm shape = *guard->op->form;
    shape.name = "memref.alloc";
    ir_builder_update_op(builder, guard->op->node.id, ir_builder_form(builder, &shape, NULL),
                         guard->op->refs);
    emit_after(guard->emitter, guard->op);
    note_buffer(guard, "irstep_on_stack", guard->op->results[0].node.id);
}

/* MLIR's lowering hands `free` a pointer of the buffer's own memory space. */
static void leave_space(Guard *guard) {
    Emitter *emitter = guard->emitter;
    const char *type = emit_type_text(emitter, guard->op->refs[0]);
    if (!emit_type(emitter, guard->op->refs[0]).space)
        return;
    type = emit_text(emitter, "%.*s>", (int)(strrchr(type, ',') - type), type);
    ir_rewrite_set_use(emitter->builder, guard->op->node.id, 0,
                       EMIT(emitter, "memref.memory_space_cast", type, "", guard->op->refs[0]));
}

static void guard_view(Guard *guard) {
    const uint32_t *operands = guard->op->refs;
    ValueType result = op_result_type(guard->ir, guard->op, 0);
    uint32_t room = guard_size(guard, operands[0], 0);
    guard_require_that(guard, GUARD_ULE, operands[1], room, GUARD_OUT_OF_BOUNDS);
    uint32_t bytes = guard_index(guard, value_element_bytes(&result));
    for (unsigned i = 0, next = 2; i < result.rank; i++) {
        uint32_t size = result.sizes[i] == VALUE_DYNAMIC ? operands[next++]
                                                         : guard_index(guard, result.sizes[i]);
        guard_require_that(guard, GUARD_ULT, size, guard_index(guard, G_MAXINT32),
                           GUARD_OUT_OF_BOUNDS);
        bytes = guard_binary(guard, "muli", bytes, size);
    }
    guard_require_that(guard, GUARD_ULE, bytes, guard_binary(guard, "subi", room, operands[1]),
                       GUARD_OUT_OF_BOUNDS);
}

/* The rows of a group must follow one another with no gap. */
static void guard_collapse(Guard *guard) {
    Emitter *emitter = guard->emitter;
    ValueType source = op_operand_type(guard->ir, guard->op, 0);
    if (!source.is_strided || source.is_foreign || !source.bits)
        return;
    const char *results = emit_text(emitter, "memref<%s, %u>, index", source.element, source.space);
    for (unsigned i = 0; i < 2 * source.rank; i++)
        results = emit_text(emitter, "%s, index", results);
    uint32_t sizes =
        EMIT(emitter, "memref.extract_strided_metadata", results, "", guard->op->refs[0]) + 2;
    uint32_t strides = sizes + source.rank;
    g_autofree char *text = op_attribute(guard->ir, guard->op, "reassociation");
    g_autoptr(GPtrArray) groups = op_split_list(text);
    for (guint i = 0, first = 0; i < groups->len; i++) {
        g_autoptr(GPtrArray) members = op_split_list(groups->pdata[i]);
        uint32_t span = 0;
        for (guint k = MIN(first + members->len, source.rank); k-- > first;) {
            if (source.sizes[k] == 1)
                continue;
            if (span)
                guard_require_that(guard, GUARD_EQ, strides + k, span,
                                   "collapsed rows with gaps between them");
            span = guard_binary(guard, "muli", strides + k, sizes + k);
        }
        first += members->len;
    }
}

static void guard_subview(Guard *guard) {
    g_autoptr(GArray) sizes =
        guard_sizes(guard, "static_sizes", op_segment_start(guard->ir, guard->op, 2));
    for (guint i = 0; i < sizes->len; i++)
        guard_require_that(guard, GUARD_SGE, guard_value(sizes, i), guard_index(guard, 0),
                           "a negative size");
}

/* MLIR 20's runtime verification lacks this one. */
static void guard_copy(Guard *guard) {
    const uint32_t *buffers = guard->op->refs;
    ValueType source = op_operand_type(guard->ir, guard->op, 0);
    ValueType target = op_operand_type(guard->ir, guard->op, 1);
    for (unsigned i = 0; i < MIN(source.rank, target.rank); i++)
        if (source.sizes[i] == VALUE_DYNAMIC || target.sizes[i] == VALUE_DYNAMIC)
            guard_require_that(guard, GUARD_EQ, guard_size(guard, buffers[0], i),
                               guard_size(guard, buffers[1], i),
                               "a copy between buffers of different sizes");
}

static bool gives_floats(const Ir *ir, const IrOp *op) {
    return op_result_type(ir, op, 0).format != NULL;
}

const Dialect dialect_memref = {
    "memref",
    (const DialectRow[]){
        {"*", .traits = OP_IS_TRUSTED, .stage = STAGE_VERIFY_MEMREFS,
         .passes = DIALECT_VERIFICATION, .brings = "affine."},
        {"*", .stage = STAGE_STRIDES, .passes = "expand-strided-metadata"},
        {"realloc", .stage = STAGE_REALLOC, .passes = "expand-realloc"},
        {"reshape", .guard = guard_reshape, .stage = STAGE_RESHAPE, .passes = "memref-expand"},
        {"alloc", has_known_layout, .guard = keep_buffer},
        {"alloca", has_known_layout, .check = move_to_heap},
        {"dealloc", .check = leave_space},
        {"alloc alloca", .guard = guard_allocation, .tie = sizes_tie_allocation},
        {"atomic_rmw generic_atomic_rmw", .traits = OP_REORDERS | OP_ANY_ZERO | OP_IS_SEALED},
        {"cast copy memory_space_cast", .traits = OP_SAME_SHAPES},
        {"collapse_shape", .guard = guard_collapse},
        {"copy", .guard = guard_copy},
        {"dim", .guard = guard_dim, .tie = sizes_tie_dim},
        {"distinct_objects", .traits = OP_NEEDS_DISTINCT},
        {"expand_shape", .guard = guard_expansion, .tie = sizes_tie_expansion},
        {"load store", .tie = sizes_tie_subscripts},
        {"subview", .guard = guard_subview, .check = guard_excuse_slice},
        {"view", .guard = guard_view},
        {"view", gives_floats, .traits = OP_VIEWS_FLOATS},
        {0}}};

/* Vectorization pads each read with poison, and builds vectors from it, and it seldom gets through.
 * Garbage takes its place there, which shows if it does. */
static void guard_poison_value(Guard *guard) {
    Emitter *emitter = guard->emitter;
    uint32_t value = guard->op->results[0].node.id;
    g_autoptr(GArray) uses = ir_find_uses_of(guard->ir, value);
    for (guint i = 0; i < uses->len; i++) {
        if (!op_is(g_array_index(uses, IrUse, i).user,
                   "vector.transfer_read vector.insert vector.insert_strided_slice "
                   "vector.maskedload vector.gather")) {
            guard_poison(guard);
            return;
        }
    }
    const char *type = emit_type_text(emitter, value);
    uint32_t garbage = EMIT(emitter, "memref.alloc", emit_text(emitter, "memref<%s>", type),
                            "operandSegmentSizes = array<i32: 0, 0>", 0);
    note_buffer(guard, "irstep_on_stack", garbage);
    ir_rewrite_replace_uses(emitter->builder, value,
                            EMIT(emitter, "memref.load", type, "", garbage));
}

const Dialect dialect_ub = {"ub", (const DialectRow[]){{"*", .traits = OP_IS_TRUSTED},
                                                       {"poison", .guard = guard_poison_value},
                                                       {"unreachable", .guard = guard_poison},
                                                       {0}}};
