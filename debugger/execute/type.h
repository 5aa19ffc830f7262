/* MLIR's built-in types, read from their text. */
#ifndef DEBUGGER_EXECUTE_TYPE_H
#define DEBUGGER_EXECUTE_TYPE_H

#include "debugger/execute/runtime/runtime.h"

#include <glib.h>
#include <stdbool.h>

typedef enum { VALUE_SCALAR, VALUE_VECTOR, VALUE_TENSOR, VALUE_MEMREF } ValueShape;

enum { VALUE_VSCALE = 2 }; /* of the machine that irstep takes a scalable vector to be for */
enum { VALUE_DYNAMIC = -1, VALUE_ELEMENT_NAME_BYTES = 32, VALUE_WORD_BITS = 64 };

/* Which bits are no finite number. */
typedef enum {
    FLOAT_IEEE,
    FLOAT_ONES_ARE_NAN,
    FLOAT_MINUS_ZERO_IS_NAN,
    FLOAT_ALL_FINITE,
    FLOAT_EXPONENT_ONLY, /* it has no sign either, and all ones are NaN */
} FloatSpecials;

typedef struct {
    const char *name;
    unsigned bits, exponent_bits;
    int bias;
    FloatSpecials specials;
} FloatFormat;

typedef struct {
    ValueShape shape;
    /* "f32", "index", "ui8", "complex<f32>"; "" for any other, and `bits` is 0 then */
    char element[VALUE_ELEMENT_NAME_BYTES];
    unsigned bits;             /* of a number, or of one part of a complex one */
    const FloatFormat *format; /* NULL for an integer */
    bool is_complex;
    unsigned rank;
    int64_t sizes[RUNTIME_MAX_RANK];
    bool is_strided; /* the next two hold only then */
    int64_t strides[RUNTIME_MAX_RANK], offset;
    unsigned space;    /* of a memref */
    unsigned scalable; /* a bit for each such dimension, whose size has VALUE_VSCALE in it */
    bool is_sparse, is_unranked;
    bool is_foreign; /* it has a layout, a space or an encoding that is none of the above */
} ValueType;

/* `text` has no aliases. A type that is not built in reads as a scalar with no element, and one
 * with too many dimensions as unranked. */
ValueType value_type_read(const char *text);

/* The same, but false for a type of which irstep has no values. */
bool value_type_parse(const char *text, ValueType *type);

/* Whether data made for one means the same to the other, as after bufferization. */
bool value_types_agree(const ValueType *one, const ValueType *other);

/* Whether `parts` has each integer of `whole` in two halves, as a last dimension of its own. */
bool value_type_is_split(const ValueType *whole, const ValueType *parts);

/* "tensor<2x?xi1>": its shape and sizes with another element, and no layout or encoding. The
 * caller frees it. */
char *value_type_text(const ValueType *type, const char *element);

static inline bool value_is_buffer(const ValueType *type) {
    return type->shape == VALUE_TENSOR || type->shape == VALUE_MEMREF;
}

static inline bool value_is_index(const ValueType *type) {
    return g_str_equal(type->element, "index");
}

/* -1 if a size is dynamic. */
int64_t value_type_count(const ValueType *type);

/* What an element takes in memory, and one part of it. Only a complex number has two. */
unsigned value_element_bytes(const ValueType *type);
unsigned value_part_bytes(const ValueType *type);

/* Whether a vector of its elements has them closer together than a buffer does. */
static inline bool value_is_packed_in_vectors(const ValueType *type) {
    return type->bits && type->bits != value_part_bytes(type) * CHAR_BIT;
}

/* The distance from 1 to the next number. */
double float_epsilon(const FloatFormat *format);
double float_from_bits(const FloatFormat *format, uint64_t bits);
/* A number that the format lacks becomes the nearest. */
uint64_t float_to_bits(const FloatFormat *format, double number);

#endif
