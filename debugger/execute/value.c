#include "debugger/execute/value.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_PRINTED_ELEMENTS = 64, GAP_BEFORE = 3 };

Value *value_new(const ValueType *type) {
    Value *value = g_new(Value, 1);
    *value = (Value){.type = type, .elements = g_byte_array_new()};
    return value;
}

void value_free(void *value) {
    g_byte_array_unref(((Value *)value)->elements);
    g_free(value);
}

static ValueType with_true_sizes(const Value *value) {
    ValueType type = *value->type;
    memcpy(type.sizes, value->slot.dimensions, type.rank * sizeof *type.sizes);
    return type;
}

int64_t value_count(const Value *value) {
    ValueType type = with_true_sizes(value);
    return value_type_count(&type);
}

bool value_lay_out(Value *value, int gap) {
    const ValueType *type = value->type;
    const int64_t *sizes = value->slot.dimensions;
    int64_t *strides = value->slot.dimensions + type->rank;
    value->slot.offset = type->offset == VALUE_DYNAMIC ? gap * GAP_BEFORE : type->offset;
    int64_t span = 1;
    for (unsigned i = type->rank; i-- > 0;) {
        strides[i] = span;
        if (type->is_strided)
            strides[i] =
                type->strides[i] == VALUE_DYNAMIC ? span + gap : MIN(type->strides[i], G_MAXINT32);
        span = MIN(MAX(span, strides[i] * MIN(sizes[i], G_MAXINT32)), G_MAXINT32);
    }
    for (unsigned i = 0; i < type->rank; i++)
        for (unsigned k = 0; k < type->rank; k++)
            if (i != k && sizes[i] > 1 && sizes[k] > 1 && strides[i] <= strides[k] &&
                strides[i] * MIN(sizes[i], G_MAXINT32) > strides[k])
                return false;
    return true;
}

int64_t value_extent(const Value *value) {
    unsigned rank = value->type->rank;
    double extent = (double)value->slot.offset + 1;
    for (unsigned i = 0; i < rank; i++)
        extent += (double)MAX(value->slot.dimensions[i] - 1, 0) *
                  (double)value->slot.dimensions[rank + i];
    return (int64_t)MIN(extent, (double)G_MAXINT32);
}

unsigned value_stored_count(const Value *value) {
    return value->elements->len / value_part_bytes(value->type);
}

static uint64_t low_bits(uint64_t bits, unsigned count) {
    return count < VALUE_WORD_BITS ? bits & (((uint64_t)1 << count) - 1) : bits;
}

/* Where, in a uint64_t, its low `bytes` lie. */
static size_t low_offset(unsigned bytes) {
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? 0 : sizeof(uint64_t) - bytes;
}

uint64_t value_bits(const Value *value, unsigned position) {
    unsigned bytes = value_part_bytes(value->type);
    uint64_t bits = 0;
    memcpy((char *)&bits + low_offset(bytes), value->elements->data + ((size_t)position * bytes),
           bytes);
    return low_bits(bits, value->type->bits);
}

double value_float(const Value *value, unsigned position) {
    return float_from_bits(value->type->format, value_bits(value, position));
}

void value_append(Value *value, uint64_t bits) {
    unsigned bytes = value_part_bytes(value->type);
    bits = low_bits(bits, value->type->bits);
    g_byte_array_append(value->elements, (const guint8 *)&bits + low_offset(bytes), bytes);
}

static void print_float(const ValueType *type, double number, GString *out) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, type->bits == VALUE_WORD_BITS ? "%.17g" : "%.9g", number);
    g_string_append_printf(out, "%s%s", isnan(number) ? "nan" : text,
                           strpbrk(text, ".en") ? "" : ".0");
}

/* For MLIR's parser a float is given by its bits, which is the only way to spell a NaN. */
static void print_number(const Value *value, unsigned position, bool is_for_parser, GString *out) {
    const ValueType *type = value->type;
    uint64_t bits = value_bits(value, position);
    unsigned spare = VALUE_WORD_BITS - type->bits;
    if (type->format && is_for_parser)
        g_string_append_printf(out, "0x%" PRIX64, bits);
    else if (type->format)
        print_float(type, value_float(value, position), out);
    else if (type->bits == 1 && !is_for_parser)
        g_string_append(out, bits ? "true" : "false");
    else if (*type->element == 'u' || type->bits == 1)
        g_string_append_printf(out, "%" PRIu64, bits);
    else
        g_string_append_printf(out, "%" PRId64, (int64_t)(bits << spare) >> spare);
}

static void print_element(const Value *value, unsigned position, bool is_for_parser, GString *out) {
    if (!value->type->is_complex) {
        print_number(value, position, is_for_parser, out);
        return;
    }
    print_number(value, 2 * position, is_for_parser, g_string_append_c(out, '('));
    print_number(value, (2 * position) + 1, is_for_parser, g_string_append(out, ", "));
    g_string_append_c(out, ')');
}

static unsigned stored_elements(const Value *value) {
    return value_stored_count(value) >> value->type->is_complex;
}

void value_print_element(const Value *value, unsigned position, GString *out) {
    print_element(value, position, false, out);
}

void value_print_position(const Value *value, unsigned position, GString *out) {
    g_string_append_c(out, '[');
    gssize start = (gssize)out->len;
    int64_t rest = value->skipped + position;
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

static void print_elements(const Value *value, unsigned count, bool is_for_parser, GString *out) {
    for (unsigned i = 0; i < count; i++) {
        print_brackets(value, value->skipped + i, '[', g_string_append(out, i ? ", " : ""));
        print_element(value, i % stored_elements(value), is_for_parser, out);
        print_brackets(value, value->skipped + i + 1, ']', out);
    }
}

static void print_type(const Value *value, GString *out) {
    ValueType type = with_true_sizes(value);
    g_autoptr(GString) inner = g_string_new(type.element);
    /* A result's layout is not reported, and has no strides. */
    if (type.is_strided && type.rank && value->slot.dimensions[type.rank]) {
        for (unsigned i = 0; i < type.rank; i++)
            g_string_append_printf(inner, "%s%" PRId64, i ? ", " : ", strided<[",
                                   value->slot.dimensions[type.rank + i]);
        g_string_append_printf(inner, "], offset: %" PRId64 ">", value->slot.offset);
    }
    g_autofree char *text = value_type_text(&type, inner->str);
    g_string_append(out, text);
}

void value_print(const Value *value, GString *out) {
    int64_t count = value_count(value);
    unsigned shown = MIN(stored_elements(value), MAX_PRINTED_ELEMENTS);
    print_elements(value, shown, false, g_string_append(out, value->skipped ? "..., " : ""));
    g_string_append(out, count == 0 ? "[]" : "");
    print_type(value, g_string_append(out, shown < count ? ", ... : " : " : "));
}

char *value_text(const Value *value) {
    GString *text = g_string_new("");
    value_print(value, text);
    return g_string_free(text, FALSE);
}

char *value_attribute(const Value *value) {
    const ValueType *type = value->type;
    GString *text = g_string_new(type->shape ? "dense<" : "");
    if (type->is_complex && type->format && !type->shape) {
        g_string_printf(text, "[0x%" PRIX64 " : %s, 0x%" PRIX64 " : %s]", value_bits(value, 0),
                        type->format->name, value_bits(value, 1), type->format->name);
    } else {
        print_elements(value, (unsigned)value_count(value), true, text);
        print_type(value, g_string_append(text, type->shape ? "> : " : " : "));
    }
    return g_string_free(text, FALSE);
}
