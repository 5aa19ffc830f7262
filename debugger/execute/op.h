/* Reads the types and attributes of an op. */
#ifndef DEBUGGER_EXECUTE_OP_H
#define DEBUGGER_EXECUTE_OP_H

#include "debugger/execute/type.h"
#include "ir/model.h"

/* What MLIR has in an array of sizes for one that an operand gives. */
#define OP_DYNAMIC G_MININT64

/* Whether `word` is one of `words`, which have spaces between them. */
bool op_word_in(const char *word, const char *words);

/* `names` are whole, with their dialects. NULL is no op. */
static inline bool op_is(const IrOp *op, const char *names) {
    return op && op_word_in(op->form->name, names);
}

static inline bool op_is_function(const IrOp *op) {
    return op_is(op, "func.func llvm.func spirv.func");
}

/* The same for any dialect, by MLIR's convention. */
static inline bool op_is_any_function(const IrOp *op) {
    return g_str_has_suffix(op->form->name, ".func");
}

/* The first block of its first region, or NULL. */
static inline const IrBlock *op_body(const IrOp *op) {
    return op->form->region_count ? op->regions[0].first : NULL;
}

/* With aliases written out, and cut short if it is very long. The caller frees it. */
char *op_term_text(const Ir *ir, uint32_t term);
ValueType op_term_type(const Ir *ir, uint32_t term);

/* They read a position that the op lacks as a type with no element. */
ValueType op_operand_type(const Ir *ir, const IrOp *op, uint32_t position);
ValueType op_result_type(const Ir *ir, const IrOp *op, uint32_t position);

/* The properties, and then the attributes. NULL past the last. */
const IrNamedTerm *op_attribute_at(const IrOp *op, uint32_t position);
/* As op_term_text, or NULL. */
char *op_attribute(const Ir *ir, const IrOp *op, const char *name);
/* Whether the op has that attribute, with `part` in its text. */
bool op_attribute_has(const Ir *ir, const IrOp *op, const char *name, const char *part);

/* A function's types (char *): the arguments, then the results. NULL if it has none. */
GPtrArray *op_signature(const Ir *ir, const IrOp *op, guint *argument_count);

/* The items (char *) of the first list in square brackets. None for NULL. */
GPtrArray *op_split_list(const char *text);
/* The results (char *) of an affine map. None for NULL. */
GPtrArray *op_map_results(const char *map);
/* N for "dN", and -1 for any other expression. */
int op_map_dimension(const char *result);

/* The numbers (int64_t) of an attribute that is an array. None if it is missing. */
GArray *op_numbers(const Ir *ir, const IrOp *op, const char *name);
/* How many operands lie before that one of its operandSegmentSizes. */
uint32_t op_segment_start(const Ir *ir, const IrOp *op, uint32_t segment);

static inline int64_t op_number(const GArray *numbers, guint position) {
    return g_array_index(numbers, int64_t, position);
}

#endif
