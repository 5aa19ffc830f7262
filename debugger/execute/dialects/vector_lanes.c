#include "debugger/execute/dialects/vector_lanes.h"

#include "ir/builder/term_list.h"

#include <inttypes.h>

enum { MAX_LANES = 2048, MAX_INPUTS = 3 };

bool lanes_suit(const Ir *ir, const IrOp *op) {
    for (uint32_t i = 0; i < MAX(op->form->operand_count, op->form->result_count); i++) {
        const ValueType types[] = {op_operand_type(ir, op, MIN(i, op->form->operand_count - 1)),
                                   op_result_type(ir, op, i)};
        for (const ValueType *type = types; type < types + G_N_ELEMENTS(types); type++)
            if (type->shape &&
                (type->is_unranked || type->is_complex ||
                 (type->format ? value_is_packed_in_vectors(type) : *type->element != 'i') ||
                 (type->shape == VALUE_VECTOR && value_type_count(type) > MAX_LANES)))
                return false;
    }
    return true;
}

/* Room for a vector or a scalar. A narrow integer takes whole bytes there. */
typedef struct {
    ValueType type;
    const char *stored;
    uint32_t whole, flat; /* the second has at most one dimension */
} Buffer;

static const char *dimensions(Emitter *emitter, const char *prefix, unsigned count) {
    const char *list = "";
    for (unsigned i = 0; i < count; i++)
        list = emit_listed(emitter, list, emit_text(emitter, "%s%u", prefix, i));
    return list;
}

static const char *flat_type(Emitter *emitter, const char *shape, const ValueType *type,
                             const char *element) {
    return emit_text(emitter, "%s<%" PRId64 "x%s>", shape, value_type_count(type), element);
}

static Buffer allocate(Emitter *emitter, ValueType type) {
    Buffer buffer = {type,
                     .stored = value_is_packed_in_vectors(&type)
                                   ? emit_text(emitter, "i%u", value_part_bytes(&type) * CHAR_BIT)
                                   : emit_text(emitter, "%s", type.element)};
    type.shape = VALUE_MEMREF;
    buffer.whole = buffer.flat =
        EMIT(emitter, "memref.alloc", emit_keep(emitter, value_type_text(&type, buffer.stored)),
             "operandSegmentSizes = array<i32: 0, 0>", 0);
    if (type.rank > 1)
        buffer.flat = EMIT(
            emitter, "memref.collapse_shape", flat_type(emitter, "memref", &type, buffer.stored),
            emit_text(emitter, "reassociation = [[%s]]", dimensions(emitter, "", type.rank)),
            buffer.whole);
    return buffer;
}

/* `value` is a part of what the buffer is for, or all of it, and starts at the lane `first`. */
static void put(Guard *guard, const Buffer *buffer, uint32_t value, uint32_t first) {
    Emitter *emitter = guard->emitter;
    ValueType type = emit_type(emitter, value);
    if (type.rank > 1)
        value = EMIT(emitter, "vector.shape_cast",
                     flat_type(emitter, "vector", &type, type.element), "", value);
    value = guard_convert(guard, "extui", value, buffer->stored);
    EMIT(emitter, type.shape ? "vector.store" : "memref.store", "", "", value, buffer->flat,
         buffer->type.rank ? first : 0);
}

static uint32_t get(Guard *guard, const Buffer *buffer, const ValueType *type, uint32_t first) {
    Emitter *emitter = guard->emitter;
    uint32_t value =
        EMIT(emitter, type->shape ? "vector.load" : "memref.load",
             type->rank > 1 ? flat_type(emitter, "vector", type, buffer->stored)
                            : emit_keep(emitter, value_type_text(type, buffer->stored)),
             "", buffer->flat, buffer->type.rank ? first : 0);
    value = guard_convert(guard, "trunci", value, type->element);
    return type->rank > 1
               ? EMIT(emitter, "vector.shape_cast",
                      emit_keep(emitter, value_type_text(type, type->element)), "", value)
               : value;
}

static uint32_t get_lane(Guard *guard, const Buffer *buffer, uint32_t lane) {
    ValueType type = value_type_read(buffer->type.element);
    return get(guard, buffer, &type, lane);
}

static Buffer spill(Guard *guard, uint32_t value) {
    Buffer buffer = allocate(guard->emitter, emit_type(guard->emitter, value));
    put(guard, &buffer, value, guard_index(guard, 0));
    return buffer;
}

static void release(Emitter *emitter, const Buffer *buffer) {
    if (buffer->whole)
        EMIT(emitter, "memref.dealloc", "", "", buffer->whole);
}

static uint32_t take_back(Guard *guard, const Buffer *buffer) {
    uint32_t value = get(guard, buffer, &buffer->type, guard_index(guard, 0));
    release(guard->emitter, buffer);
    return value;
}

/* The op, or the vector.mask around it. What takes its place goes before that. */
static const IrOp *start_outside(Guard *guard) {
    const IrOp *parent = ir_op_parent(guard->op);
    const IrOp *outer = op_is(parent, "vector.mask") ? parent : guard->op;
    emit_before(guard->emitter, outer);
    return outer;
}

/* `lanes` times `size`, and `lane` more. */
static uint32_t add_place(Guard *guard, uint32_t lanes, int64_t size, uint32_t lane) {
    return guard_binary(guard, "addi", guard_binary(guard, "muli", lanes, guard_index(guard, size)),
                        lane);
}

/* A position outside gives poison, for which any lanes will do. */
void lanes_respell_position(Guard *guard) {
    const IrOp *op = guard->op;
    bool inserts = op_is(op, "vector.insert");
    ValueType part = inserts ? op_operand_type(guard->ir, op, 0) : op_result_type(guard->ir, op, 0);
    Buffer buffer = spill(guard, op->refs[inserts]);
    g_autoptr(GArray) positions = guard_sizes(guard, "static_position", 1 + inserts);
    uint32_t first = guard_index(guard, 0);
    for (guint i = 0; i < buffer.type.rank; i++)
        first = add_place(guard, first, buffer.type.sizes[i],
                          i < positions->len ? guard_value(positions, i) : guard_index(guard, 0));
    first =
        guard_binary(guard, "minui", first,
                     guard_index(guard, value_type_count(&buffer.type) - value_type_count(&part)));
    if (inserts)
        put(guard, &buffer, op->refs[0], first);
    uint32_t result = get(guard, &buffer, inserts ? &buffer.type : &part,
                          inserts ? guard_index(guard, 0) : first);
    release(guard->emitter, &buffer);
    emit_replace(guard->emitter, op, result);
}

/* Each iteration has a term: its one input, the product of two, or whether it is within `bounds`.
 */
typedef struct {
    unsigned loops;
    uint32_t inputs[MAX_INPUTS];               /* the mask may follow the others */
    const char *maps[MAX_INPUTS], *result_map; /* their results alone */
    guint count;
    GArray *bounds;
    uint32_t start; /* into which the terms are combined; 0 if they are the result */
} Nest;

static void add_input(Nest *nest, uint32_t value, const char *map) {
    nest->inputs[nest->count] = value;
    nest->maps[nest->count++] = map;
}

/* The op of arith that combines two numbers. */
static const char *combiner(Guard *guard, const ValueType *type) {
    g_autofree char *text = op_attribute(guard->ir, guard->op, "kind");
    const char *kind = text ? strchr(text, '<') + 1 : "add";
    kind = emit_text(guard->emitter, "%.*s", (int)strcspn(kind, ">"), kind);
    return op_word_in(kind, "add mul and or xor")
               ? emit_text(guard->emitter, "%s%c", kind, type->format ? 'f' : 'i')
               : kind;
}

/* What changes no reduction, or 0. A lane of its own will do for a minimum or a maximum. */
static uint32_t neutral_start(Guard *guard, bool is_masked) {
    static const char *const neutral[][2] = {{"addi ori xori maxui", "0"},
                                             {"muli", "1"},
                                             {"andi minui", "-1"},
                                             {"addf", "-0.0"},
                                             {"mulf", "1.0"}};
    ValueType type = op_result_type(guard->ir, guard->op, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(neutral); i++)
        if (op_word_in(combiner(guard, &type), neutral[i][0]))
            return guard_constant_like(guard, guard->op->results[0].node.id, neutral[i][1]);
    return is_masked ? 0
                     : EMIT(guard->emitter, "vector.extract", type.element,
                            "static_position = array<i64: 0>", guard->op->refs[0]);
}

static void plan_contraction(Guard *guard, Nest *nest) {
    g_autofree char *text = op_attribute(guard->ir, guard->op, "indexing_maps");
    g_autofree char *iterators = op_attribute(guard->ir, guard->op, "iterator_types");
    g_autoptr(GPtrArray) maps = op_split_list(text);
    g_autoptr(GPtrArray) loops = op_split_list(iterators);
    nest->loops = loops->len;
    nest->start = guard->op->refs[2];
    for (guint i = 0; i < MIN(maps->len, MAX_INPUTS); i++) {
        g_autoptr(GPtrArray) results = op_map_results(maps->pdata[i]);
        nest->result_map = emit_keep(guard->emitter, ir_list_join("", results, ""));
        if (i < 2)
            add_input(nest, guard->op->refs[i], nest->result_map);
    }
}

static void plan_reduction(Guard *guard, Nest *nest, const ValueType *source, bool is_masked) {
    Emitter *emitter = guard->emitter;
    const IrOp *op = guard->op;
    g_autoptr(GArray) reduced = op_numbers(guard->ir, op, "reduction_dims");
    nest->loops = source->rank;
    add_input(nest, op->refs[0], dimensions(emitter, "d", source->rank));
    nest->start = op->form->operand_count > 1 ? op->refs[1] : neutral_start(guard, is_masked);
    nest->result_map = "";
    for (unsigned i = 0; op_is(op, "vector.multi_reduction") && i < source->rank; i++) {
        bool is_kept = true;
        for (guint k = 0; k < reduced->len; k++)
            is_kept &= op_number(reduced, k) != i;
        if (is_kept)
            nest->result_map = emit_listed(emitter, nest->result_map, emit_text(emitter, "d%u", i));
    }
}

static void plan(Guard *guard, Nest *nest, const ValueType *result, bool is_masked) {
    Emitter *emitter = guard->emitter;
    const IrOp *op = guard->op;
    ValueType source = op_operand_type(guard->ir, op, 0);
    *nest = (Nest){.loops = result->rank, .result_map = dimensions(emitter, "d", result->rank)};
    if (op_is(op, "vector.contract")) {
        plan_contraction(guard, nest);
    } else if (op_is(op, "vector.reduction vector.multi_reduction")) {
        plan_reduction(guard, nest, &source, is_masked);
    } else if (op_is(op, "vector.outerproduct")) {
        add_input(nest, op->refs[0], "d0");
        add_input(nest, op->refs[1], result->rank > 1 ? "d1" : "");
        nest->start = op->form->operand_count > 2 ? op->refs[2] : 0;
    } else if (op_is(op, "vector.transpose")) {
        g_autoptr(GArray) order = op_numbers(guard->ir, op, "permutation");
        add_input(nest, op->refs[0], nest->result_map);
        nest->result_map = "";
        for (guint i = 0; i < order->len; i++)
            nest->result_map = emit_listed(emitter, nest->result_map,
                                           emit_text(emitter, "d%" PRId64, op_number(order, i)));
    } else if (op_is(op, "vector.broadcast")) {
        const char *map = "";
        for (unsigned i = 0, loop = result->rank - source.rank; i < source.rank; i++, loop++)
            map = emit_listed(emitter, map,
                              source.sizes[i] == 1 ? "0" : emit_text(emitter, "d%u", loop));
        add_input(nest, op->refs[0], map);
    } else {
        nest->bounds = guard_sizes(guard, "mask_dim_sizes", 0);
        g_array_append_vals(nest->bounds, op->refs, op->form->operand_count);
    }
}

static uint32_t within_bounds(Guard *guard, const Nest *nest) {
    uint32_t all = 0;
    for (guint i = 0; i < nest->bounds->len; i++) {
        uint32_t lane = i < nest->loops ? EMIT(guard->emitter, "linalg.index", "index",
                                               emit_text(guard->emitter, "dim = %u : i64", i), 0)
                                        : guard_index(guard, 0);
        uint32_t is_within = guard_compare(guard, GUARD_SLT, lane, guard_value(nest->bounds, i));
        all = all ? guard_binary(guard, "andi", all, is_within) : is_within;
    }
    return all;
}

/* `buffers` are the inputs', and then the result's. */
static void emit_body(Guard *guard, const Nest *nest, const Buffer *buffers, const IrBlock *body,
                      bool is_masked) {
    const ValueType *result = &buffers[nest->count].type;
    uint32_t values[MAX_INPUTS + 1];
    for (guint i = 0; i <= nest->count; i++)
        values[i] =
            guard_convert(guard, "trunci", body->arguments[i]->node.id, buffers[i].type.element);
    uint32_t term = nest->bounds ? within_bounds(guard, nest) : 0;
    for (guint i = 0; i + is_masked < nest->count; i++) {
        uint32_t factor =
            guard_convert(guard, result->format ? "extf" : "extsi", values[i], result->element);
        term = term ? guard_binary(guard, result->format ? "mulf" : "muli", term, factor) : factor;
    }
    if (nest->start)
        term = guard_binary(guard, combiner(guard, result), values[nest->count], term);
    if (is_masked)
        term = EMIT(guard->emitter, "arith.select", result->element, "", values[nest->count - 1],
                    term, values[nest->count]);
    EMIT(guard->emitter, "linalg.yield", "", "",
         guard_convert(guard, "extui", term, buffers[nest->count].stored));
}

void lanes_restate_as_generic(Guard *guard) {
    Emitter *emitter = guard->emitter;
    const IrOp *outer = start_outside(guard);
    bool is_masked = outer != guard->op;
    ValueType result = op_result_type(guard->ir, guard->op, 0);
    Nest nest;
    plan(guard, &nest, &result, is_masked);
    G_GNUC_UNUSED g_autoptr(GArray) bounds = nest.bounds;
    if (is_masked && !nest.start)
        return;
    if (is_masked)
        add_input(&nest, outer->refs[0], dimensions(emitter, "d", nest.loops));
    Buffer buffers[MAX_INPUTS + 1];
    uint32_t operands[MAX_INPUTS + 2] = {0};
    const char *maps = "";
    const char *elements = "";
    for (guint i = 0; i <= nest.count; i++) {
        uint32_t value = i < nest.count ? nest.inputs[i] : nest.start;
        buffers[i] = value ? spill(guard, value) : allocate(emitter, result);
        operands[i] = buffers[i].whole;
        elements = emit_listed(emitter, elements, buffers[i].stored);
        maps = emit_listed(emitter, maps,
                           emit_text(emitter, "affine_map<(%s) -> (%s)>",
                                     dimensions(emitter, "d", nest.loops),
                                     i < nest.count ? nest.maps[i] : nest.result_map));
    }
    const char *iterators = "";
    for (unsigned i = 0; i < nest.loops; i++)
        iterators = emit_listed(emitter, iterators, "#linalg.iterator_type<reduction>");
    const IrOp *generic = emit_op_with_regions(
        emitter, "linalg.generic", "",
        emit_text(
            emitter,
            "indexing_maps = [%s], iterator_types = [%s], operandSegmentSizes = array<i32: %u, 1>",
            maps, iterators, nest.count),
        operands, 1);
    emit_body(guard, &nest, buffers, emit_block(emitter, generic, 0, elements), is_masked);
    emit_after(emitter, generic);
    for (guint i = 0; i < nest.count; i++)
        release(emitter, &buffers[i]);
    emit_replace(emitter, outer, take_back(guard, &buffers[nest.count]));
}

/* Appends the lane's place in the source (uint32_t), and returns whether it is to be reached. The
 * mask has a dimension for each of the source's that the vector runs along, in the source's order.
 */
static uint32_t place_lane(Guard *guard, const Buffer *lanes, const Buffer *mask, uint32_t lane,
                           GArray *place) {
    const IrOp *op = guard->op;
    uint32_t base = op_is(op, "vector.transfer_write");
    g_autofree char *map = op_attribute(guard->ir, op, "permutation_map");
    g_autofree char *flags = op_attribute(guard->ir, op, "in_bounds");
    g_autoptr(GPtrArray) results = op_map_results(map);
    g_autoptr(GPtrArray) in_bounds = op_split_list(flags);
    uint32_t steps[RUNTIME_MAX_RANK] = {0};
    for (unsigned k = lanes->type.rank; k-- > 0;) {
        uint32_t size = guard_index(guard, lanes->type.sizes[k]);
        steps[k] = guard_binary(guard, "remui", lane, size);
        lane = guard_binary(guard, "divui", lane, size);
    }
    uint32_t mask_lane = guard_index(guard, 0);
    uint32_t is_on = guard_compare(guard, GUARD_EQ, mask_lane, mask_lane);
    for (unsigned i = 0; i < op_operand_type(guard->ir, op, base).rank; i++) {
        uint32_t index = op->refs[base + 1 + i];
        for (guint k = 0; k < MIN(results->len, lanes->type.rank); k++) {
            if (op_map_dimension(results->pdata[k]) != (int)i)
                continue;
            index = guard_binary(guard, "addi", index, steps[k]);
            mask_lane = add_place(guard, mask_lane, lanes->type.sizes[k], steps[k]);
            if (k < in_bounds->len && g_str_equal(in_bounds->pdata[k], "true"))
                continue;
            uint32_t size = guard_size(guard, op->refs[base], i);
            is_on =
                guard_binary(guard, "andi", is_on, guard_compare(guard, GUARD_SLT, index, size));
        }
        g_array_append_val(place, index);
    }
    return mask->whole ? guard_binary(guard, "andi", is_on, get_lane(guard, mask, mask_lane))
                       : is_on;
}

/* An scf.if that gives the result of an access, or else `otherwise`. That is 0 for a store. */
static uint32_t access_if(Emitter *emitter, uint32_t condition, const char *name,
                          const GArray *operands, uint32_t otherwise) {
    const char *type = otherwise ? emit_type_text(emitter, otherwise) : "";
    const IrOp *branch =
        emit_op_with_regions(emitter, "scf.if", type, "", (const uint32_t[]){condition, 0}, 2);
    emit_block(emitter, branch, 0, "");
    uint32_t result = emit_op(emitter, name, type, "", (const void *)operands->data);
    EMIT(emitter, "scf.yield", "", "", otherwise ? result : 0);
    emit_block(emitter, branch, 1, "");
    EMIT(emitter, "scf.yield", "", "", otherwise);
    emit_after(emitter, branch);
    return otherwise ? branch->results[0].node.id : 0;
}

void lanes_restate_transfer(Guard *guard) {
    Emitter *emitter = guard->emitter;
    const IrOp *op = guard->op;
    const IrOp *outer = start_outside(guard);
    if (outer != op && outer->form->operand_count > 1)
        return;
    bool writes = op_is(op, "vector.transfer_write");
    bool is_tensor = op_operand_type(guard->ir, op, writes).shape == VALUE_TENSOR;
    uint32_t mask_at = op_segment_start(guard->ir, op, LANES_MASK_SEGMENT);
    Buffer mask = {0};
    if (outer != op || mask_at < op->form->operand_count)
        mask = spill(guard, outer != op ? outer->refs[0] : op->refs[mask_at]);
    Buffer lanes =
        writes ? spill(guard, op->refs[0]) : allocate(emitter, op_result_type(guard->ir, op, 0));
    uint32_t carried = writes && is_tensor ? op->refs[1] : 0;
    const char *type = carried ? emit_type_text(emitter, carried) : "";
    const uint32_t bounds[] = {guard_index(guard, 0),
                               guard_index(guard, value_type_count(&lanes.type)),
                               guard_index(guard, 1), carried, 0};
    const IrOp *loop = emit_op_with_regions(emitter, "scf.for", type, "", bounds, 1);
    const IrBlock *body =
        emit_block(emitter, loop, 0, carried ? emit_listed(emitter, "index", type) : "index");
    uint32_t lane = body->arguments[0]->node.id;
    carried = carried ? body->arguments[1]->node.id : 0;
    g_autoptr(GArray) operands = g_array_new(TRUE, TRUE, sizeof lane);
    if (writes)
        g_array_append_vals(operands, &(uint32_t){get_lane(guard, &lanes, lane)}, 1);
    g_array_append_vals(operands, carried ? &carried : &op->refs[writes], 1);
    uint32_t is_on = place_lane(guard, &lanes, &mask, lane, operands);
    if (writes)
        carried = access_if(emitter, is_on, is_tensor ? "tensor.insert" : "memref.store", operands,
                            carried);
    else
        put(guard, &lanes,
            access_if(emitter, is_on, is_tensor ? "tensor.extract" : "memref.load", operands,
                      op->refs[mask_at - 1]),
            lane);
    EMIT(emitter, "scf.yield", "", "", carried);
    emit_after(emitter, loop);
    release(emitter, &mask);
    if (writes)
        release(emitter, &lanes);
    emit_replace(emitter, outer, writes ? loop->node.id + 1 : take_back(guard, &lanes));
}
