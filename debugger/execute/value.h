/* The types that irstep can pass to a function and read back, and values of them. */
#ifndef DEBUGGER_EXECUTE_VALUE_H
#define DEBUGGER_EXECUTE_VALUE_H

#include "debugger/execute/runtime.h"

#include <glib.h>
#include <stdbool.h>

typedef enum { VALUE_SCALAR, VALUE_VECTOR, VALUE_TENSOR, VALUE_MEMREF } ValueShape;

enum { VALUE_DYNAMIC = -1, VALUE_ELEMENT_NAME_BYTES = 8 };

typedef struct {
    ValueShape shape;
    char element[VALUE_ELEMENT_NAME_BYTES]; /* "f32", "index", "ui8" */
    unsigned bits;
    unsigned exponent_bits; /* 0 for an integer */
    unsigned rank;
    int64_t sizes[RUNTIME_MAX_RANK];
    bool is_strided; /* the next two hold only then */
    int64_t strides[RUNTIME_MAX_RANK], offset;
} ValueType;

/* False for a type that cannot be passed. `text` has no aliases. */
bool value_type_parse(const char *text, ValueType *type);

/* Whether data made for one means the same to the other, as after bufferization. */
bool value_types_agree(const ValueType *one, const ValueType *other);

static inline bool value_is_buffer(const ValueType *type) {
    return type->shape == VALUE_TENSOR || type->shape == VALUE_MEMREF;
}

/* What an element takes in memory. */
unsigned value_element_bytes(const ValueType *type);

typedef struct {
    const ValueType *type;
    RuntimeSlot slot;     /* its sizes; for an argument, also its layout */
    GByteArray *elements; /* the first ones, in row-major order. An argument repeats them */
} Value;

Value *value_new(const ValueType *type);
void value_free(void *value);

int64_t value_count(const Value *value);
unsigned value_stored_count(const Value *value);

/* An element's bits, extended with zeros. */
uint64_t value_bits(const Value *value, unsigned position);
void value_append(Value *value, uint64_t bits);

double value_float_from_bits(const ValueType *type, uint64_t bits);
/* It rounds towards zero. */
uint64_t value_float_to_bits(const ValueType *type, double number);

void value_print_element(const Value *value, unsigned position, GString *out);
/* "[1, 0]" */
void value_print_position(const Value *value, unsigned position, GString *out);
/* "-3 : i32", "[[1.0, 2.0]] : tensor<1x2xf32>". A long one is cut short. */
void value_print(const Value *value, GString *out);
/* The same, for the caller to free. */
char *value_text(const Value *value);

#endif
