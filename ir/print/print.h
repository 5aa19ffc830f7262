/* Prints the mirror, one place at a time. */
#ifndef IR_PRINT_PRINT_H
#define IR_PRINT_PRINT_H

#include "ir/print/place.h"
#include "ir/print/rows.h"

enum { IR_INDENT = 2 }; /* columns for each op around a place */

/* Appends the place's rows, as IR_SAME. */
void ir_print_place(const Ir *ir, const IrStyle *style, IrPlace place, IrRows *rows);

/* For messages: the op on one line, with its regions as "{...}" and long terms shortened. */
char *ir_print_op_summary(const Ir *ir, const IrOp *op);

/* For searches: the same with terms of up to `limit` bytes. With `spelt_out`, the op's name keeps
 * its dialect, and aliases are written out. The text is kept in `rows`, until their next use. */
const char *ir_print_op_line(const Ir *ir, const IrOp *op, size_t limit, bool spelt_out,
                             IrRows *rows);

/* As in MLIR, an op's custom syntax drops its dialect where that is the default. */
const char *ir_print_custom_name(const IrStyle *style, const IrOp *op);

/* For messages: "%name" or "^name". */
char *ir_print_name(const Ir *ir, uint32_t node);

/* Appends a type or an attribute, shortened to about `limit` bytes unless that is 0. Aliases are
 * written out if `expand`. The holes met are added to `needs` unless that is NULL. */
void ir_print_term(IrTerms *terms, uint32_t term, size_t limit, bool expand, GString *out,
                   GArray *needs);

#endif
