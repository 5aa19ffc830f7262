#include "debugger/execute/dialects/vector_lanes.h"
#include "ir/builder/rewrite.h"

#include <inttypes.h>

enum { MAX_PRODUCTS = 1 << 16 };

static void guard_position(Guard *guard) {
    const IrOp *op = guard->op;
    uint32_t whole = op_is(op, "vector.insert");
    ValueType type = op_operand_type(guard->ir, op, whole);
    g_autoptr(GArray) positions = op_numbers(guard->ir, op, "static_position");
    for (guint i = 0, next = whole + 1; i < MIN(positions->len, type.rank); i++) {
        if (op_number(positions, i) == -1)
            guard_poison(guard);
        else if (op_number(positions, i) == OP_DYNAMIC && next < op->form->operand_count)
            guard_require_that(guard, GUARD_ULT, op->refs[next++],
                               guard_index(guard, type.sizes[i]), "a position outside a vector");
    }
}

static void guard_shuffle(Guard *guard) {
    if (op_attribute_has(guard->ir, guard->op, "mask", "-1"))
        guard_poison(guard);
}

/* MLIR takes it that arithmetic on a size does not overflow. */
static void guard_mask_sizes(Guard *guard) {
    const int64_t limit = G_MAXINT64 / 4;
    for (uint32_t i = 0; i < guard->op->form->operand_count; i++)
        guard_require_that(
            guard, GUARD_ULT,
            guard_binary(guard, "addi", guard->op->refs[i], guard_index(guard, limit)),
            guard_index(guard, 2 * limit), "a mask's size near an overflow");
}

/* A vector's way from or to a buffer. */
typedef struct {
    uint32_t base; /* the buffer's position among the operands; its indices follow it */
    ValueType buffer, lanes;
} Access;

static Access access_of(const Ir *ir, const IrOp *op) {
    uint32_t base = op_operand_type(ir, op, 0).shape == VALUE_VECTOR;
    Access access = {base, op_operand_type(ir, op, base),
                     base ? op_operand_type(ir, op, 0) : op_result_type(ir, op, 0)};
    if (!access.buffer.bits || op->form->operand_count <= base + access.buffer.rank)
        access.buffer.rank = 0;
    return access;
}

static void require_inside(Guard *guard, const Access *access, unsigned dimension, int64_t count) {
    uint32_t size = guard_size(guard, guard->op->refs[access->base], dimension);
    uint32_t first = guard->op->refs[access->base + 1 + dimension];
    guard_require_that(guard, GUARD_ULT, first, size, GUARD_OUT_OF_BOUNDS);
    if (count > 1)
        guard_require_that(guard, GUARD_ULE,
                           guard_binary(guard, "addi", first, guard_index(guard, count)), size,
                           GUARD_OUT_OF_BOUNDS);
}

/* The dimension of a transfer's vector that runs along that one of its buffer, or the count. */
static guint lane_along(const GPtrArray *results, unsigned dimension) {
    guint lane = 0;
    while (lane < results->len && op_map_dimension(results->pdata[lane]) != (int)dimension)
        lane++;
    return lane;
}

/* Its own, or that of a vector.mask around it; or 0. */
static uint32_t mask_of(const Ir *ir, const IrOp *transfer) {
    uint32_t position = op_segment_start(ir, transfer, LANES_MASK_SEGMENT);
    if (position < transfer->form->operand_count)
        return transfer->refs[position];
    return op_is(ir_op_parent(transfer), "vector.mask") ? ir_op_parent(transfer)->refs[0] : 0;
}

/* Where a masked transfer says that it is in bounds, each lane that the mask lets through must be.
 * The mask has the vector's dimensions in the buffer's order. */
static void guard_masked_transfer(Guard *guard, uint32_t mask) {
    Access access = access_of(guard->ir, guard->op);
    g_autofree char *map = op_attribute(guard->ir, guard->op, "permutation_map");
    g_autofree char *flags = op_attribute(guard->ir, guard->op, "in_bounds");
    g_autoptr(GPtrArray) lanes = op_map_results(map);
    g_autoptr(GPtrArray) in_bounds = op_split_list(flags);
    uint32_t room[RUNTIME_MAX_RANK + 1] = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < access.buffer.rank; i++) {
        guint lane = lane_along(lanes, i);
        if (lane >= MIN(in_bounds->len, access.lanes.rank))
            continue;
        room[count++] =
            g_str_equal(in_bounds->pdata[lane], "true")
                ? guard_binary(guard, "subi", guard_size(guard, guard->op->refs[access.base], i),
                               guard->op->refs[access.base + 1 + i])
                : guard_index(guard, access.lanes.sizes[lane]);
    }
    if (count && count == emit_type(guard->emitter, mask).rank && strstr(flags, "true"))
        guard_require_that(guard, GUARD_UGE,
                           emit_op(guard->emitter, "vector.create_mask",
                                   emit_type_text(guard->emitter, mask), "", room),
                           mask, GUARD_OUT_OF_BOUNDS);
}

/* Padding and a mask let a transfer reach outside. With a mask, a compile may soundly leave it to
 * start there. */
static void check_transfer(Guard *guard) {
    Access access = access_of(guard->ir, guard->op);
    uint32_t mask = mask_of(guard->ir, guard->op);
    g_autofree char *map = op_attribute(guard->ir, guard->op, "permutation_map");
    g_autofree char *flags = op_attribute(guard->ir, guard->op, "in_bounds");
    g_autoptr(GPtrArray) lanes = op_map_results(map);
    g_autoptr(GPtrArray) in_bounds = op_split_list(flags);
    for (unsigned i = 0; (guard->plan.is_original || !mask) && i < access.buffer.rank; i++) {
        guint lane = lane_along(lanes, i);
        if (lane >= MIN(lanes->len, access.lanes.rank))
            require_inside(guard, &access, i, 1);
        else if (lane < in_bounds->len && g_str_equal(in_bounds->pdata[lane], "true"))
            require_inside(guard, &access, i, mask ? 1 : access.lanes.sizes[lane]);
    }
    if (mask && guard->plan.is_original)
        guard_masked_transfer(guard, mask);
}

static void guard_masked_op(Guard *guard) {
    Guard inner = *guard;
    inner.op = op_body(guard->op)->first;
    if (op_is(inner.op, "vector.transfer_read vector.transfer_write"))
        check_transfer(&inner);
}

static bool has_rows(const Ir *ir, const IrOp *op) {
    Access access = access_of(ir, op);
    return access.lanes.rank > 1 && access.lanes.rank <= access.buffer.rank;
}

/* MLIR lowers a plain load or store only in one dimension. */
static void transfer_rows(Guard *guard) {
    Emitter *emitter = guard->emitter;
    const IrOp *op = guard->op;
    Access access = access_of(guard->ir, op);
    const char *lists[] = {"", "", ""};
    for (unsigned i = 0; i < access.buffer.rank; i++) {
        lists[0] = emit_listed(emitter, lists[0], emit_text(emitter, "d%u", i));
        if (i + access.lanes.rank < access.buffer.rank)
            continue;
        lists[1] = emit_listed(emitter, lists[1], emit_text(emitter, "d%u", i));
        lists[2] = emit_listed(emitter, lists[2], "false");
    }
    g_autoptr(GArray) operands = g_array_new(TRUE, TRUE, sizeof(uint32_t));
    g_array_append_vals(operands, op->refs, op->form->operand_count);
    if (!access.base)
        g_array_append_vals(
            operands, &(uint32_t){EMIT(emitter, "ub.poison", access.buffer.element, "", 0)}, 1);
    const char *attributes = emit_text(emitter,
                                       "permutation_map = affine_map<(%s) -> (%s)>, in_bounds = "
                                       "[%s], operandSegmentSizes = array<i32: 1, %s%u%s, 0>",
                                       lists[0], lists[1], lists[2], access.base ? "1, " : "",
                                       access.buffer.rank, access.base ? "" : ", 1");
    emit_replace(emitter, op,
                 emit_op(emitter, access.base ? "vector.transfer_write" : "vector.transfer_read",
                         access.base ? "" : emit_type_text(emitter, op->results[0].node.id),
                         attributes, (const void *)operands->data));
}

/* What a plain load outside a buffer does is up to the target, so a compile may add one. */
static void guard_plain_access(Guard *guard) {
    Access access = access_of(guard->ir, guard->op);
    unsigned rank = access.buffer.rank;
    for (unsigned i = 0; i < rank; i++)
        require_inside(
            guard, &access, i,
            i + access.lanes.rank < rank ? 1 : access.lanes.sizes[i + access.lanes.rank - rank]);
}

/* Each lane that the mask lets through must lie in the last dimension. A gather and a scatter have
 * their own offsets before the mask. */
static void guard_masked_access(Guard *guard) {
    Emitter *emitter = guard->emitter;
    Access access = access_of(guard->ir, guard->op);
    unsigned rank = access.buffer.rank;
    bool has_offsets = op_is(guard->op, "vector.gather vector.scatter");
    if (!rank || guard->op->form->operand_count <= rank + 1 + has_offsets)
        return;
    for (unsigned i = 0; i + 1 < rank; i++)
        require_inside(guard, &access, i, 1);
    const uint32_t *operands = guard->op->refs + rank;
    uint32_t mask = operands[1 + has_offsets];
    if (!has_offsets && emit_type(emitter, mask).rank != 1)
        return;
    const char *type = emit_type_like(emitter, mask, "index");
    uint32_t offsets = has_offsets ? guard_convert(guard, "index_cast", operands[1], "index")
                                   : EMIT(emitter, "vector.step", type, "", 0);
    uint32_t places = guard_binary(guard, "addi", offsets,
                                   EMIT(emitter, "vector.broadcast", type, "", operands[0]));
    uint32_t sizes = EMIT(emitter, "vector.broadcast", type, "",
                          guard_size(guard, guard->op->refs[0], rank - 1));
    guard_require_that(guard, GUARD_UGE, guard_compare(guard, GUARD_ULT, places, sizes), mask,
                       GUARD_OUT_OF_BOUNDS);
}

/* LLVM stores a vector of i1 packed, and a scalar as a byte. */
static bool adds_or_multiplies(const Ir *ir, const IrOp *op) {
    return op_attribute_has(ir, op, "kind", "add") || op_attribute_has(ir, op, "kind", "mul");
}

static bool is_packed(const Ir *ir, const IrOp *op) {
    Access access = access_of(ir, op);
    return value_is_packed_in_vectors(&access.buffer);
}

/* MLIR lowers a position that is no constant only in the last dimension. */
static bool has_outer_position(const Ir *ir, const IrOp *op) {
    g_autoptr(GArray) positions = op_numbers(ir, op, "static_position");
    unsigned rank = op_operand_type(ir, op, op_is(op, "vector.insert")).rank;
    for (guint i = 0; i < positions->len && i + 1 < rank; i++)
        if (op_number(positions, i) == OP_DYNAMIC)
            return lanes_suit(ir, op);
    return false;
}

/* MLIR writes out each of its products. Each loop runs along two of its three vectors, or all. */
static bool is_too_large(const Ir *ir, const IrOp *op) {
    double square = 1;
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        ValueType type = op_operand_type(ir, op, i);
        square *= (double)value_type_count(&type);
    }
    return square > (double)MAX_PRODUCTS * MAX_PRODUCTS;
}

static bool prints_vector(const Ir *ir, const IrOp *op) {
    return op_operand_type(ir, op, 0).shape == VALUE_VECTOR;
}

/* Such an op takes all of a scalable dimension, or none. */
static void scale_sizes(Guard *guard) {
    const char *name = op_is(guard->op, "vector.constant_mask") ? "mask_dim_sizes" : "sizes";
    g_autoptr(GArray) sizes = op_numbers(guard->ir, guard->op, name);
    ValueType type = op_result_type(guard->ir, guard->op, 0);
    if (!type.scalable)
        return;
    const char *list = "";
    for (guint i = 0; i < sizes->len; i++) {
        int64_t size = op_number(sizes, i) * (type.scalable >> i & 1 ? VALUE_VSCALE : 1);
        list = emit_listed(guard->emitter, list, emit_text(guard->emitter, "%" PRId64, size));
    }
    ir_rewrite_set_attribute(
        guard->emitter->builder, guard->op->node.id, name,
        emit_text(guard->emitter, *name == 'm' ? "array<i64: %s>" : "[%s]", list));
}

static void scale_part(Guard *guard) {
    Emitter *emitter = guard->emitter;
    const IrOp *op = guard->op;
    bool inserts = op_is(op, "vector.scalable.insert");
    ValueType part = inserts ? op_operand_type(guard->ir, op, 0) : op_result_type(guard->ir, op, 0);
    g_autofree char *position = op_attribute(guard->ir, op, "pos");
    const char *attributes = emit_text(emitter, "offsets = [%" PRId64 "], strides = [1]",
                                       (int64_t)g_ascii_strtoll(position, NULL, 10) *
                                           (part.scalable ? VALUE_VSCALE : 1));
    if (!inserts)
        attributes = emit_text(emitter, "%s, sizes = [%" PRId64 "]", attributes, part.sizes[0]);
    emit_replace(emitter, op,
                 EMIT(emitter,
                      inserts ? "vector.insert_strided_slice" : "vector.extract_strided_slice",
                      emit_type_text(emitter, op->results[0].node.id), attributes, op->refs[0],
                      inserts ? op->refs[1] : 0));
}

#define TRANSFERS "transfer_read transfer_write"
#define MASKED_ACCESSES "maskedload maskedstore expandload compressstore gather scatter"
#define LANE_BY_LANE "convert-vector-to-scf{full-unroll target-rank=0}"

static const char LOWER_SCAN[] =
    "transform.apply_patterns to %root { transform.apply_patterns.vector.lower_scan } : "
    "!transform.any_op\n";

const Dialect dialect_vector = {
    "vector",
    (const DialectRow[]){
        {"*", .traits = OP_HIDES_OPERANDS, .stage = STAGE_VECTOR,
         .passes = "convert-vector-to-llvm{force-32bit-vector-indices=false}"},
        {"vscale", .scale = guard_fix_vscale},
        {"constant_mask extract_strided_slice", .scale = scale_sizes},
        {"scalable.extract scalable.insert", .scale = scale_part},
        {"broadcast constant_mask contract create_mask multi_reduction outerproduct reduction "
         "transpose",
         lanes_suit, .restate_op = lanes_restate_as_generic},
        {"load maskedload maskedstore print store", .traits = OP_IS_TRUSTED},
        {"contract fma multi_reduction outerproduct reduction scan", .traits = OP_ANY_ZERO},
        {"contract fma outerproduct", .traits = OP_REORDERS},
        {"multi_reduction reduction scan", adds_or_multiplies, .traits = OP_REORDERS},
        {"broadcast", .traits = OP_MUST_FOLD},
        {"contract", is_too_large, .obstacle = "a vector.contract that is too large to compile"},
        {"bitcast", .guard = guard_nan_bits},
        {"create_mask", .guard = guard_mask_sizes},
        {"extract insert", .guard = guard_position},
        {"extract insert", has_outer_position, .respell = lanes_respell_position},
        {"shuffle", .guard = guard_shuffle},
        {"load store", .traits = OP_NEEDS_NATURAL, .guard = guard_plain_access},
        {"load store", has_rows, .respell = transfer_rows},
        {MASKED_ACCESSES, .traits = OP_NEEDS_NATURAL, .guard = guard_masked_access},
        {"load store " MASKED_ACCESSES, is_packed,
         .obstacle = "a vector whose elements lie closer together than its buffer's"},
        {TRANSFERS, .traits = OP_NEEDS_NATURAL, .check = check_transfer, .stage = STAGE_TRANSFERS,
         .passes = "convert-vector-to-scf", .other_passes = LANE_BY_LANE, .brings = "memref."},
        {TRANSFERS, is_packed, .stage = STAGE_TRANSFERS, .passes = LANE_BY_LANE},
        {TRANSFERS, lanes_suit, .restate_op = lanes_restate_transfer},
        {"print", prints_vector, .brings = "vector.transfer_read"},
        {"mask", .traits = OP_IS_SEALED, .guard = guard_masked_op, .stage = STAGE_MASKS,
         .passes = "func.func(lower-vector-mask)"},
        {"multi_reduction", .stage = STAGE_MULTI_REDUCTION,
         .passes = "func.func(lower-vector-multi-reduction)"},
        {"scan", .script = LOWER_SCAN},
        {0}}};
