#include "debugger/execute/type.h"

#include "ir/builder/term_list.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_VECTOR_ELEMENTS = 1 << 12, MAX_SPACE = 255 };

static const char *const SHAPES[] = {[VALUE_SCALAR] = "",
                                     [VALUE_VECTOR] = "vector<",
                                     [VALUE_TENSOR] = "tensor<",
                                     [VALUE_MEMREF] = "memref<"};

static const FloatFormat FORMATS[] = {
    {"f64", 64, 11, 1023, FLOAT_IEEE},
    {"f32", 32, 8, 127, FLOAT_IEEE},
    {"f16", 16, 5, 15, FLOAT_IEEE},
    {"bf16", 16, 8, 127, FLOAT_IEEE},
    {"f8E5M2", 8, 5, 15, FLOAT_IEEE},
    {"f8E4M3", 8, 4, 7, FLOAT_IEEE},
    {"f8E3M4", 8, 3, 3, FLOAT_IEEE},
    {"f8E4M3FN", 8, 4, 7, FLOAT_ONES_ARE_NAN},
    {"f8E5M2FNUZ", 8, 5, 16, FLOAT_MINUS_ZERO_IS_NAN},
    {"f8E4M3FNUZ", 8, 4, 8, FLOAT_MINUS_ZERO_IS_NAN},
    {"f8E4M3B11FNUZ", 8, 4, 11, FLOAT_MINUS_ZERO_IS_NAN},
    {"f8E8M0FNU", 8, 8, 127, FLOAT_EXPONENT_ONLY},
    {"f6E2M3FN", 6, 2, 1, FLOAT_ALL_FINITE},
    {"f6E3M2FN", 6, 3, 3, FLOAT_ALL_FINITE},
    {"f4E2M1FN", 4, 2, 1, FLOAT_ALL_FINITE},
};

static bool take(const char **rest, const char *word) {
    bool is_there = g_str_has_prefix(*rest, word);
    *rest += is_there ? strlen(word) : 0;
    return is_there;
}

/* Digits, or "?". */
static bool take_extent(const char **rest, int64_t *extent) {
    *extent = VALUE_DYNAMIC;
    if (!g_ascii_isdigit(**rest))
        return take(rest, "?");
    char *end = NULL;
    *extent = g_ascii_strtoll(*rest, &end, 10);
    *rest = end;
    return true;
}

static void read_element(const char *text, size_t length, ValueType *type) {
    if (length >= sizeof type->element)
        return;
    char whole[sizeof type->element];
    g_strlcpy(whole, text, length + 1);
    const char *rest = whole;
    type->is_complex = take(&rest, "complex<");
    size_t size = strcspn(rest, ">");
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (strlen(FORMATS[i].name) == size && g_str_has_prefix(rest, FORMATS[i].name))
            type->format = &FORMATS[i];
    int64_t width = 0;
    if (type->format)
        width = type->format->bits;
    else if (g_str_equal(rest, "index"))
        width = VALUE_WORD_BITS;
    else if (take(&rest, "i") || take(&rest, "si") || take(&rest, "ui"))
        take_extent(&rest, &width);
    type->bits = (unsigned)CLAMP(width, 0, G_MAXINT32);
    g_strlcpy(type->element, type->bits ? whole : "", sizeof type->element);
}

static void read_sizes(const char **rest, ValueType *type) {
    type->is_unranked = take(rest, "*x");
    for (int64_t size;; take(rest, "]"), take(rest, "x")) {
        bool is_scalable = take(rest, "[");
        if (!take_extent(rest, &size))
            return;
        if (type->rank == RUNTIME_MAX_RANK) {
            type->is_unranked = true;
            continue;
        }
        type->scalable |= (unsigned)is_scalable << type->rank;
        type->sizes[type->rank++] = is_scalable ? MIN(size, G_MAXINT32) * VALUE_VSCALE : size;
    }
}

static bool read_strides(const char *rest, ValueType *type) {
    for (unsigned i = 0; i < type->rank; i++, take(&rest, ", "))
        if (!take_extent(&rest, &type->strides[i]))
            return false;
    return take(&rest, "]") && (!take(&rest, ", offset: ") || take_extent(&rest, &type->offset));
}

/* A number, or a symbol of an affine map. */
static bool take_factor(const char **rest, int64_t *factor) {
    bool is_symbol = take(rest, "s");
    bool is_there = take_extent(rest, factor);
    *factor = is_symbol ? VALUE_DYNAMIC : *factor;
    return is_there;
}

/* A sum such as "d0 * s1 + s0 + d1" is strides and an offset in other words. */
static bool read_linear_map(const char *map, ValueType *type) {
    const char *rest = strstr(map, "-> (");
    if (!rest || !take(&rest, "-> ("))
        return false;
    do {
        int64_t dimension = 0;
        if (!take(&rest, "d")) {
            if (type->offset || !take_factor(&rest, &type->offset))
                return false;
            continue;
        }
        if (!take_extent(&rest, &dimension) || dimension < 0 || dimension >= type->rank)
            return false;
        type->strides[dimension] = 1;
        if (take(&rest, " * ") && !take_factor(&rest, &type->strides[dimension]))
            return false;
    } while (take(&rest, " + "));
    return *rest == ')';
}

/* A layout, a memory space or an encoding. */
static bool read_extra(const char *rest, ValueType *type) {
    if (type->shape != VALUE_MEMREF)
        return type->is_sparse = take(&rest, "#sparse_tensor.encoding");
    int64_t space = 0;
    if (take_extent(&rest, &space)) {
        type->space = (unsigned)CLAMP(space, 0, MAX_SPACE);
        return space == type->space;
    }
    type->is_strided = true;
    return take(&rest, "strided<[") ? read_strides(rest, type) : read_linear_map(rest, type);
}

ValueType value_type_read(const char *text) {
    ValueType type = {0};
    for (ValueShape shape = VALUE_VECTOR; shape <= VALUE_MEMREF && !type.shape; shape++)
        type.shape = take(&text, SHAPES[shape]) ? shape : VALUE_SCALAR;
    if (type.shape)
        read_sizes(&text, &type);
    const char *end = ir_list_find(text, ",>");
    read_element(text, (size_t)(end - text), &type);
    for (; take(&end, ", "); end = ir_list_find(end, ",>"))
        type.is_foreign |= !read_extra(end, &type);
    return type;
}

bool value_type_parse(const char *text, ValueType *type) {
    *type = value_type_read(text);
    return type->bits && type->bits <= VALUE_WORD_BITS && !type->is_foreign && !type->is_unranked &&
           (!type->is_complex || (type->bits > CHAR_BIT && !value_is_packed_in_vectors(type))) &&
           (type->shape != VALUE_VECTOR || value_type_count(type) <= MAX_VECTOR_ELEMENTS);
}

/* Whether all that `one` allows, `other` does. */
static bool extents_agree(const int64_t *one, const int64_t *other, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (one[i] != other[i] && other[i] != VALUE_DYNAMIC)
            return false;
    return true;
}

bool value_types_agree(const ValueType *one, const ValueType *other) {
    if (one->bits != other->bits || one->format != other->format ||
        one->is_complex != other->is_complex || one->rank != other->rank ||
        one->space != other->space || one->scalable != other->scalable ||
        !extents_agree(one->sizes, other->sizes, one->rank) ||
        (one->shape != other->shape && !(value_is_buffer(one) && value_is_buffer(other))))
        return false;
    return one->shape != VALUE_MEMREF ||
           (one->is_strided == other->is_strided && one->offset == other->offset &&
            extents_agree(one->strides, other->strides, one->rank));
}

bool value_type_is_split(const ValueType *whole, const ValueType *parts) {
    return whole->shape <= VALUE_VECTOR && parts->shape == VALUE_VECTOR && !whole->format &&
           !parts->format && !whole->is_complex && !value_is_index(whole) &&
           parts->bits >= CHAR_BIT && whole->bits == 2 * parts->bits &&
           parts->rank == whole->rank + 1 && parts->sizes[whole->rank] == 2 &&
           whole->scalable == parts->scalable &&
           extents_agree(whole->sizes, parts->sizes, whole->rank);
}

char *value_type_text(const ValueType *type, const char *element) {
    GString *text = g_string_new(SHAPES[type->shape]);
    for (unsigned i = 0; i < type->rank; i++)
        if (type->sizes[i] == VALUE_DYNAMIC)
            g_string_append(text, "?x");
        else
            g_string_append_printf(text, "%" PRId64 "x", type->sizes[i]);
    return g_string_free(g_string_append(g_string_append(text, element), type->shape ? ">" : ""),
                         FALSE);
}

int64_t value_type_count(const ValueType *type) {
    int64_t count = 1;
    for (unsigned i = 0; i < type->rank; i++) {
        if (type->sizes[i] == VALUE_DYNAMIC)
            return VALUE_DYNAMIC;
        if (__builtin_mul_overflow(count, type->sizes[i], &count))
            count = G_MAXINT64;
    }
    return count;
}

unsigned value_part_bytes(const ValueType *type) {
    unsigned bytes = 1;
    while (bytes < (type->bits + CHAR_BIT - 1) / CHAR_BIT)
        bytes *= 2;
    return bytes;
}

unsigned value_element_bytes(const ValueType *type) {
    return value_part_bytes(type) << type->is_complex;
}

static int fraction_bits(const FloatFormat *format) {
    return MAX((int)format->bits - (int)format->exponent_bits - 1, 0);
}

double float_epsilon(const FloatFormat *format) {
    return ldexp(1, -fraction_bits(format));
}

double float_from_bits(const FloatFormat *format, uint64_t bits) {
    int top = (1 << format->exponent_bits) - 1;
    if (format->specials == FLOAT_EXPONENT_ONLY)
        return (int)bits == top ? NAN : ldexp(1, (int)bits - format->bias);
    uint64_t sign = (uint64_t)1 << (format->bits - 1);
    uint64_t lead = (uint64_t)1 << fraction_bits(format);
    int exponent = (int)((bits & (sign - 1)) / lead);
    double size = ldexp((double)((exponent ? lead : 0) + (bits % lead)),
                        MAX(exponent, 1) - format->bias - fraction_bits(format));
    if (format->specials == FLOAT_IEEE && exponent == top)
        size = bits % lead ? NAN : INFINITY;
    if ((format->specials == FLOAT_ONES_ARE_NAN && (bits & (sign - 1)) == sign - 1) ||
        (format->specials == FLOAT_MINUS_ZERO_IS_NAN && bits == sign))
        size = NAN;
    return bits & sign ? -size : size;
}

static uint64_t nearest_of_all(const FloatFormat *format, double number) {
    uint64_t best = 0;
    double least = INFINITY;
    for (uint64_t bits = 0; bits < (uint64_t)1 << format->bits; bits++) {
        double each = float_from_bits(format, bits);
        if ((isnan(each) && isnan(number)) ||
            (each == number && !signbit(each) == !signbit(number)))
            return bits;
        if (fabs(each - number) < least)
            best = bits, least = fabs(each - number);
    }
    return best;
}

uint64_t float_to_bits(const FloatFormat *format, double number) {
    if (format->bits <= CHAR_BIT)
        return nearest_of_all(format, number);
    int width = fraction_bits(format);
    int top = (1 << format->exponent_bits) - 1;
    uint64_t sign = (uint64_t)(signbit(number) != 0) << (format->bits - 1);
    if (number == 0)
        return sign;
    int exponent = isfinite(number) ? MAX(ilogb(number) + format->bias, 1) : top;
    if (exponent >= top)
        return sign | ((uint64_t)top << width) | (((uint64_t)(isnan(number) != 0) << width) >> 1);
    /* The leading bit of a normal number carries into its exponent. */
    return sign | (((uint64_t)(exponent - 1) << width) +
                   (uint64_t)nearbyint(ldexp(fabs(number), width + format->bias - exponent)));
}
