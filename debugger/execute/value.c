#include "debugger/execute/value.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_PRINTED_ELEMENTS = 64, MAX_VECTOR_ELEMENTS = 1 << 12, WORD_BITS = 64 };

static const char *const SHAPES[] = {[VALUE_SCALAR] = "",
                                     [VALUE_VECTOR] = "vector",
                                     [VALUE_TENSOR] = "tensor",
                                     [VALUE_MEMREF] = "memref"};

static const struct {
    const char *name;
    unsigned bits, exponent_bits;
} NAMED_ELEMENTS[] = {
    {"index", 64, 0}, {"f16", 16, 5}, {"bf16", 16, 8}, {"f32", 32, 8}, {"f64", 64, 11}};

static bool parse_element(const char *text, ValueType *type) {
    g_strlcpy(type->element, text, sizeof type->element);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMED_ELEMENTS); i++) {
        if (g_str_equal(text, NAMED_ELEMENTS[i].name)) {
            type->bits = NAMED_ELEMENTS[i].bits;
            type->exponent_bits = NAMED_ELEMENTS[i].exponent_bits;
            return true;
        }
    }
    text += *text == 's' || *text == 'u';
    guint64 bits = 0;
    if (*text != 'i' || !g_ascii_string_to_unsigned(text + 1, 10, 1, WORD_BITS, &bits, NULL))
        return false;
    type->bits = (unsigned)bits;
    /* Lowerings disagree on how other widths lie in memory. */
    return !value_is_buffer(type) || bits == 1 ||
           bits == (guint64)value_element_bytes(type) * CHAR_BIT;
}

/* Reads "2x?x" or "4, ?". Returns how many there are, which may be more than it stored. */
static unsigned parse_extents(const char *text, int64_t *extents) {
    unsigned count = 0;
    for (; *text; count++) {
        if (count < RUNTIME_MAX_RANK)
            extents[count] = *text == '?' ? VALUE_DYNAMIC : g_ascii_strtoll(text, NULL, 10);
        text += strspn(text, G_CSET_DIGITS "?");
        text += strspn(text, "x, ");
    }
    return count;
}

static bool fits_registers(const ValueType *type) {
    double count = 1;
    for (unsigned i = 0; i < type->rank; i++)
        count *= (double)type->sizes[i];
    return count <= MAX_VECTOR_ELEMENTS;
}

bool value_type_parse(const char *text, ValueType *type) {
    *type = (ValueType){0};
    if (!strchr(text, '<'))
        return parse_element(text, type);
    g_auto(GStrv) parts =
        g_regex_split_simple("^(vector|tensor|memref)<((?:(?:\\d{1,9}|\\?)x)*)(\\w+)"
                             "(, strided<\\[([\\d?, ]*)\\](?:, offset: (\\d{1,9}|\\?))?>)?>()$",
                             text, G_REGEX_RAW, 0);
    enum { SHAPE = 1, SIZES, ELEMENT, LAYOUT, STRIDES, OFFSET };
    if (g_strv_length(parts) <= OFFSET)
        return false;
    while (!g_str_equal(SHAPES[type->shape], parts[SHAPE]))
        type->shape++;
    type->rank = parse_extents(parts[SIZES], type->sizes);
    type->is_strided = *parts[LAYOUT] != '\0';
    parse_extents(parts[STRIDES], type->strides);
    parse_extents(parts[OFFSET], &type->offset);
    return type->rank <= RUNTIME_MAX_RANK && parse_element(parts[ELEMENT], type) &&
           (type->shape != VALUE_VECTOR || fits_registers(type));
}

bool value_types_agree(const ValueType *one, const ValueType *other) {
    if (one->bits != other->bits || one->exponent_bits != other->exponent_bits ||
        one->rank != other->rank ||
        (one->shape != other->shape && !(value_is_buffer(one) && value_is_buffer(other))))
        return false;
    for (unsigned i = 0; i < one->rank; i++)
        if (one->sizes[i] != other->sizes[i] && other->sizes[i] != VALUE_DYNAMIC)
            return false;
    return one->shape != VALUE_MEMREF ||
           (one->is_strided == other->is_strided && one->offset == other->offset &&
            memcmp(one->strides, other->strides, sizeof one->strides) == 0);
}

unsigned value_element_bytes(const ValueType *type) {
    unsigned bytes = 1;
    while (bytes * CHAR_BIT < type->bits)
        bytes *= 2;
    return bytes;
}

Value *value_new(const ValueType *type) {
    Value *value = g_new(Value, 1);
    *value = (Value){.type = type, .elements = g_byte_array_new()};
    return value;
}

void value_free(void *value) {
    g_byte_array_unref(((Value *)value)->elements);
    g_free(value);
}

int64_t value_count(const Value *value) {
    int64_t count = 1;
    for (unsigned i = 0; i < value->type->rank; i++)
        if (__builtin_mul_overflow(count, value->slot.dimensions[i], &count))
            return G_MAXINT64;
    return count;
}

unsigned value_stored_count(const Value *value) {
    return value->elements->len / value_element_bytes(value->type);
}

static uint64_t low_bits(uint64_t bits, unsigned count) {
    return count < WORD_BITS ? bits & (((uint64_t)1 << count) - 1) : bits;
}

/* Where, in a uint64_t, its low `bytes` lie. */
static size_t low_offset(unsigned bytes) {
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : sizeof(uint64_t) - bytes;
}

uint64_t value_bits(const Value *value, unsigned position) {
    unsigned bytes = value_element_bytes(value->type);
    uint64_t bits = 0;
    memcpy((char *)&bits + low_offset(bytes), value->elements->data + ((size_t)position * bytes),
           bytes);
    return low_bits(bits, value->type->bits);
}

void value_append(Value *value, uint64_t bits) {
    unsigned bytes = value_element_bytes(value->type);
    bits = low_bits(bits, value->type->bits);
    g_byte_array_append(value->elements, (const guint8 *)&bits + low_offset(bytes), bytes);
}

double value_float_from_bits(const ValueType *type, uint64_t bits) {
    int fraction_bits = (int)(type->bits - type->exponent_bits) - 1;
    int top = (1 << type->exponent_bits) - 1;
    int exponent = (int)low_bits(bits >> fraction_bits, type->exponent_bits);
    uint64_t fraction = low_bits(bits, (unsigned)fraction_bits);
    uint64_t lead = exponent ? (uint64_t)1 << fraction_bits : 0;
    double size = ldexp((double)(lead + fraction), MAX(exponent, 1) - (top / 2) - fraction_bits);
    if (exponent == top)
        size = fraction ? NAN : INFINITY;
    return bits >> (type->bits - 1) ? -size : size;
}

uint64_t value_float_to_bits(const ValueType *type, double number) {
    int fraction_bits = (int)(type->bits - type->exponent_bits) - 1;
    int top = (1 << type->exponent_bits) - 1;
    uint64_t sign = (uint64_t)(signbit(number) != 0) << (type->bits - 1);
    int exponent = 0;
    double fraction = frexp(fabs(number), &exponent);
    exponent += (top / 2) - 1;
    if (!isfinite(number) || exponent >= top)
        return sign | ((uint64_t)top << fraction_bits) |
               ((uint64_t)(isnan(number) != 0) << (fraction_bits - 1));
    if (number == 0 || exponent < 1)
        return sign;
    return sign | ((uint64_t)exponent << fraction_bits) |
           low_bits((uint64_t)ldexp(fraction, fraction_bits + 1), (unsigned)fraction_bits);
}

static void print_float(const ValueType *type, uint64_t bits, GString *out) {
    double number = value_float_from_bits(type, bits);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, type->bits == WORD_BITS ? "%.17g" : "%.9g", number);
    g_string_append_printf(out, "%s%s", isnan(number) ? "nan" : text,
                           strpbrk(text, ".en") ? "" : ".0");
}

void value_print_element(const Value *value, unsigned position, GString *out) {
    const ValueType *type = value->type;
    uint64_t bits = value_bits(value, position);
    unsigned spare = WORD_BITS - type->bits;
    if (type->exponent_bits)
        print_float(type, bits, out);
    else if (type->bits == 1)
        g_string_append(out, bits ? "true" : "false");
    else if (*type->element == 'u')
        g_string_append_printf(out, "%" PRIu64, bits);
    else
        g_string_append_printf(out, "%" PRId64, (int64_t)(bits << spare) >> spare);
}

void value_print_position(const Value *value, unsigned position, GString *out) {
    g_string_append_c(out, '[');
    gssize start = (gssize)out->len;
    int64_t rest = position;
    for (unsigned i = value->type->rank; i-- > 0; rest /= value->slot.dimensions[i]) {
        g_autofree char *index =
            g_strdup_printf("%s%" PRId64, i ? ", " : "", rest % value->slot.dimensions[i]);
        g_string_insert(out, start, index);
    }
    g_string_append_c(out, ']');
}

/* One bracket for each dimension that has a boundary before the element at `position`. */
static void print_brackets(const Value *value, int64_t position, char bracket, GString *out) {
    int64_t span = 1;
    for (unsigned i = value->type->rank; i-- > 0;) {
        span *= value->slot.dimensions[i];
        if (position % span == 0)
            g_string_append_c(out, bracket);
    }
}

static void print_type(const Value *value, GString *out) {
    const ValueType *type = value->type;
    bool is_shaped = type->shape != VALUE_SCALAR;
    g_string_append_printf(out, "%s%s", SHAPES[type->shape], is_shaped ? "<" : "");
    for (unsigned i = 0; i < type->rank; i++)
        g_string_append_printf(out, "%" PRId64 "x", value->slot.dimensions[i]);
    g_string_append(out, type->element);
    /* A result's layout is not reported, and has no strides. */
    if (type->is_strided && type->rank && value->slot.dimensions[type->rank]) {
        for (unsigned i = 0; i < type->rank; i++)
            g_string_append_printf(out, "%s%" PRId64, i ? ", " : ", strided<[",
                                   value->slot.dimensions[type->rank + i]);
        g_string_append_printf(out, "], offset: %" PRId64 ">", value->slot.offset);
    }
    g_string_append(out, is_shaped ? ">" : "");
}

void value_print(const Value *value, GString *out) {
    int64_t count = value_count(value);
    unsigned shown = MIN(value_stored_count(value), MAX_PRINTED_ELEMENTS);
    for (unsigned i = 0; i < shown; i++) {
        g_string_append(out, i ? ", " : "");
        print_brackets(value, i, '[', out);
        value_print_element(value, i, out);
        print_brackets(value, i + 1, ']', out);
    }
    g_string_append(out, count == 0 ? "[]" : "");
    g_string_append(out, shown < count ? ", ... : " : " : ");
    print_type(value, out);
}

char *value_text(const Value *value) {
    GString *text = g_string_new("");
    value_print(value, text);
    return g_string_free(text, FALSE);
}
