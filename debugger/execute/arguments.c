#include "debugger/execute/arguments.h"

#include "debugger/execute/maker.h"
#include "debugger/execute/sizes.h"

#include <math.h>

enum {
    SEED = 1,
    SCALAR_INPUTS = 200,
    SHAPED_INPUTS = 42,
    DYNAMIC_INPUTS = 84,
    LEAST_INPUTS = 5,
    MAX_TOTAL_ELEMENTS = 1 << 19,  /* over all the inputs of a function, if it can be helped */
    MAX_CHOSEN_ELEMENTS = 1 << 14, /* of an input, by irstep's choice of large sizes */
    USUAL_SIZE = 4,
    MAX_SIZE = 9,
    SUBSCRIPT_TURNS = 7,
    MENTIONED_INPUTS = 96,
    ANSWERED_INPUTS = 24,
    FITTING_INPUTS = 360,
    MAX_FITTING_SIZE = 128,
    SPECIAL_INPUTS = 12,
    NARROW_BITS = 16,
};

/* Their number has no factor in common with that of Sizing. */
static const Mode MODES[] = {AROUND_ZERO, ROUGH, MOSTLY_ZERO, NATURAL,    SMALL_MIX,  SOME_EDGES,
                             MEDIUM_MIX,  EDGES, CLOSE,       DISTINCT,   SOME_EDGES, NATURAL,
                             EDGES,       FAINT, SMALL_MIX,   SOME_EDGES, EDGES};

/* Several indices are seldom all within their bounds by chance, so some inputs keep them small. */
static const int SUBSCRIPTS[][2] = {{0, 1}, {0, 2}, {1, 2}};

/* How its dynamic sizes are. */
typedef enum { UNEQUAL, ONE_LARGE, ALL_EQUAL, ONE_LEAST, ONE_LARGE_TOO, ALL_LARGE, SIZINGS } Sizing;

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
        numbers_fill(maker, value);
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
        numbers_fill(maker, value);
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
    maker->subscripts = maker->function->has_memory && number >= LEAST_INPUTS && mode != WIDE &&
                                turn < G_N_ELEMENTS(SUBSCRIPTS)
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

static bool rounds_arguments(const Function *function) {
    for (guint i = 0; function->narrowest && i < function->argument_count; i++)
        if (function_type(function, i)->bits > function->narrowest->bits)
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
    if (!input || !pairs->len) {
        g_clear_pointer(&input, g_ptr_array_unref);
        return NULL;
    }
    const guint *pair = &g_array_index(pairs, guint, 2 * turn % pairs->len);
    const Value *first = input->pdata[pair[0]];
    Value *later = input->pdata[pair[1]];
    g_byte_array_unref(later->elements);
    *later = (Value){later->type, first->slot, g_byte_array_ref(first->elements),
                     .same_as = pair[0] + 1};
    return input;
}

guint arguments_shared(const GPtrArray *arguments) {
    for (guint i = 0; i < arguments->len; i++)
        if (((const Value *)arguments->pdata[i])->same_as)
            return i;
    return 0;
}

/* How many combinations its flags, its narrow numbers and its subscripts have, up to a limit. */
static unsigned turn_count(const Function *function) {
    unsigned count = 1;
    for (guint i = 0; i < function->argument_count; i++)
        count = MIN(count * numbers_radix(function, function_type(function, i)), MAKER_TURNS);
    return count > 1 ? count : 0;
}

/* The usual inputs of a function with few arguments are mostly the same, and leave room. */
static void add_special_inputs(Maker *maker, unsigned wanted) {
    const Function *function = maker->function;
    int64_t most = maker->total + MAX_TOTAL_ELEMENTS;
    for (unsigned n = 0; n < SPECIAL_INPUTS && maker->total < most; n++) {
        maker->corner = (double)n / SPECIAL_INPUTS;
        if (has_narrow_sum(function))
            keep(maker, make_input(maker, LEAST_INPUTS + n, FEW_TERMS, 0));
        if (rounds_arguments(function))
            keep(maker, make_input(maker, LEAST_INPUTS + n, TIES, 0));
    }
    wanted = MAX(wanted, maker->inputs->len + SPECIAL_INPUTS);
    for (unsigned n = 0; n < wanted && maker->inputs->len < wanted && maker->total < most; n++)
        keep(maker, make_input(maker, LEAST_INPUTS + n, WIDE, 0));
    for (unsigned n = 0; n < turn_count(function) && maker->total < most; n++)
        keep(maker, make_input(maker, LEAST_INPUTS, IN_TURN, n));
    bool may_share = function->has_runtime && !(function->traits & OP_NEEDS_DISTINCT);
    for (unsigned n = 0; may_share && n < SPECIAL_INPUTS && maker->total < most; n++)
        keep(maker, share_buffer(make_input(maker, LEAST_INPUTS + n, SMALL_MIX, 0), function, n));
}

GPtrArray *arguments_make(const Function *function) {
    Maker maker = start_making(function);
    numbers_list_mentioned(&maker);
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
    add_special_inputs(&maker, wanted);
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
