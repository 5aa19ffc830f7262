#include "debugger/execute/guards.h"

#include "debugger/execute/floats.h"
#include "ir/analysis/uses.h"
#include "ir/builder/rewrite.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_RESHAPED_RANK = 64 };

#define WRONG_PRODUCT "sizes that do not multiply to the source's"

static uint32_t constant(Guard *guard, const char *number, const char *type) {
    const char *value = value_type_read(type).shape
                            ? emit_text(guard->emitter, "value = dense<%s> : %s", number, type)
                            : emit_text(guard->emitter, "value = %s : %s", number, type);
    return EMIT(guard->emitter, "arith.constant", type, value, 0);
}

uint32_t guard_index(Guard *guard, int64_t number) {
    return constant(guard, emit_text(guard->emitter, "%" PRId64, number), "index");
}

uint32_t guard_constant_like(Guard *guard, uint32_t value, const char *number) {
    return constant(guard, number, emit_type_text(guard->emitter, value));
}

uint32_t guard_binary(Guard *guard, const char *name, uint32_t left, uint32_t right) {
    return EMIT(guard->emitter, emit_text(guard->emitter, "arith.%s", name),
                emit_type_text(guard->emitter, left), "", left, right);
}

uint32_t guard_convert(Guard *guard, const char *name, uint32_t value, const char *element) {
    if (g_str_equal(emit_type(guard->emitter, value).element, element))
        return value;
    return EMIT(guard->emitter, emit_text(guard->emitter, "arith.%s", name),
                emit_type_like(guard->emitter, value, element), "", value);
}

static uint32_t compare(Guard *guard, const char *name, int predicate, uint32_t left,
                        uint32_t right) {
    return EMIT(guard->emitter, name, emit_type_like(guard->emitter, left, "i1"),
                emit_text(guard->emitter, "predicate = %d : i64", predicate), left, right);
}

uint32_t guard_compare(Guard *guard, GuardPredicate predicate, uint32_t left, uint32_t right) {
    return compare(guard, "arith.cmpi", (int)predicate, left, right);
}

uint32_t guard_compare_floats(Guard *guard, GuardFloatPredicate predicate, uint32_t left,
                              uint32_t right) {
    return compare(guard, "arith.cmpf", (int)predicate, left, right);
}

bool guard_may_call(const Guard *guard) {
    return !(dialect_traits(guard->ir, ir_op_parent(guard->op)) & OP_FIXES_BODY);
}

uint32_t guard_size(Guard *guard, uint32_t buffer, unsigned dimension) {
    ValueType type = emit_type(guard->emitter, buffer);
    if (dimension < type.rank && type.sizes[dimension] != VALUE_DYNAMIC)
        return guard_index(guard, type.sizes[dimension]);
    return EMIT(guard->emitter, type.shape == VALUE_TENSOR ? "tensor.dim" : "memref.dim", "index",
                "", buffer, guard_index(guard, dimension));
}

/* An op on whole tensors is guarded once it has been spelled out. */
static bool is_in_registers(const ValueType *type) {
    return type->bits && !type->is_complex && !value_is_buffer(type);
}

uint32_t guard_integer_operand(Guard *guard, uint32_t position) {
    ValueType type = op_operand_type(guard->ir, guard->op, position);
    if (!is_in_registers(&type) || type.format)
        return 0;
    uint32_t value = guard->op->refs[position];
    const char *element = emit_text(guard->emitter, "i%u", type.bits);
    return value_is_index(&type)
               ? guard_convert(guard, "index_cast", value, element)
               : emit_cast(guard->emitter, value, emit_type_like(guard->emitter, value, element));
}

GArray *guard_sizes(Guard *guard, const char *name, uint32_t first) {
    g_autoptr(GArray) numbers = op_numbers(guard->ir, guard->op, name);
    GArray *values = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < numbers->len; i++) {
        uint32_t value =
            op_number(numbers, i) == OP_DYNAMIC && first < guard->op->form->operand_count
                ? guard->op->refs[first++]
                : guard_index(guard, op_number(numbers, i));
        g_array_append_val(values, value);
    }
    return values;
}

static uint32_t in_all_lanes(Emitter *emitter, uint32_t condition) {
    ValueType type = emit_type(emitter, condition);
    if (type.shape && type.rank != 1)
        condition = EMIT(emitter, "vector.shape_cast",
                         emit_text(emitter, "vector<%" PRId64 "xi1>", value_type_count(&type)), "",
                         condition);
    return type.shape
               ? EMIT(emitter, "vector.reduction", "i1", "kind = #vector.kind<and>", condition)
               : condition;
}

void guard_require(Guard *guard, uint32_t condition, const char *cause) {
    Emitter *emitter = guard->emitter;
    if (guard->collects) {
        guard->is_defined = guard->is_defined
                                ? guard_binary(guard, "andi", guard->is_defined, condition)
                                : condition;
        return;
    }
    condition = in_all_lanes(emitter, condition);
    EMIT(emitter, "cf.assert", "",
         emit_text(emitter, "msg = \"\\0A" RUNTIME_CAUSE_MARK "%s\"", cause), condition);
}

void guard_require_that(Guard *guard, GuardPredicate predicate, uint32_t left, uint32_t right,
                        const char *cause) {
    guard_require(guard, guard_compare(guard, predicate, left, right), cause);
}

void guard_require_fit(Guard *guard, const char *extension, uint32_t wide, unsigned bits) {
    ValueType type = emit_type(guard->emitter, wide);
    uint32_t cut = guard_convert(guard, "trunci", wide, emit_text(guard->emitter, "i%u", bits));
    guard_require_that(guard, GUARD_EQ, guard_convert(guard, extension, cut, type.element), wide,
                       "an overflow that is ruled out");
}

void guard_poison(Guard *guard) {
    guard_require(guard, constant(guard, "0", "i1"), "poison");
}

void guard_division(Guard *guard) {
    uint32_t divisor = guard_integer_operand(guard, 1);
    if (divisor)
        guard_require_that(guard, GUARD_NE, divisor, guard_constant_like(guard, divisor, "0"),
                           "division by zero");
}

void guard_signed_division(Guard *guard) {
    guard_division(guard);
    uint32_t dividend = guard_integer_operand(guard, 0);
    uint32_t divisor = guard_integer_operand(guard, 1);
    if (!dividend || !divisor)
        return;
    const char *top = emit_text(guard->emitter, "%u", emit_type(guard->emitter, dividend).bits - 1);
    uint32_t one = guard_constant_like(guard, dividend, "1");
    uint32_t least = guard_binary(guard, "shli", one, guard_constant_like(guard, dividend, top));
    uint32_t is_not_least = guard_compare(guard, GUARD_NE, dividend, least);
    uint32_t is_not_minus_one =
        guard_compare(guard, GUARD_NE, divisor, guard_constant_like(guard, divisor, "-1"));
    guard_require(guard, guard_binary(guard, "ori", is_not_least, is_not_minus_one),
                  "a division that overflows");
}

void guard_shift(Guard *guard) {
    uint32_t amount = guard_integer_operand(guard, 1);
    const char *width =
        emit_text(guard->emitter, "%u", op_operand_type(guard->ir, guard->op, 0).bits);
    if (amount)
        guard_require_that(guard, GUARD_ULT, amount, guard_constant_like(guard, amount, width),
                           "a shift too far");
}

static void require_between(Guard *guard, double below, double above) {
    ValueType type = op_operand_type(guard->ir, guard->op, 0);
    if (!is_in_registers(&type) || !isfinite(above))
        return;
    uint32_t value = guard_convert(guard, "extf", guard->op->refs[0], "f64");
    const double bounds[] = {below, above};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        uint32_t bound =
            guard_constant_like(guard, value, emit_text(guard->emitter, "%.0f.0", bounds[i]));
        guard_require(guard,
                      guard_compare_floats(guard, i ? GUARD_LESS : GUARD_GREATER, value, bound),
                      "a float that the integer type cannot hold");
    }
}

void guard_float_to_signed(Guard *guard) {
    double limit = ldexp(1, (int)op_result_type(guard->ir, guard->op, 0).bits - 1);
    require_between(guard, -limit - 1, limit);
}

void guard_float_to_unsigned(Guard *guard) {
    require_between(guard, -1, ldexp(1, (int)op_result_type(guard->ir, guard->op, 0).bits));
}

/* The sign and the payload of a NaN are not defined. */
void guard_nan_bits(Guard *guard) {
    uint32_t last = guard->op->form->operand_count - 1;
    ValueType type = op_operand_type(guard->ir, guard->op, last);
    if (type.format && is_in_registers(&type))
        guard_require(guard,
                      guard_compare_floats(guard, GUARD_ORDERED, guard->op->refs[last],
                                           guard->op->refs[last]),
                      "the bits of a NaN");
}

/* The room for an alignment would make up for a small negative size. */
void guard_allocation(Guard *guard) {
    ValueType type = op_result_type(guard->ir, guard->op, 0);
    for (unsigned i = 0, next = 0; i < type.rank && next < guard->op->form->operand_count; i++)
        if (type.sizes[i] == VALUE_DYNAMIC &&
            op_operand_type(guard->ir, guard->op, next).shape == VALUE_SCALAR)
            guard_require_that(guard, GUARD_SGE, guard->op->refs[next++], guard_index(guard, 0),
                               "a negative size");
}

/* MLIR 20's runtime verification lacks this one. */
void guard_dim(Guard *guard) {
    ValueType type = op_operand_type(guard->ir, guard->op, 0);
    if (!type.is_unranked)
        guard_require_that(guard, GUARD_ULT, guard->op->refs[1], guard_index(guard, type.rank),
                           "a dimension past the rank");
}

void guard_expansion(Guard *guard) {
    ValueType result = op_result_type(guard->ir, guard->op, 0);
    if (value_type_count(&result) != VALUE_DYNAMIC)
        return;
    g_autoptr(GArray) sizes = guard_sizes(guard, "static_output_shape", 1);
    g_autofree char *text = op_attribute(guard->ir, guard->op, "reassociation");
    g_autoptr(GPtrArray) groups = op_split_list(text);
    for (guint i = 0, next = 0; i < groups->len; i++) {
        g_autoptr(GPtrArray) members = op_split_list(groups->pdata[i]);
        uint32_t product = guard_index(guard, 1);
        for (guint k = 0; k < members->len && next < sizes->len; k++) {
            uint32_t size = guard_value(sizes, next++);
            guard_require_that(guard, GUARD_SGE, size, guard_index(guard, 0), "a negative size");
            product = guard_binary(guard, "muli", product, size);
        }
        guard_require_that(guard, GUARD_EQ, product, guard_size(guard, guard->op->refs[0], i),
                           WRONG_PRODUCT);
    }
}

void guard_reshape(Guard *guard) {
    const uint32_t *operands = guard->op->refs;
    ValueType source = op_operand_type(guard->ir, guard->op, 0);
    ValueType list = op_operand_type(guard->ir, guard->op, 1);
    ValueType result = op_result_type(guard->ir, guard->op, 0);
    int64_t rank = value_type_count(&list);
    if (source.is_unranked || rank < 0 || rank > MAX_RESHAPED_RANK)
        return;
    uint32_t before = guard_index(guard, 1);
    uint32_t after = before;
    for (unsigned i = 0; i < source.rank; i++)
        before = guard_binary(guard, "muli", before, guard_size(guard, operands[0], i));
    for (unsigned i = 0; i < rank; i++) {
        uint32_t size =
            EMIT(guard->emitter, list.shape == VALUE_TENSOR ? "tensor.extract" : "memref.load",
                 list.element, "", operands[1], guard_index(guard, i));
        size = guard_convert(guard, "index_cast", size, "index");
        bool is_fixed = i < result.rank && result.sizes[i] != VALUE_DYNAMIC;
        guard_require_that(guard, is_fixed ? GUARD_EQ : GUARD_SGE, size,
                           guard_index(guard, is_fixed ? result.sizes[i] : 0),
                           "a size that the result cannot have");
        after = guard_binary(guard, "muli", after, size);
    }
    guard_require_that(guard, GUARD_EQ, before, after, WRONG_PRODUCT);
}

void guard_fix_vscale(Guard *guard) {
    emit_replace(guard->emitter, guard->op,
                 guard_constant_like(guard, guard->op->results[0].node.id,
                                     emit_text(guard->emitter, "%d", VALUE_VSCALE)));
}

/* The body of a loop or a branch beside `op` that has all its uses, or NULL. */
static const IrBlock *block_of_uses(const Ir *ir, const IrOp *op) {
    g_autoptr(GArray) uses = ir_find_uses_of(ir, op->results[0].node.id);
    const IrBlock *common = NULL;
    for (guint i = 0; i < uses->len; i++) {
        const IrBlock *block = g_array_index(uses, IrUse, i).user->block;
        while (block && block->region->op->block != op->block)
            block = block->region->op->block;
        if (!block || (common && common != block))
            return NULL;
        common = block;
    }
    return common && op_is(common->region->op, "scf.for scf.if") ? common : NULL;
}

void guard_excuse_slice(Guard *guard) {
    const IrOp *op = guard->op;
    Emitter *emitter = guard->emitter;
    if (guard->plan.is_original)
        return;
    bool is_view = op_is(op, "tensor.extract_slice memref.subview");
    for (const IrBlock *block; is_view && (block = block_of_uses(guard->ir, op));) {
        if (!ir_builder_move_op(emitter->builder, op->node.id, block->node.id, 0))
            break;
        emit_before(emitter, op);
    }
    uint32_t segment = is_view ? 1 : 2;
    uint32_t offset = op_segment_start(guard->ir, op, segment);
    uint32_t size = op_segment_start(guard->ir, op, segment + 1);
    g_autoptr(GArray) offsets = op_numbers(guard->ir, op, "static_offsets");
    g_autoptr(GArray) sizes = op_numbers(guard->ir, op, "static_sizes");
    for (guint i = 0; i < MIN(offsets->len, sizes->len); i++) {
        if (op_number(offsets, i) == OP_DYNAMIC && op_number(sizes, i) == OP_DYNAMIC) {
            uint32_t zero = guard_index(guard, 0);
            uint32_t is_empty = guard_compare(guard, GUARD_EQ, op->refs[size], zero);
            ir_rewrite_set_use(
                emitter->builder, op->node.id, offset,
                EMIT(emitter, "arith.select", "index", "", is_empty, zero, op->refs[offset]));
        }
        offset += op_number(offsets, i) == OP_DYNAMIC;
        size += op_number(sizes, i) == OP_DYNAMIC;
    }
}

/* A processor seldom shows poison: an addition wraps whatever its flags say. MLIR takes it that an
 * index does not overflow, so that is left alone. */
static void spoil_poison(Guard guard, const DialectRow *row) {
    Emitter *emitter = guard.emitter;
    ValueType type = op_result_type(guard.ir, guard.op, 0);
    if (!row->guard || value_is_index(&type) || !guard_may_call(&guard))
        return;
    guard.collects = true;
    row->guard(&guard);
    if (!guard.is_defined)
        return;
    emit_runtime_call(emitter, "irstep_note_defined", "",
                      (const uint32_t[]){in_all_lanes(emitter, guard.is_defined), 0});
    uint32_t result = guard.op->results[0].node.id;
    g_autoptr(GArray) uses = ir_find_uses_of(guard.ir, result);
    emit_after(emitter, guard.op);
    uint32_t wrong = type.format ? guard_constant_like(&guard, result, "2.0")
                                 : guard_binary(&guard, "xori", result,
                                                guard_constant_like(&guard, result, "-1"));
    result = EMIT(emitter, "arith.select", emit_type_text(emitter, result), "", guard.is_defined,
                  result, wrong);
    guard_redirect(&guard, uses, result);
}

void guard_redirect(Guard *guard, const GArray *uses, uint32_t value) {
    for (guint i = 0; i < uses->len; i++) {
        IrUse use = g_array_index(uses, IrUse, i);
        ir_rewrite_set_use(guard->emitter->builder, use.user->node.id, use.index, value);
    }
}

void guards_insert(Emitter *emitter, GuardPlan plan) {
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    bool has_unguarded = false;
    for (const IrOp *op = emitter->module; op;) {
        g_ptr_array_add(ops, (void *)op);
        has_unguarded = has_unguarded ||
                        (plan.is_original && (dialect_traits(emitter->ir, op) & OP_IS_UNGUARDED));
        op = op_body(op) && ((dialect_traits(emitter->ir, op) & OP_IS_SEALED) ||
                             (plan.is_sparse && dialect_of(op->form->name) == &dialect_linalg))
                 ? ir_op_walk_over(emitter->module, op)
                 : ir_op_walk(emitter->module, op);
    }
    for (guint i = 1; i < ops->len; i++) {
        Guard guard = {emitter, emitter->ir, ops->pdata[i], .plan = plan,
                       .has_unguarded = has_unguarded};
        const DialectRow *other = NULL;
        for (const DialectRow *row = NULL; (row = dialect_next_row(guard.ir, guard.op, row));) {
            emit_before(emitter, guard.op);
            if (row->check)
                row->check(&guard);
            if (row->guard && plan.is_original)
                row->guard(&guard);
            else if (plan.spoils_poison && (row->traits & OP_POISONS))
                spoil_poison(guard, row);
            other = row->same_as || row->respell ? row : other;
        }
        if (plan.varies_floats)
            floats_vary_result(&guard, dialect_traits(guard.ir, guard.op));
        emit_before(emitter, guard.op);
        if (other && other->respell)
            other->respell(&guard);
        else if (other)
            ir_rewrite_set_name(emitter->builder, guard.op->node.id, other->same_as);
    }
}
