#include "debugger/execute/wrapper.h"

#include <inttypes.h>

#define POINTER "!llvm.ptr"
#define VOID "!llvm.void"

enum { ANSWER_COUNT = 8, ANSWER_SIZE = 4 };

/* The runtime has each, with "irstep_" before the name. It stands in for the first ones. */
static const struct {
    const char *name, *result, *arguments;
    bool stands_in;
} RUNTIME[] = {
    {"malloc", POINTER, "i64", true},
    {"aligned_alloc", POINTER, "i64, i64", true},
    {"free", "", POINTER, true},
    {"abort", "", "", true},
    {"printF32", "", "f32", true},
    {"printF64", "", "f64", true},
    {"rtclock", "f64", "", true},
    {"run", "", "i64, " POINTER, false},
    {"start", "", "", false},
    {"enter", "", "i64", false},
    {"slot", POINTER, "i64", false},
    {"pass", "", POINTER ", i64, i64", false},
    {"heed", "", POINTER ", i64, i64", false},
    {"overwrite", "", POINTER ", i64, " POINTER ", i64, i64", false},
    {"fill", "", POINTER ", i64, " POINTER ", i64, i64", false},
};

static GArray *new_values(void) {
    return g_array_new(TRUE, TRUE, sizeof(uint32_t));
}

static const IrOp *add_function(Emitter *emitter, const char *name, const char *result,
                                const char *arguments, bool has_body) {
    return emit_symbol(emitter, "llvm.func",
                       emit_text(emitter, "sym_name = %s, function_type = !llvm.func<%s (%s)>",
                                 emit_quoted(emitter, name), *result ? result : VOID, arguments),
                       has_body ? arguments : NULL);
}

/* The program declares `name` already. To MLIR this is another symbol, and to LLVM, which drops a
 * leading \1, the same. */
static const IrOp *add_body(Emitter *emitter, const char *name, const char *result,
                            const char *arguments) {
    return add_function(emitter, emit_text(emitter, "\1%s", name), result, arguments, true);
}

static uint32_t call(Emitter *emitter, const char *name, const char *result,
                     const uint32_t *operands) {
    unsigned count = 0;
    while (operands[count])
        count++;
    return emit_op(emitter, "llvm.call", result,
                   emit_text(emitter,
                             "callee = @%s, operandSegmentSizes = array<i32: %u, 0>, "
                             "op_bundle_sizes = array<i32>",
                             emit_quoted(emitter, name), count),
                   operands);
}

#define CALL(emitter, name, result, ...)                                                           \
    call((emitter), (name), (result), (const uint32_t[]){__VA_ARGS__, 0})

static uint32_t constant(Emitter *emitter, int64_t number, const char *type) {
    return EMIT(emitter, "llvm.mlir.constant", type,
                emit_text(emitter, "value = %" PRId64 " : %s", number, type), 0);
}

static uint32_t number(Emitter *emitter, int64_t value) {
    return constant(emitter, value, "i64");
}

static const char *pointer_type(Emitter *emitter, const ValueType *type) {
    return type->space ? emit_text(emitter, POINTER "<%u>", type->space) : POINTER;
}

static uint32_t address_of(Emitter *emitter, const char *name, const char *type) {
    return EMIT(emitter, "llvm.mlir.addressof", type,
                emit_text(emitter, "global_name = @%s", emit_quoted(emitter, name)), 0);
}

static uint32_t address(Emitter *emitter, uint32_t base, int64_t bytes) {
    return bytes ? EMIT(emitter, "llvm.getelementptr", POINTER,
                        emit_text(emitter,
                                  "elem_type = i8, rawConstantIndices = array<i32: %" PRId64 ">",
                                  bytes),
                        base)
                 : base;
}

static uint32_t load(Emitter *emitter, uint32_t base, int64_t bytes, const char *type) {
    return EMIT(emitter, "llvm.load", type, "alignment = 1 : i64", address(emitter, base, bytes));
}

static void store(Emitter *emitter, uint32_t value, uint32_t base, int64_t bytes) {
    EMIT(emitter, "llvm.store", "", "alignment = 1 : i64", value, address(emitter, base, bytes));
}

static uint32_t insert(Emitter *emitter, uint32_t whole, const char *position, uint32_t part) {
    return EMIT(emitter, "llvm.insertvalue", emit_type_text(emitter, whole),
                emit_text(emitter, "position = array<i64: %s>", position), whole, part);
}

static uint32_t extract(Emitter *emitter, uint32_t whole, const char *position, const char *type) {
    return EMIT(emitter, "llvm.extractvalue", type,
                emit_text(emitter, "position = array<i64: %s>", position), whole);
}

static int64_t row_length(const ValueType *type) {
    return type->rank ? type->sizes[type->rank - 1] : 1;
}

static int64_t row_count(const ValueType *type) {
    return value_type_count(type) / row_length(type);
}

static int64_t row_bytes(const ValueType *type) {
    return row_length(type) * value_element_bytes(type);
}

/* A scalar, or the last dimension of a vector, as it is passed or as it lies in a slot's buffer. */
static const char *row_type(Emitter *emitter, const ValueType *type, bool is_stored) {
    const char *element =
        type->format && type->bits > CHAR_BIT
            ? type->format->name
            : emit_text(emitter, "i%u", is_stored ? value_part_bytes(type) * CHAR_BIT : type->bits);
    if (type->is_complex)
        return emit_text(emitter, "!llvm.struct<(%s, %s)>", element, element);
    return type->shape ? emit_text(emitter, "vector<%" PRId64 "x%s>", row_length(type), element)
                       : element;
}

const char *wrapper_lowered_type(Emitter *emitter, const ValueType *type) {
    const char *pointer = pointer_type(emitter, type);
    if (value_is_buffer(type))
        return emit_text(emitter, "!llvm.struct<(%s, %s, i64%s)>", pointer, pointer,
                         type->rank ? emit_text(emitter, ", array<%u x i64>, array<%u x i64>",
                                                type->rank, type->rank)
                                    : "");
    const char *text = row_type(emitter, type, false);
    for (unsigned i = MAX(type->rank, 1) - 1; i-- > 0;)
        text = emit_text(emitter, "!llvm.array<%" PRId64 " x %s>", type->sizes[i], text);
    return text;
}

static const char *row_position(Emitter *emitter, const ValueType *type, int64_t row) {
    const char *text = "";
    for (unsigned i = type->rank - 1; i-- > 0; row /= type->sizes[i])
        text = emit_text(emitter, "%" PRId64 "%s%s", row % type->sizes[i], *text ? ", " : "", text);
    return text;
}

static const char *field_type(Emitter *emitter, const ValueType *type, unsigned field) {
    return field < 2 ? pointer_type(emitter, type) : "i64";
}

uint32_t wrapper_pack(Emitter *emitter, const ValueType *type, const uint32_t *fields) {
    const unsigned plain = RUNTIME_FIELD_COUNT(0);
    uint32_t whole = EMIT(emitter, "llvm.mlir.undef", wrapper_lowered_type(emitter, type), "", 0);
    for (unsigned i = 0; i < RUNTIME_FIELD_COUNT(type->rank); i++)
        whole = insert(emitter, whole,
                       i < plain ? emit_text(emitter, "%u", i)
                                 : emit_text(emitter, "%u, %u", plain + ((i - plain) / type->rank),
                                             (i - plain) % type->rank),
                       fields[i]);
    return whole;
}

uint32_t wrapper_pack_results(Emitter *emitter, const char *type, const uint32_t *values) {
    if (!values[0] || !values[1])
        return values[0];
    uint32_t whole = EMIT(emitter, "llvm.mlir.undef", type, "", 0);
    for (unsigned i = 0; values[i]; i++)
        whole = insert(emitter, whole, emit_text(emitter, "%u", i), values[i]);
    return whole;
}

static uint32_t load_rows(Emitter *emitter, const ValueType *type, uint32_t data) {
    uint32_t value = type->rank > 1 ? EMIT(emitter, "llvm.mlir.undef",
                                           wrapper_lowered_type(emitter, type), "", 0)
                                    : 0;
    for (int64_t i = 0; i < row_count(type); i++) {
        uint32_t row = load(emitter, data, i * row_bytes(type), row_type(emitter, type, true));
        if (value_is_packed_in_vectors(type))
            row = EMIT(emitter, "llvm.trunc", row_type(emitter, type, false), "", row);
        value = type->rank > 1 ? insert(emitter, value, row_position(emitter, type, i), row) : row;
    }
    return value;
}

static void store_rows(Emitter *emitter, const ValueType *type, uint32_t value, uint32_t data) {
    for (int64_t i = 0; i < row_count(type); i++) {
        uint32_t row = type->rank > 1 ? extract(emitter, value, row_position(emitter, type, i),
                                                row_type(emitter, type, false))
                                      : value;
        if (value_is_packed_in_vectors(type))
            row = EMIT(emitter, "llvm.zext", row_type(emitter, type, true), "", row);
        store(emitter, row, data, i * row_bytes(type));
    }
}

/* Several results come back as one struct. */
static const char *returned_type(Emitter *emitter, const Function *function) {
    const char *list = "";
    for (guint i = function->argument_count; i < function->types->len; i++)
        list =
            emit_listed(emitter, list, wrapper_lowered_type(emitter, function_type(function, i)));
    return function->types->len - function->argument_count > 1
               ? emit_text(emitter, "!llvm.struct<(%s)>", list)
               : list;
}

static uint32_t slot_at(Emitter *emitter, uint32_t slots, guint position) {
    return address(emitter, slots, (int64_t)(position * sizeof(RuntimeSlot)));
}

/* A descriptor is passed field by field. */
static void load_argument(Emitter *emitter, const ValueType *type, uint32_t slot, GArray *values) {
    for (unsigned i = 0; i < (value_is_buffer(type) ? RUNTIME_FIELD_COUNT(type->rank) : 1); i++) {
        uint32_t value =
            value_is_buffer(type)
                ? load(emitter, slot, (int64_t)(i * sizeof(int64_t)), field_type(emitter, type, i))
                : load_rows(emitter, type, load(emitter, slot, 0, POINTER));
        g_array_append_val(values, value);
    }
}

static void add_wrapper(Emitter *emitter, const Harness *harness, const HarnessEntry *entry,
                        const char *name) {
    const Function *function = entry->job->function;
    uint32_t slots = op_body(add_function(emitter, name, "", POINTER, true))->arguments[0]->node.id;
    for (guint i = 0; i < function->globals->len; i++) {
        const Function *global = function->globals->pdata[i];
        uint32_t data = address_of(emitter, program_name(harness->program, global->name),
                                   pointer_type(emitter, function_type(global, 0)));
        store(emitter, data, slot_at(emitter, slots, function->types->len + i),
              offsetof(RuntimeSlot, aligned));
    }
    if (function->globals->len)
        CALL(emitter, "irstep_start", "", 0);
    g_autoptr(GArray) operands = new_values();
    for (guint i = 0; !entry->is_bound && i < function->argument_count; i++)
        load_argument(emitter, function_type(function, i), slot_at(emitter, slots, i), operands);
    uint32_t all = call(emitter, entry->symbol, returned_type(emitter, function),
                        (const void *)operands->data);
    guint count = function->types->len - function->argument_count;
    for (guint i = 0; i < count; i++) {
        const ValueType *type = function_type(function, function->argument_count + i);
        uint32_t value = count > 1 ? extract(emitter, all, emit_text(emitter, "%u", i),
                                             wrapper_lowered_type(emitter, type))
                                   : all;
        uint32_t slot = slot_at(emitter, slots, function->argument_count + i);
        if (value_is_buffer(type))
            store(emitter, value, slot, 0);
        else
            store_rows(emitter, type, value, load(emitter, slot, 0, POINTER));
    }
    EMIT(emitter, "llvm.return", "", "", 0);
}

/* Puts small numbers in the buffer of a slot, and returns that. No index is 0, since a compile may
 * be told to take it for a tile's size. */
static uint32_t make_pool(Emitter *emitter, const ValueType *type, uint32_t slot) {
    int64_t bytes = value_part_bytes(type);
    uint32_t pool = load(emitter, slot, 0, POINTER);
    for (int i = 0; i < ANSWER_COUNT; i++) {
        uint64_t bits =
            type->format ? float_to_bits(type->format, i) : (uint64_t)(i + value_is_index(type));
        store(emitter,
              constant(emitter, (int64_t)bits, emit_text(emitter, "i%d", (int)bytes * CHAR_BIT)),
              pool, i * bytes);
    }
    return pool;
}

static int64_t pool_count(const ValueType *type) {
    return type->bits == 1 ? 2 : ANSWER_COUNT;
}

/* Returns the parameters that it has not used. A vector is passed as one large element. */
static const uint32_t *pass_argument(Emitter *emitter, const ValueType *type,
                                     const uint32_t *parameters) {
    bool is_buffer = value_is_buffer(type);
    int64_t bytes = (is_buffer ? 1 : value_type_count(type)) * value_element_bytes(type);
    uint32_t slot = CALL(emitter, "irstep_slot", POINTER, number(emitter, bytes));
    uint32_t pool = type->shape == VALUE_MEMREF ? make_pool(emitter, type, slot) : 0;
    if (!is_buffer) {
        store_rows(emitter, type, *parameters++, load(emitter, slot, 0, POINTER));
        uint32_t part_bytes = number(emitter, value_part_bytes(type));
        CALL(emitter, "irstep_heed", "", slot, part_bytes, number(emitter, type->format != NULL));
    }
    for (unsigned i = 0; is_buffer && i < RUNTIME_FIELD_COUNT(type->rank); i++)
        store(emitter, *parameters++, slot, (int64_t)(i * sizeof(int64_t)));
    uint32_t rank = number(emitter, is_buffer ? type->rank : 0);
    uint32_t size = number(emitter, bytes);
    CALL(emitter, "irstep_pass", "", slot, rank, size);
    if (pool)
        CALL(emitter, "irstep_overwrite", "", slot, rank, pool,
             number(emitter, pool_count(type) >> type->is_complex), size);
    return parameters;
}

/* Small numbers, in a new buffer. */
static uint32_t make_result(Emitter *emitter, const ValueType *type) {
    Value shape = {.type = type};
    for (unsigned i = 0; i < type->rank; i++)
        shape.slot.dimensions[i] = type->sizes[i] == VALUE_DYNAMIC ? ANSWER_SIZE : type->sizes[i];
    value_lay_out(&shape, 0);
    int64_t bytes = value_part_bytes(type);
    uint32_t slot = CALL(emitter, "irstep_slot", POINTER, number(emitter, 0));
    uint32_t pool = make_pool(emitter, type, slot);
    int64_t count = value_extent(&shape) << type->is_complex;
    uint32_t data = CALL(emitter, "irstep_malloc", POINTER, number(emitter, count * bytes));
    const int64_t numbers[] = {count, pool_count(type), bytes};
    uint32_t fields[RUNTIME_FIELD_COUNT(RUNTIME_MAX_RANK)] = {data, data};
    uint32_t given[G_N_ELEMENTS(numbers)];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        given[i] = number(emitter, numbers[i]);
    CALL(emitter, "irstep_fill", "", data, given[0], pool, given[1], given[2]);
    if (!value_is_buffer(type)) {
        uint32_t value = load_rows(emitter, type, data);
        CALL(emitter, "irstep_free", "", data);
        return value;
    }
    if (type->space)
        fields[0] = fields[1] =
            EMIT(emitter, "llvm.addrspacecast", pointer_type(emitter, type), "", data);
    fields[2] = number(emitter, shape.slot.offset);
    for (unsigned i = 0; i < 2 * type->rank; i++)
        fields[RUNTIME_FIELD_COUNT(0) + i] = number(emitter, shape.slot.dimensions[i]);
    return wrapper_pack(emitter, type, fields);
}

static void add_stand_in(Emitter *emitter, const Harness *harness, guint position) {
    const Function *external = harness->externals->pdata[position];
    const char *types = "";
    for (guint i = 0; i < external->argument_count; i++) {
        const ValueType *type = function_type(external, i);
        if (!value_is_buffer(type))
            types = emit_listed(emitter, types, wrapper_lowered_type(emitter, type));
        for (unsigned k = 0; value_is_buffer(type) && k < RUNTIME_FIELD_COUNT(type->rank); k++)
            types = emit_listed(emitter, types, field_type(emitter, type, k));
    }
    const char *returned = returned_type(emitter, external);
    g_autoptr(GArray) parameters = emit_arguments(
        add_body(emitter, program_name(harness->program, external->name), returned, types));
    CALL(emitter, "irstep_enter", "", number(emitter, position));
    const uint32_t *rest = (const void *)parameters->data;
    for (guint i = 0; i < external->argument_count; i++)
        rest = pass_argument(emitter, function_type(external, i), rest);
    g_autoptr(GArray) results = new_values();
    for (guint i = external->argument_count; i < external->types->len; i++)
        g_array_append_vals(results, &(uint32_t){make_result(emitter, function_type(external, i))},
                            1);
    EMIT(emitter, "llvm.return", "", "",
         wrapper_pack_results(emitter, returned, (const void *)results->data));
}

/* Each body costs LLVM as much as a small program does, so there is none that nothing calls. */
static void add_runtime(Emitter *emitter, const char *lowered) {
    for (size_t i = 0; i < G_N_ELEMENTS(RUNTIME); i++) {
        const char *own = emit_text(emitter, "irstep_%s", RUNTIME[i].name);
        add_function(emitter, own, RUNTIME[i].result, RUNTIME[i].arguments, false);
        if (!RUNTIME[i].stands_in || !strstr(lowered, emit_text(emitter, "@%s", RUNTIME[i].name)))
            continue;
        g_autoptr(GArray) parameters = emit_arguments(
            add_body(emitter, RUNTIME[i].name, RUNTIME[i].result, RUNTIME[i].arguments));
        uint32_t result = call(emitter, own, RUNTIME[i].result, (const void *)parameters->data);
        EMIT(emitter, "llvm.return", "", "", *RUNTIME[i].result ? result : 0);
    }
}

static const char *wrapper_name(Emitter *emitter, guint position) {
    return emit_text(emitter, "irstep.call.%u", position);
}

void wrapper_add_all(Emitter *emitter, const Harness *harness, const char *lowered) {
    add_runtime(emitter, lowered);
    for (guint i = 0; i < harness->externals->len; i++)
        add_stand_in(emitter, harness, i);
    for (guint i = 0; i < harness->entries->len; i++)
        add_wrapper(emitter, harness, harness_entry(harness, i), wrapper_name(emitter, i));
    add_function(emitter, HARNESS_ENTRY, "", "", true);
    for (guint i = 0; i < harness->entries->len; i++) {
        uint32_t position = number(emitter, i);
        CALL(emitter, "irstep_run", "", position,
             address_of(emitter, wrapper_name(emitter, i), POINTER));
    }
    EMIT(emitter, "llvm.return", "", "", 0);
}
