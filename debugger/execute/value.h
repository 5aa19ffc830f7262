/* Values that irstep passes to a function and reads back. */
#ifndef DEBUGGER_EXECUTE_VALUE_H
#define DEBUGGER_EXECUTE_VALUE_H

#include "debugger/execute/type.h"

typedef struct {
    const ValueType *type;
    RuntimeSlot slot;     /* its sizes; for an argument, also its layout */
    GByteArray *elements; /* the first ones, in row-major order. An argument repeats them */
    int64_t skipped;      /* of a large result: how many elements come before those */
    guint same_as;        /* 1 more than the position of an argument whose buffer it is, or 0 */
} Value;

Value *value_new(const ValueType *type);
void value_free(void *value);

int64_t value_count(const Value *value);

/* Sets the strides and the offset of a value that has its sizes. Where its type leaves them open,
 * each row is `gap` elements after the last. False if elements then share their place. */
bool value_lay_out(Value *value, int gap);
/* The elements from a buffer's start to past its last. */
int64_t value_extent(const Value *value);

/* These count numbers, so a complex element takes two positions. */
unsigned value_stored_count(const Value *value);
/* A number's bits, extended with zeros. */
uint64_t value_bits(const Value *value, unsigned position);
double value_float(const Value *value, unsigned position);
void value_append(Value *value, uint64_t bits);

/* These take the position of an element. */
void value_print_element(const Value *value, unsigned position, GString *out);
/* "[1, 0]" */
void value_print_position(const Value *value, unsigned position, GString *out);

/* "-3 : i32", "[[1.0, 2.0]] : tensor<1x2xf32>". A long one is cut short. */
void value_print(const Value *value, GString *out);
/* The same, for the caller to free. */
char *value_text(const Value *value);

/* The attribute for a constant of just that value, which has an element. The caller frees it. */
char *value_attribute(const Value *value);

#endif
