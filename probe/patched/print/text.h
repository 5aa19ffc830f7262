/* Has MLIR print things. Each text lasts until the next, and is NULL if the printer crashed. */
#ifndef PROBE_PATCHED_PRINT_TEXT_H
#define PROBE_PATCHED_PRINT_TEXT_H

#include "probe/patched/library/layout.h"

#include <glib.h>

/* Every text is NULL if the library has no stream that the probe can read. */
void text_open(void);
/* Whether the library has all that it takes to print IR. Otherwise `lacking` names a function. */
bool text_can_print_ir(const char **lacking);

/* By one of the object's print methods. That of a type or an attribute is its address. */
const GString *text_by(Symbol method, const void *object);
/* Only the start of a long one. */
const GString *text_of_location(Uniqued location);

/* The module in its generic form, after its aliases. For the while it has an argument of `type`, or
 * `attributes` for its dictionary. */
const GString *text_of_module(Operation *module, Uniqued type, Uniqued attributes);

/* The op without its regions or any alias. Value i of `values` is %argi. */
const GString *text_of_op(Operation *op, Operation *module, const ValueList *values);

/* These two are about the calling thread. The second is for text_of_module and text_of_op. */
bool text_is_printing(void);
bool text_marks_weights(void);
/* What is being printed, or what was before the printer crashed. A NUL follows it. */
Text text_so_far(void);

/* For the " that opens a string: what follows the string. */
const char *text_after_string(const char *quote);

static inline uint8_t text_hex_byte(const char *digits) {
    return (uint8_t)((g_ascii_xdigit_value(digits[0]) << 4) | g_ascii_xdigit_value(digits[1]));
}

#endif
