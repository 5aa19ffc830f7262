#include "debugger/execute/guards.h"

enum { MASK_SEGMENT = 3 };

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

/* MLIR takes it that arithmetic on a size does not overflow, and by default even in 32 bits. */
static void guard_mask_sizes(Guard *guard) {
    const int64_t limit = G_MAXINT32 / 2;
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

static bool has_mask(const Ir *ir, const IrOp *transfer) {
    return op_segment_start(ir, transfer, MASK_SEGMENT) < transfer->form->operand_count;
}

/* Padding and a mask let a transfer reach outside. With a mask, a compile may soundly leave it to
 * start there. */
static void check_transfer(Guard *guard) {
    Access access = access_of(guard->ir, guard->op);
    bool is_masked = has_mask(guard->ir, guard->op);
    g_autofree char *map = op_attribute(guard->ir, guard->op, "permutation_map");
    g_autofree char *flags = op_attribute(guard->ir, guard->op, "in_bounds");
    g_autoptr(GPtrArray) lanes = op_map_results(map);
    g_autoptr(GPtrArray) in_bounds = op_split_list(flags);
    for (unsigned i = 0; (guard->plan.is_original || !is_masked) && i < access.buffer.rank; i++) {
        guint lane = 0;
        while (lane < lanes->len && op_map_dimension(lanes->pdata[lane]) != (int)i)
            lane++;
        if (lane >= MIN(lanes->len, access.lanes.rank))
            require_inside(guard, &access, i, 1);
        else if (lane < in_bounds->len && g_str_equal(in_bounds->pdata[lane], "true"))
            require_inside(guard, &access, i, is_masked ? 1 : access.lanes.sizes[lane]);
    }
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
static bool is_packed(const Ir *ir, const IrOp *op) {
    Access access = access_of(ir, op);
    return value_is_packed_in_vectors(&access.buffer);
}

/* Both of MLIR's lowerings misplace the mask of a transfer that reorders dimensions and skips an
 * inner one, so neither can expose the other. */
static bool misplaces_mask(const Ir *ir, const IrOp *op) {
    g_autofree char *map = op_attribute(ir, op, "permutation_map");
    g_autoptr(GPtrArray) lanes = op_map_results(map);
    int rank = (int)access_of(ir, op).buffer.rank;
    int least = rank;
    int last = -1;
    int count = 0;
    bool reorders = false;
    for (guint i = 0; i < lanes->len; i++) {
        int dimension = op_map_dimension(lanes->pdata[i]);
        if (dimension < 0)
            continue;
        reorders |= dimension < last;
        least = MIN(least, dimension);
        last = dimension;
        count++;
    }
    return has_mask(ir, op) && reorders && least < rank - count;
}

static bool prints_vector(const Ir *ir, const IrOp *op) {
    return op_operand_type(ir, op, 0).shape == VALUE_VECTOR;
}

static bool is_scalable(const Ir *ir, const IrOp *op) {
    return op_is(op, "vector.vscale") || op_result_type(ir, op, 0).is_scalable;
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
        {"*", is_scalable, .obstacle = "scalable vectors"},
        {"load maskedload maskedstore print store", .traits = OP_IS_TRUSTED},
        {"contract fma multi_reduction outerproduct reduction scan",
         .traits = OP_REORDERS | OP_ANY_ZERO},
        {"broadcast", .traits = OP_MUST_FOLD},
        {"bitcast", .guard = guard_nan_bits},
        {"create_mask", .guard = guard_mask_sizes},
        {"extract insert", .guard = guard_position},
        {"shuffle", .guard = guard_shuffle},
        {"load store", .traits = OP_NEEDS_NATURAL, .guard = guard_plain_access},
        {MASKED_ACCESSES, .traits = OP_NEEDS_NATURAL, .guard = guard_masked_access},
        {"load store " MASKED_ACCESSES, is_packed,
         .obstacle = "a vector whose elements lie closer together than its buffer's"},
        {TRANSFERS, .traits = OP_NEEDS_NATURAL, .check = check_transfer, .stage = STAGE_TRANSFERS,
         .passes = "convert-vector-to-scf", .other_passes = LANE_BY_LANE, .brings = "memref."},
        {TRANSFERS, is_packed, .stage = STAGE_TRANSFERS, .passes = LANE_BY_LANE},
        {TRANSFERS, misplaces_mask, .obstacle = "a masked transfer that MLIR lowers wrongly"},
        {"print", prints_vector, .brings = "vector.transfer_read"},
        {"mask", .traits = OP_IS_SEALED, .stage = STAGE_MASKS,
         .passes = "func.func(lower-vector-mask)"},
        {"multi_reduction", .stage = STAGE_MULTI_REDUCTION,
         .passes = "func.func(lower-vector-multi-reduction)"},
        {"scan", .script = LOWER_SCAN},
        {0}}};
