#include "debugger/execute/maker.h"

#include <math.h>

enum {
    POOL_COUNT = 61, /* a prime, so that no two rows of a usual size are alike */
    MAX_DISTINCT = 256,
    COUNTING_PERIOD = 7,
    SMALL = 9,
    MEDIUM = 120,
    LOOP_INDEX_BITS = 17,
    HALF_WORD_BITS = 32,
    FLUSH_DEPTH = 16,
    PAIRED_CONSTANTS = 5,
    LONG_SIZE = 17,
    MAX_WHOLE_ELEMENTS = 1 << 17, /* of a value that does not repeat */
};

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

static uint64_t edge_integer(Maker *maker, unsigned bits) {
    uint64_t least = (uint64_t)1 << (bits - 1);
    uint64_t power = (uint64_t)1 << between(maker, 0, (int)bits - 1);
    uint64_t mentioned = (uint64_t)pick_constant(maker, bits);
    const uint64_t edges[] = {
        least, least, least - 1, least - 1, least + 1, UINT64_MAX, UINT64_MAX,    0,
        1,     2,     power,     power - 1, 0 - power, mentioned,  mentioned + 1, mentioned - 1};
    return PICK(maker, edges);
}

static uint64_t wide_integer(Maker *maker, unsigned bits) {
    uint64_t number = (uint64_t)g_rand_int(maker->random) << HALF_WORD_BITS;
    number |= g_rand_int(maker->random);
    number >>= VALUE_WORD_BITS - (between(maker, 0, 1) ? (int)bits : between(maker, 1, (int)bits));
    return between(maker, 0, TINY) ? number : ~number;
}

/* Rounding it to a double first would put it just on the tie. */
static uint64_t tied_integer(Maker *maker, unsigned bits) {
    uint64_t top = (uint64_t)1 << (MAX(bits, 2) - 2);
    return top + (uint64_t)((double)top * float_epsilon(maker->function->narrowest) / 2) + 1;
}

unsigned numbers_radix(const Function *function, const ValueType *type) {
    if (type->shape || type->is_complex)
        return 1;
    if (!value_is_index(type))
        return type->bits <= CHAR_BIT ? 1U << type->bits : 1;
    int64_t longest = 0;
    for (guint i = 0; i < function->constants->len; i++)
        if (op_number(function->constants, i) <= MAKER_TURNS)
            longest = MAX(longest, op_number(function->constants, i));
    return (unsigned)longest + 1;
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
    if (maker->mode == WIDE) {
        int64_t most = pick_constant(maker, SMALL);
        number = is_bounded ? between(maker, 0, (int)CLAMP(most, 1, MAX_CHOSEN_SIZE))
                            : (int64_t)wide_integer(maker, VALUE_WORD_BITS);
    }
    if (is_bounded)
        number %= 1 << LOOP_INDEX_BITS;
    return (function->traits & OP_NEEDS_NATURAL) && number < 0 ? -(number + 1) : number;
}

static int64_t make_integer(Maker *maker, const ValueType *type) {
    if (value_is_index(type))
        return make_index(maker, type);
    /* It may be a loop's bound. */
    if (maker->mode == WIDE && !type->shape && (maker->function->traits & OP_LOOPS))
        return between(maker, 0, MEDIUM);
    if (maker->mode == WIDE)
        return (int64_t)wide_integer(maker, type->bits);
    if (maker->mode == TIES)
        return (int64_t)tied_integer(maker, type->bits);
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

/* Large numbers would overflow in some orders of a sum and not in others. */
static double wide_float(Maker *maker, const ValueType *type) {
    bool is_free = maker->function->traits & (OP_ROUNDS_FREELY | OP_FINITE_ONLY);
    int most = MIN(type->format->bias - 1, is_free ? 2 : VALUE_WORD_BITS);
    return ldexp(g_rand_double_range(maker->random, -2, 2), between(maker, -abs(most), abs(most)));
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
    case WIDE:
        return wide_float(maker, type);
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

void numbers_fill(Maker *maker, Value *value) {
    const ValueType *type = value->type;
    int64_t count = MIN(value_count(value), MAX_INPUT_ELEMENTS);
    if (maker->mode == FEW_TERMS && type->format && count <= MAX_WHOLE_ELEMENTS) {
        fill_corners(maker, value);
        return;
    }
    unsigned radix = maker->mode == IN_TURN ? numbers_radix(maker->function, type) : 1;
    if (radix > 1) {
        value_append(value, maker->counter % radix);
        maker->counter /= radix;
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

/* A comparison with one constant often follows the addition of another. */
void numbers_list_mentioned(Maker *maker) {
    const GArray *constants = maker->function->constants;
    for (guint i = 0; i < constants->len; i++) {
        uint64_t one = (uint64_t)op_number(constants, i);
        g_array_append_vals(maker->integers, (uint64_t[]){one, one + 1, one - 1}, 3);
        for (guint k = 0; i < PAIRED_CONSTANTS && k < i; k++) {
            uint64_t other = (uint64_t)op_number(constants, k);
            g_array_append_vals(maker->integers,
                                (uint64_t[]){one - other, other - one, one + other}, 3);
            uint64_t quotient = MAX(one, other) / MAX(MIN(one, other), 1);
            g_array_append_val(maker->integers, quotient);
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
