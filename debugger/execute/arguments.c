#include "debugger/execute/arguments.h"

#include "debugger/execute/sizes.h"

#include <math.h>

enum {
    SEED = 1,
    SCALAR_INPUTS = 200,
    SHAPED_INPUTS = 42,
    DYNAMIC_INPUTS = 84,
    LEAST_INPUTS = 5,
    MAX_TOTAL_ELEMENTS = 1 << 19, /* over all the inputs of a function, if it can be helped */
    MAX_INPUT_ELEMENTS = 1 << 23,
    MAX_CHOSEN_ELEMENTS = 1 << 14, /* of an input, by irstep's choice of large sizes */
    POOL_COUNT = 61,               /* a prime, so that no two rows of a usual size are alike */
    MAX_DISTINCT = 256,
    COUNTING_PERIOD = 7,
    USUAL_SIZE = 4,
    MAX_SIZE = 9,
    MAX_CHOSEN_SIZE = 4200,
    TINY = 3,
    SMALL = 9,
    MEDIUM = 120,
    QUARTERS = 4,
    LOOP_INDEX_BITS = 17,
    HALF_WORD_BITS = 32,
    RARITY = 8,
    GROUP_COUNT = 32,
    SUBSCRIPT_TURNS = 7,
    FLUSH_DEPTH = 16,
    MENTIONED_INPUTS = 96,
    PAIRED_CONSTANTS = 5,
    ANSWERED_INPUTS = 24,
    FITTING_INPUTS = 360,
    MAX_FITTING_SIZE = 128,
    SPECIAL_INPUTS = 12,
    NARROW_BITS = 16,
    LONG_SIZE = 17,
    MAX_WHOLE_ELEMENTS = 1 << 17, /* of a value that does not repeat */
};

/* How the numbers of an input are chosen. */
typedef enum {
    COUNTING,
    ZEROS,
    COUNTING_DOWN,
    NATURAL,
    AROUND_ZERO,
    DISTINCT,    /* 0 to the count, shuffled */
    MOSTLY_ZERO, /* sums have few terms, and so little rounding */
    SMALL_MIX,
    MEDIUM_MIX,
    ROUGH, /* floats that use all their digits */
    CLOSE, /* floats a few last places apart */
    FAINT, /* floats far below 1 */
    SOME_EDGES,
    EDGES,
    MENTIONED, /* each of its own constants in turn, and what lies near them */
    TIES,      /* floats just beside the middle between two of a narrower type */
    FEW_TERMS, /* zeros but for some corners, so that the longest sum is exact in any order */
} Mode;

/* Their number has no factor in common with that of Sizing. */
static const Mode MODES[] = {AROUND_ZERO, ROUGH, MOSTLY_ZERO, NATURAL,    SMALL_MIX,  SOME_EDGES,
                             MEDIUM_MIX,  EDGES, CLOSE,       DISTINCT,   SOME_EDGES, NATURAL,
                             EDGES,       FAINT, SMALL_MIX,   SOME_EDGES, EDGES};

/* Several indices are seldom all within their bounds by chance, so some inputs keep them small. */
static const int SUBSCRIPTS[][2] = {{0, 1}, {0, 2}, {1, 2}};

/* How its dynamic sizes are. */
typedef enum { UNEQUAL, ONE_LARGE, ALL_EQUAL, ONE_LEAST, ONE_LARGE_TOO, ALL_LARGE, SIZINGS } Sizing;

typedef struct {
    double number;
    int places; /* how many units in the last place it is off */
} Near;

typedef struct {
    const Function *function;
    GRand *random;
    GArray *large_sizes; /* int64_t: those around its constants */
    guint large_turn, least_turn;
    int groups;
    GArray *integers, *floats; /* int64_t and Near: for MENTIONED */
    GPtrArray *inputs;
    GHashTable *seen; /* their contents */
    int64_t total;    /* of their elements */

    /* Of one input. */
    Mode mode;
    unsigned counter;
    int64_t sizes[GROUP_COUNT];
    bool heeds_ties, has_large_index, sets_globals;
    double corner;         /* where along a dimension FEW_TERMS has a number, besides at its end */
    const int *subscripts; /* the least and the greatest index, or NULL for any */
    GArray *fitting;       /* int64_t: if it has any, each index is one of them */
    bool has_parts;        /* a size that is expanded is the product of its parts */
    int64_t parts[VALUE_WORD_BITS + 1]; /* by argument, and last for any other */
} Maker;

static int between(Maker *maker, int least, int most) {
    return g_rand_int_range(maker->random, least, most + 1);
}

#define PICK(maker, table) ((table)[between((maker), 0, G_N_ELEMENTS(table) - 1)])

static bool wants_edge(Maker *maker, const ValueType *type) {
    int rarity = value_is_buffer(type) ? RARITY : 2;
    return maker->mode == EDGES || (maker->mode == SOME_EDGES && between(maker, 1, rarity) == 1);
}

static int64_t plain_integer(Maker *maker, const ValueType *type) {
    if (maker->mode == ZEROS && type->shape == VALUE_SCALAR)
        return 0;
    if (maker->mode == MENTIONED && maker->integers->len && !type->format)
        return op_number(maker->integers, maker->counter++ % maker->integers->len);
    switch (maker->mode) {
    case COUNTING:
    case ZEROS:
        return 1 + (maker->counter++ % COUNTING_PERIOD);
    case COUNTING_DOWN:
        return -1 - (int)(maker->counter++ % COUNTING_PERIOD);
    case NATURAL:
    case DISTINCT:
        return between(maker, 0, TINY);
    case MOSTLY_ZERO:
        return between(maker, 1, type->rank ? RARITY : 2) == 1 ? between(maker, 1, TINY) : 0;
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
    return constants->len ? op_number(constants, (guint)between(maker, 0, (int)constants->len - 1))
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

static int64_t pick_fitting(Maker *maker) {
    return op_number(maker->fitting, (guint)between(maker, 0, (int)maker->fitting->len - 1));
}

/* MLIR takes it that arithmetic on loop bounds and subscripts does not overflow. So where there
 * are any, just one index of an input is large, and only large enough not to fit 32 bits. */
static int64_t make_index(Maker *maker, const ValueType *type) {
    const Function *function = maker->function;
    bool is_bounded = function->has_memory || (function->traits & OP_LOOPS);
    if (maker->fitting->len)
        return pick_fitting(maker);
    if (maker->subscripts)
        return between(maker, maker->subscripts[0], maker->subscripts[1]);
    int64_t number = plain_integer(maker, type);
    if (wants_edge(maker, type) && !type->shape && !maker->has_large_index &&
        between(maker, 1, is_bounded ? RARITY : QUARTERS) == 1) {
        maker->has_large_index = true;
        return ((int64_t)1 << between(maker, HALF_WORD_BITS - 1, HALF_WORD_BITS)) +
               between(maker, 0, 2);
    }
    if (wants_edge(maker, type))
        number = (int64_t)edge_integer(maker, is_bounded ? LOOP_INDEX_BITS : VALUE_WORD_BITS);
    if (is_bounded)
        number %= 1 << LOOP_INDEX_BITS;
    return (function->traits & OP_NEEDS_NATURAL) && number < 0 ? -(number + 1) : number;
}

static int64_t make_integer(Maker *maker, const ValueType *type) {
    if (value_is_index(type))
        return make_index(maker, type);
    return wants_edge(maker, type) ? (int64_t)edge_integer(maker, type->bits)
                                   : plain_integer(maker, type);
}

static double edge_float(Maker *maker, const ValueType *type) {
    static const double edges[] = {-0.0, -0.0, 0.0, -0.5, 0.5,   1,   -1,
                                   1.5,  -1.5, 2.5, -2.5, -0.25, 255, 256};
    const FloatFormat *format = type->format;
    unsigned traits = maker->function->traits;
    double huge = ldexp(1, format->bias);
    const double extremes[] = {INFINITY, -INFINITY, NAN, 8388609, -4294967296.0, huge, -huge};
    /* Large numbers would overflow in some orders of a sum and not in others. */
    int last = traits & OP_ROUNDS_FREELY ? 2 : (int)G_N_ELEMENTS(extremes) - 1;
    /* LLVM widens a NaN that has no fraction to an infinity, where MLIR's expansion keeps it. */
    last = format->specials == FLOAT_EXPONENT_ONLY ? 1 : last;
    return !(traits & OP_FINITE_ONLY) && between(maker, 1, QUARTERS) == 1
               ? extremes[between(maker, 0, last)]
               : PICK(maker, edges);
}

/* Some processors flush a subnormal bf16, and so may a function that rounds freely. */
static double faint_float(Maker *maker, const ValueType *type) {
    const Function *function = maker->function;
    bool flushes = (function->traits & OP_ROUNDS_FREELY) ||
                   (function->narrowest && g_str_equal(function->narrowest->name, "bf16"));
    int deepest = flushes ? MIN(type->format->bias / 2, FLUSH_DEPTH) : type->format->bias + TINY;
    int depth = between(maker, 0, 1) ? deepest : between(maker, 1, MAX(deepest, 1));
    return ldexp(g_rand_double_range(maker->random, -2, 2), -depth);
}

/* Quarters keep sums and products exact, in whatever order they are taken. */
static double make_float(Maker *maker, const ValueType *type) {
    const double uneven = 1.1;
    if (maker->mode == MENTIONED && maker->floats->len) {
        Near near = g_array_index(maker->floats, Near, maker->counter++ % maker->floats->len);
        double number = near.number * (1 + (near.places * float_epsilon(type->format)));
        return fabs(number) < ldexp(1, type->format->bias) ? number : 0;
    }
    switch (maker->mode) {
    case ROUGH:
        return g_rand_double_range(maker->random, -QUARTERS, QUARTERS);
    case CLOSE:
        return uneven + (between(maker, 0, TINY) * float_epsilon(type->format));
    case FAINT:
        return faint_float(maker, type);
    case TIES:
        return 1 + ((between(maker, 0, TINY) + 0.5) * float_epsilon(maker->function->narrowest)) +
               ((between(maker, 0, 1) ? 1 : -1) * float_epsilon(type->format));
    default:
        return wants_edge(maker, type)
                   ? edge_float(maker, type)
                   : (double)plain_integer(maker, type) / (maker->mode >= SMALL_MIX ? QUARTERS : 1);
    }
}

/* Dimensions of one size have the same corners, so the factors of a product meet. */
static void fill_corners(Maker *maker, Value *value) {
    const ValueType *type = value->type;
    const int64_t *sizes = value->slot.dimensions;
    bool is_long = false;
    for (unsigned k = 0; k < type->rank; k++)
        is_long |= sizes[k] >= LONG_SIZE;
    for (int64_t i = 0; i < value_count(value) << type->is_complex; i++) {
        bool is_corner = is_long;
        int64_t rest = i >> type->is_complex;
        for (unsigned k = type->rank; is_corner && k-- > 0; rest /= sizes[k])
            is_corner = rest % sizes[k] == sizes[k] - 1 ||
                        rest % sizes[k] == (int64_t)(maker->corner * (double)sizes[k]);
        value_append(value, is_corner ? float_to_bits(type->format, between(maker, 1, 2)) : 0);
    }
}

static void fill(Maker *maker, Value *value) {
    const ValueType *type = value->type;
    int64_t count = MIN(value_count(value), MAX_INPUT_ELEMENTS);
    if (maker->mode == FEW_TERMS && type->format && count <= MAX_WHOLE_ELEMENTS) {
        fill_corners(maker, value);
        return;
    }
    if (maker->mode == DISTINCT && type->rank && !type->format && count <= MAX_DISTINCT) {
        uint64_t numbers[2 * MAX_DISTINCT];
        for (int i = 0; i < count << type->is_complex; i++) {
            int other = between(maker, 0, i);
            numbers[i] = other == i ? 0 : numbers[other];
            numbers[other] = (uint64_t)i;
        }
        for (int i = 0; i < count << type->is_complex; i++)
            value_append(value, numbers[i]);
        return;
    }
    for (int64_t i = 0; i < MIN(count, POOL_COUNT) << type->is_complex; i++)
        value_append(value, type->format ? float_to_bits(type->format, make_float(maker, type))
                                         : (uint64_t)make_integer(maker, type));
}

static int64_t size_for(const Maker *maker, SizeTie tie) {
    if (tie.fixed != VALUE_DYNAMIC && maker->heeds_ties)
        return tie.fixed;
    if (!tie.factor || !maker->has_parts)
        return maker->sizes[MAX(tie.group, 0) % GROUP_COUNT];
    int64_t size = tie.factor * (tie.has_others ? maker->parts[VALUE_WORD_BITS] : 1);
    for (unsigned i = 0; i < VALUE_WORD_BITS; i++)
        size = MIN(size * (tie.arguments >> i & 1 ? maker->parts[i] : 1), G_MAXINT32);
    return size;
}

/* Nothing ties the sizes of an unranked argument. */
static SizeTie tie_of(const Function *function, guint position, unsigned dimension) {
    return function_type(function, position)->is_unranked
               ? (SizeTie){(int)dimension, .fixed = VALUE_DYNAMIC}
               : sizes_at(function->sizes, position, dimension);
}

/* NULL if its rows would overlap by irstep's choice. */
static Value *make_value(Maker *maker, guint position) {
    const ValueType *type = function_type(maker->function, position);
    const GArray *ties = maker->function->sizes;
    Value *value = value_new(type);
    for (unsigned i = 0; i < type->rank; i++)
        value->slot.dimensions[i] = type->sizes[i] == VALUE_DYNAMIC
                                        ? size_for(maker, tie_of(maker->function, position, i))
                                        : type->sizes[i];
    if (!value_lay_out(value, maker->mode == COUNTING ? 0 : between(maker, 0, 1)) &&
        value_type_count(type) == VALUE_DYNAMIC) {
        value_free(value);
        return NULL;
    }
    SizeTie as_size = sizes_at(ties, position, SIZES_NUMBER);
    if (!type->shape && as_size.group >= 0 && maker->heeds_ties)
        value_append(value, (uint64_t)size_for(maker, as_size));
    else if (!type->shape && value_is_index(type) && maker->has_parts)
        value_append(value, (uint64_t)maker->parts[position % VALUE_WORD_BITS]);
    else
        fill(maker, value);
    return value;
}

/* A dynamic dimension often has to match a static one, or a constant, in ways that no tie shows. */
static int64_t choose_common_size(Maker *maker) {
    int64_t any = between(maker, 1, MAX_SIZE);
    int64_t mentioned = pick_constant(maker, any);
    const int64_t sizes[] = {any, any + MAX_SIZE, mentioned, mentioned, between(maker, 0, 1)};
    int64_t size = PICK(maker, sizes);
    return size >= 0 && size <= MAX_CHOSEN_SIZE ? size : any;
}

/* First one past each constant, which is where a second tile starts. Then the constant, one before
 * it, and one past its double. */
static int64_t next_large_size(Maker *maker) {
    const GArray *sizes = maker->large_sizes;
    guint turn = maker->large_turn++;
    int64_t size = op_number(sizes, turn % sizes->len);
    const int64_t around[] = {size + 1, size, size - 1, (2 * size) + 1};
    return around[turn / sizes->len % G_N_ELEMENTS(around)];
}

static void choose_sizes(Maker *maker, unsigned input) {
    Sizing sizing = (Sizing)(input % SIZINGS);
    int64_t common = input <= ZEROS ? USUAL_SIZE : 0;
    if (!common && (sizing == ALL_EQUAL || sizing == ALL_LARGE))
        common = sizing == ALL_EQUAL ? choose_common_size(maker) : next_large_size(maker);
    bool is_common = input <= ZEROS || sizing == ALL_EQUAL || sizing == ALL_LARGE;
    for (size_t i = 0; i < GROUP_COUNT; i++)
        maker->sizes[i] =
            is_common ? common : between(maker, 1, sizing == UNEQUAL ? MAX_SIZE : USUAL_SIZE);
    int64_t *chosen = &maker->sizes[between(maker, 0, MIN(maker->groups, GROUP_COUNT) - 1)];
    if (!is_common && sizing != UNEQUAL)
        *chosen = sizing == ONE_LEAST ? maker->least_turn++ % 2 : next_large_size(maker);
    maker->heeds_ties = input <= ZEROS || between(maker, 1, QUARTERS) > 1;
}

/* False if no size is dynamic, and no argument may be a size or a subscript. */
static bool plan_sizes(Maker *maker) {
    static const int64_t usual[] = {16, 64, 256};
    const Function *function = maker->function;
    for (guint i = 0; i < function->constants->len; i++) {
        int64_t constant = op_number(function->constants, i);
        if (constant >= USUAL_SIZE && constant <= MAX_CHOSEN_SIZE)
            g_array_append_val(maker->large_sizes, constant);
    }
    g_array_append_vals(maker->large_sizes, usual, G_N_ELEMENTS(usual));
    bool is_dynamic = false;
    for (guint i = 0; i < function->argument_count; i++) {
        is_dynamic |= value_type_count(function_type(function, i)) == VALUE_DYNAMIC ||
                      (function->has_memory && value_is_index(function_type(function, i)));
        for (unsigned k = 0; k < function_type(function, i)->rank; k++)
            maker->groups = MAX(maker->groups, tie_of(function, i, k).group + 1);
    }
    return is_dynamic;
}

static int64_t element_count(const GPtrArray *input, bool only_dynamic) {
    int64_t elements = 0;
    for (guint i = 0; i < input->len; i++) {
        const Value *value = input->pdata[i];
        if (!only_dynamic || value_type_count(value->type) == VALUE_DYNAMIC)
            elements += MAX(value_extent(value), MIN(value_count(value), G_MAXINT32));
    }
    return elements;
}

/* A comparison with one constant often follows the addition of another. */
static void list_mentioned(Maker *maker) {
    const GArray *constants = maker->function->constants;
    for (guint i = 0; i < constants->len; i++) {
        uint64_t one = (uint64_t)op_number(constants, i);
        g_array_append_vals(maker->integers, (uint64_t[]){one, one + 1, one - 1}, 3);
        for (guint k = 0; i < PAIRED_CONSTANTS && k < i; k++) {
            uint64_t other = (uint64_t)op_number(constants, k);
            g_array_append_vals(maker->integers,
                                (uint64_t[]){one - other, other - one, one + other}, 3);
        }
    }
    /* Large numbers would overflow in some orders of a sum and not in others. */
    double limit = maker->function->traits & OP_ROUNDS_FREELY ? G_MAXUINT16 : INFINITY;
    for (guint i = 0; i < maker->function->floats->len; i++) {
        double one = g_array_index(maker->function->floats, double, i);
        const Near near[] = {{one, 0}, {one, 1}, {one, -1}, {-one, 0}, {2 * one, 0}};
        if (one != 0 && fabs(one) < limit)
            g_array_append_vals(maker->floats, near, G_N_ELEMENTS(near));
    }
}

/* NULL if it is too large. */
static GPtrArray *make_values(Maker *maker, bool may_be_large) {
    g_autoptr(GPtrArray) input = g_ptr_array_new_with_free_func(value_free);
    for (guint i = 0; i < maker->function->argument_count; i++) {
        Value *value = make_value(maker, i);
        if (!value)
            return NULL;
        g_ptr_array_add(input, value);
    }
    for (guint i = 0; maker->sets_globals && i < function_public_globals(maker->function); i++) {
        Value *value = value_new(function_type(function_global(maker->function, i), 0));
        memcpy(value->slot.dimensions, value->type->sizes, sizeof value->type->sizes);
        value_lay_out(value, 0);
        fill(maker, value);
        g_ptr_array_add(input, value);
    }
    bool is_large = !may_be_large && element_count(input, true) > MAX_CHOSEN_ELEMENTS;
    return is_large || element_count(input, false) > MAX_INPUT_ELEMENTS ? NULL
                                                                        : g_steal_pointer(&input);
}

static Mode usual_mode(unsigned number) {
    return number <= COUNTING_DOWN ? (Mode)number : MODES[(number - NATURAL) % G_N_ELEMENTS(MODES)];
}

static GPtrArray *make_input(Maker *maker, unsigned number, Mode mode, unsigned counter) {
    const Function *function = maker->function;
    maker->mode = mode;
    maker->counter = counter;
    /* Two in a row, so that both a first call and a second have them. */
    maker->sets_globals = function->has_runtime && !function_is_main(function) && number / 2 % 2;
    maker->has_large_index = false;
    unsigned turn = number % SUBSCRIPT_TURNS;
    maker->subscripts =
        maker->function->has_memory && number >= LEAST_INPUTS && turn < G_N_ELEMENTS(SUBSCRIPTS)
            ? SUBSCRIPTS[turn]
            : NULL;
    choose_sizes(maker, number);
    return make_values(maker, number < LEAST_INPUTS);
}

static int64_t pick_factor(Maker *maker) {
    int64_t constant = pick_constant(maker, 2);
    return constant > 0 && constant <= MAX_FITTING_SIZE ? constant : 1;
}

/* An input has few different numbers, so that those which must agree often do. A slice wants small
 * indices in large sizes, and a reshape wants sizes that are products of indices and constants. */
static GPtrArray *make_fitting_input(Maker *maker, unsigned number) {
    static const Mode modes[] = {SMALL_MIX, NATURAL, AROUND_ZERO, ROUGH, DISTINCT};
    maker->mode = modes[number % G_N_ELEMENTS(modes)];
    maker->heeds_ties = true;
    bool is_roomy = number % TINY == 0;
    maker->has_parts = number % TINY == 1;
    for (size_t i = 0; i < G_N_ELEMENTS(maker->parts); i++)
        maker->parts[i] = between(maker, 1, TINY);
    int64_t unit = between(maker, 1, 2);
    int64_t one = pick_factor(maker);
    int64_t other = pick_factor(maker);
    const int64_t indices[] = {unit, is_roomy ? 0 : one, is_roomy ? one : other, other};
    g_array_set_size(maker->fitting, 0);
    g_array_append_vals(maker->fitting, indices, (guint)between(maker, 1, G_N_ELEMENTS(indices)));
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        const int64_t factors[] = {1, 1, 1, unit, one, other};
        int64_t size =
            is_roomy ? (2 * (one + other)) + between(maker, 0, TINY) : pick_fitting(maker);
        maker->sizes[i] = size * (is_roomy ? 1 : PICK(maker, factors));
    }
    return make_values(maker, false);
}

static GBytes *contents_of(const GPtrArray *input) {
    GByteArray *bytes = g_byte_array_new();
    for (guint i = 0; i < input->len; i++) {
        const Value *value = input->pdata[i];
        g_byte_array_append(bytes, (const guint8 *)&value->slot, sizeof value->slot);
        g_byte_array_append(bytes, value->elements->data, value->elements->len);
    }
    return g_byte_array_free_to_bytes(bytes);
}

static void unref_input(void *input) {
    g_ptr_array_unref(input);
}

static Maker start_making(const Function *function) {
    return (Maker){function,
                   g_rand_new_with_seed(SEED),
                   g_array_new(FALSE, FALSE, sizeof(int64_t)),
                   .groups = 1,
                   .integers = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                   .floats = g_array_new(FALSE, FALSE, sizeof(Near)),
                   .inputs = g_ptr_array_new_with_free_func(unref_input),
                   .seen = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, ir_bytes_unref, NULL),
                   .fitting = g_array_new(FALSE, FALSE, sizeof(int64_t))};
}

/* Returns the inputs. */
static GPtrArray *finish_making(Maker *maker) {
    g_rand_free(maker->random);
    g_array_unref(maker->large_sizes);
    g_array_unref(maker->integers);
    g_array_unref(maker->floats);
    g_array_unref(maker->fitting);
    g_hash_table_unref(maker->seen);
    return maker->inputs;
}

/* Whether a function with no body gives it something. */
static bool gets_answers(const Function *function) {
    for (guint i = 0; i < function->externals->len; i++) {
        const Function *external = function->externals->pdata[i];
        if (external->types->len > external->argument_count)
            return true;
    }
    return false;
}

/* It takes `input`, which may be NULL. */
static void keep(Maker *maker, GPtrArray *input) {
    if (input && (g_hash_table_add(maker->seen, contents_of(input)) ||
                  (maker->inputs->len < ANSWERED_INPUTS && gets_answers(maker->function)) ||
                  (maker->inputs->len == 1 && maker->function->has_private_state))) {
        maker->total += element_count(input, false);
        g_ptr_array_add(maker->inputs, input);
    } else if (input) {
        g_ptr_array_unref(input);
    }
}

static bool narrows_floats(const Function *function) {
    for (guint i = 0; function->narrowest && i < function->argument_count; i++)
        if (function_type(function, i)->format &&
            function_type(function, i)->bits > function->narrowest->bits)
            return true;
    return false;
}

/* In such a sum, rounding hides the loss of many terms. A constant or a function such as exp could
 * make terms of the zeros. */
static bool has_narrow_sum(const Function *function) {
    for (guint i = 0; i < function->floats->len; i++)
        if (g_array_index(function->floats, double, i) != 0)
            return false;
    return (function->traits & OP_ROUNDS_FREELY) == OP_REORDERS && function->narrowest &&
           function->narrowest->bits <= NARROW_BITS;
}

/* Makes two memrefs of one type the same buffer. It takes `input`, and gives NULL if it has none.
 */
static GPtrArray *share_buffer(GPtrArray *input, const Function *function, unsigned turn) {
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint later = 0; input && later < function->argument_count; later++) {
        const ValueType *type = function_type(function, later);
        for (guint first = 0; type->shape == VALUE_MEMREF && first < later; first++)
            if (value_types_agree(type, function_type(function, first)) &&
                value_types_agree(function_type(function, first), type))
                g_array_append_vals(pairs, (guint[]){first, later}, 2);
    }
    if (!pairs->len) {
        g_clear_pointer(&input, g_ptr_array_unref);
        return NULL;
    }
    const guint *pair = &g_array_index(pairs, guint, 2 * turn % pairs->len);
    const Value *first = input->pdata[pair[0]];
    Value *later = input->pdata[pair[1]];
    g_byte_array_unref(later->elements);
    *later = (Value){later->type, first->slot, g_byte_array_ref(first->elements), pair[0] + 1};
    return input;
}

guint arguments_shared(const GPtrArray *arguments) {
    for (guint i = 0; i < arguments->len; i++)
        if (((const Value *)arguments->pdata[i])->same_as)
            return i;
    return 0;
}

static void add_special_inputs(Maker *maker) {
    const Function *function = maker->function;
    int64_t most = maker->total + MAX_TOTAL_ELEMENTS;
    for (unsigned n = 0; n < SPECIAL_INPUTS && maker->total < most; n++) {
        maker->corner = (double)n / SPECIAL_INPUTS;
        if (has_narrow_sum(function))
            keep(maker, make_input(maker, LEAST_INPUTS + n, FEW_TERMS, 0));
        if (narrows_floats(function))
            keep(maker, make_input(maker, LEAST_INPUTS + n, TIES, 0));
    }
    bool may_share = function->has_runtime && !(function->traits & OP_NEEDS_DISTINCT);
    for (unsigned n = 0; may_share && n < SPECIAL_INPUTS && maker->total < most; n++)
        keep(maker, share_buffer(make_input(maker, LEAST_INPUTS + n, SMALL_MIX, 0), function, n));
}

GPtrArray *arguments_make(const Function *function) {
    Maker maker = start_making(function);
    list_mentioned(&maker);
    unsigned wanted = function->argument_count ? SCALAR_INPUTS : ANSWERED_INPUTS;
    for (guint i = 0; i < function->argument_count; i++)
        wanted = value_is_buffer(function_type(function, i)) ||
                         value_type_count(function_type(function, i)) > RARITY
                     ? SHAPED_INPUTS
                     : wanted;
    wanted = plan_sizes(&maker) ? DYNAMIC_INPUTS : wanted;
    unsigned more =
        MIN(MAX(maker.integers->len, maker.floats->len), MIN(wanted / 2, MENTIONED_INPUTS));
    for (unsigned n = 0;
         n < wanted + more && (maker.total < MAX_TOTAL_ELEMENTS || n < LEAST_INPUTS); n++)
        keep(&maker, n < wanted ? make_input(&maker, n, usual_mode(n), 0)
                                : make_input(&maker, n, MENTIONED, n - wanted));
    add_special_inputs(&maker);
    return finish_making(&maker);
}

GPtrArray *arguments_make_fitting(const Function *function) {
    Maker maker = start_making(function);
    unsigned wanted = plan_sizes(&maker) ? FITTING_INPUTS : 0;
    for (unsigned n = 0; n < wanted && maker.total < MAX_TOTAL_ELEMENTS; n++)
        keep(&maker, make_fitting_input(&maker, n));
    return finish_making(&maker);
}

GPtrArray *arguments_nearby(const Function *function, const GPtrArray *arguments, guint32 seed) {
    static const int places[] = {-2, -1, 1, 2};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Maker maker = {.random = random};
    GPtrArray *copies = g_ptr_array_new_with_free_func(value_free);
    for (guint i = 0; i < arguments->len; i++) {
        const Value *value = arguments->pdata[i];
        const FloatFormat *format = value->type->format;
        Value *copy = value_new(value->type);
        copy->slot = value->slot;
        copy->same_as = value->same_as;
        g_ptr_array_add(copies, copy);
        double epsilon =
            format ? fmax(float_epsilon(format), float_epsilon(function->narrowest)) : 0;
        for (unsigned at = 0; at < value_stored_count(value); at++)
            value_append(copy,
                         format ? float_to_bits(format, value_float(value, at) *
                                                            (1 + (PICK(&maker, places) * epsilon)))
                                : value_bits(value, at));
    }
    return copies;
}
