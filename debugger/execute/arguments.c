#include "debugger/execute/arguments.h"

#include <math.h>

enum {
    SEED = 1,
    SCALAR_INPUTS = 200,
    SHAPED_INPUTS = 42,
    LEAST_INPUTS = 3,
    MAX_TOTAL_ELEMENTS = 1 << 19, /* over all the inputs of a function, if it can be helped */
    MAX_INPUT_ELEMENTS = 1 << 23,
    POOL_COUNT = 61, /* a prime, so that no two rows of a usual size are alike */
    COUNTING_PERIOD = 7,
    USUAL_SIZE = 4,
    MAX_SIZE = 9,
    MAX_CHOSEN_SIZE = 256,
    TINY = 3,
    SMALL = 9,
    MEDIUM = 120,
    QUARTERS = 4,
    MAX_LOOP_INDEX = 1 << 17,
    EDGE_RARITY_IN_BUFFERS = 8,
};

typedef enum {
    COUNTING,
    ZEROS,
    NATURAL,
    AROUND_ZERO,
    SMALL_MIX,
    MEDIUM_MIX,
    SOME_EDGES,
    EDGES
} Mode;

static const Mode MODES[] = {NATURAL,    AROUND_ZERO, SMALL_MIX,  SOME_EDGES,
                             MEDIUM_MIX, EDGES,       SOME_EDGES, EDGES};

typedef struct {
    const Function *function;
    GRand *random;
    Mode mode;
    unsigned counter;
    int64_t size; /* of each dynamic dimension, since ops often need them equal; 0 for any */
} Maker;

static int between(Maker *maker, int least, int most) {
    return g_rand_int_range(maker->random, least, most + 1);
}

#define PICK(maker, table) ((table)[between((maker), 0, G_N_ELEMENTS(table) - 1)])

static bool wants_edge(Maker *maker, const ValueType *type) {
    int rarity = value_is_buffer(type) ? EDGE_RARITY_IN_BUFFERS : 2;
    return maker->mode == EDGES || (maker->mode == SOME_EDGES && between(maker, 1, rarity) == 1);
}

static int64_t plain_integer(Maker *maker, const ValueType *type) {
    if (maker->mode == ZEROS && type->shape == VALUE_SCALAR)
        return 0;
    switch (maker->mode) {
    case COUNTING:
    case ZEROS:
        return 1 + (maker->counter++ % COUNTING_PERIOD);
    case NATURAL:
        return between(maker, 0, TINY);
    case AROUND_ZERO:
        return between(maker, -TINY, TINY);
    case MEDIUM_MIX:
        return between(maker, -MEDIUM, MEDIUM);
    default:
        return between(maker, -SMALL / 2, SMALL);
    }
}

static int64_t pick_constant(Maker *maker, int64_t otherwise) {
    const GArray *constants = maker->function->constants;
    return constants->len
               ? g_array_index(constants, int64_t, between(maker, 0, (int)constants->len - 1))
               : otherwise;
}

static uint64_t edge_integer(Maker *maker, unsigned bits) {
    uint64_t least = (uint64_t)1 << (bits - 1);
    uint64_t power = (uint64_t)1 << between(maker, 0, (int)bits - 1);
    uint64_t mentioned = (uint64_t)pick_constant(maker, bits);
    const uint64_t edges[] = {
        least, least, least - 1, least - 1, least + 1, UINT64_MAX, UINT64_MAX,    0,
        1,     2,     power,     power - 1, 0 - power, mentioned,  mentioned + 1, mentioned - 1};
    return PICK(maker, edges);
}

/* MLIR takes it that arithmetic on loop bounds and subscripts does not overflow. */
static int64_t make_integer(Maker *maker, const ValueType *type) {
    bool is_index = g_str_equal(type->element, "index");
    bool is_bounded = is_index && !maker->function->is_straight;
    int64_t number = wants_edge(maker, type)
                         ? (int64_t)edge_integer(
                               maker, is_bounded ? g_bit_storage(MAX_LOOP_INDEX) - 1 : type->bits)
                         : plain_integer(maker, type);
    if (is_bounded)
        number %= MAX_LOOP_INDEX;
    return is_index && maker->function->needs_natural && number < 0 ? -number : number;
}

/* Quarters keep sums and products exact, in whatever order they are taken. */
static double make_float(Maker *maker, const ValueType *type) {
    static const double edges[] = {-0.0, -0.0, 0.0, -0.5, 0.5,   1,   -1,
                                   1.5,  -1.5, 2.5, -2.5, -0.25, 255, 256};
    static const double extremes[] = {INFINITY, -INFINITY, NAN, 8388609, -4294967296.0};
    if (!wants_edge(maker, type))
        return (double)plain_integer(maker, type) / (maker->mode >= SMALL_MIX ? QUARTERS : 1);
    /* In a buffer, large numbers would cancel differently in each order of a sum. */
    int last_extreme = type->shape == VALUE_SCALAR && maker->function->is_straight
                           ? (int)G_N_ELEMENTS(extremes) - 1
                           : 2;
    return !maker->function->is_fast_math && between(maker, 1, QUARTERS) == 1
               ? extremes[between(maker, 0, last_extreme)]
               : PICK(maker, edges);
}

void arguments_pack(Value *value) {
    unsigned rank = value->type->rank;
    int64_t stride = 1;
    for (unsigned i = rank; i-- > 0; stride *= value->slot.dimensions[i])
        value->slot.dimensions[rank + i] = stride;
}

int64_t arguments_extent(const Value *value) {
    unsigned rank = value->type->rank;
    double extent = (double)value->slot.offset + 1;
    for (unsigned i = 0; i < rank; i++)
        extent += (double)MAX(value->slot.dimensions[i] - 1, 0) *
                  (double)value->slot.dimensions[rank + i];
    return (int64_t)MIN(extent, (double)G_MAXINT32);
}

static void lay_out(Maker *maker, Value *value) {
    const ValueType *type = value->type;
    int64_t *strides = value->slot.dimensions + type->rank;
    int gap = maker->mode == COUNTING ? 0 : between(maker, 0, 1);
    value->slot.offset = type->offset == VALUE_DYNAMIC ? gap * TINY : type->offset;
    int64_t span = 1;
    for (unsigned i = type->rank; i-- > 0;) {
        strides[i] =
            type->strides[i] == VALUE_DYNAMIC ? span + gap : MIN(type->strides[i], G_MAXINT32);
        span = MIN(MAX(span, strides[i] * value->slot.dimensions[i]), G_MAXINT32);
    }
}

static Value *make_value(Maker *maker, const ValueType *type) {
    Value *value = value_new(type);
    for (unsigned i = 0; i < type->rank; i++) {
        int64_t size = maker->size ? maker->size : between(maker, 1, MAX_SIZE);
        value->slot.dimensions[i] = type->sizes[i] == VALUE_DYNAMIC ? size : type->sizes[i];
    }
    int64_t count = value_count(value);
    if (type->is_strided)
        lay_out(maker, value);
    else if (count <= MAX_INPUT_ELEMENTS)
        arguments_pack(value);
    for (int64_t i = 0; i < MIN(count, POOL_COUNT); i++)
        value_append(value, type->exponent_bits ? value_float_to_bits(type, make_float(maker, type))
                                                : (uint64_t)make_integer(maker, type));
    return value;
}

/* A dynamic dimension often has to match a static one, or a constant. */
static int64_t choose_size(Maker *maker) {
    const Function *function = maker->function;
    const ValueType *type =
        function_type(function, (guint)between(maker, 0, (int)function->types->len - 1));
    int64_t fixed =
        type->rank ? type->sizes[between(maker, 0, (int)type->rank - 1)] : VALUE_DYNAMIC;
    int64_t any = between(maker, 1, MAX_SIZE);
    int64_t mentioned = pick_constant(maker, any);
    const int64_t sizes[] = {any, any, any + MAX_SIZE, 0, fixed, mentioned};
    int64_t size = PICK(maker, sizes);
    if (maker->mode <= ZEROS)
        return USUAL_SIZE;
    return size >= 0 && size <= MAX_CHOSEN_SIZE ? size : any;
}

static void unref_input(void *input) {
    g_ptr_array_unref(input);
}

GPtrArray *arguments_make(const Function *function) {
    GPtrArray *inputs = g_ptr_array_new_with_free_func(unref_input);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned wanted = SCALAR_INPUTS;
    for (guint i = 0; i < function->argument_count; i++)
        wanted = function_type(function, i)->rank ? SHAPED_INPUTS : wanted;
    int64_t total = 0;
    for (unsigned n = 0; n < wanted && (total < MAX_TOTAL_ELEMENTS || n < LEAST_INPUTS); n++) {
        Maker maker = {.function = function,
                       .random = random,
                       .mode = n <= ZEROS ? (Mode)n : MODES[(n - 2) % G_N_ELEMENTS(MODES)]};
        maker.size = function->argument_count ? choose_size(&maker) : 0;
        g_autoptr(GPtrArray) input = g_ptr_array_new_with_free_func(value_free);
        GString *text = g_string_new("");
        int64_t elements = 0;
        for (guint i = 0; i < function->argument_count; i++) {
            Value *value = make_value(&maker, function_type(function, i));
            g_ptr_array_add(input, value);
            elements += MAX(arguments_extent(value), MIN(value_count(value), G_MAXINT32));
            if (elements <= MAX_INPUT_ELEMENTS)
                value_print(value, text);
        }
        if (g_hash_table_add(seen, g_string_free(text, FALSE)) && elements <= MAX_INPUT_ELEMENTS) {
            g_ptr_array_add(inputs, g_steal_pointer(&input));
            total += elements;
        }
    }
    return inputs;
}
