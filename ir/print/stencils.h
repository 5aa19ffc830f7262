/* Ops of one form differ only in their names. A stencil keeps the line that the printer made for
 * one of them, so that the others are copied from it. */
#ifndef IR_PRINT_STENCILS_H
#define IR_PRINT_STENCILS_H

#include "ir/print/place.h"
#include "ir/print/rows.h"

typedef struct IrStencils IrStencils;

/* `style` must outlive them, and not change. It may set only `generic` and `names_null`. */
IrStencils *ir_stencils_new(const Ir *ir, const IrStyle *style);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrStencils, g_free)

/* `rows` holds what ir_print_place made of the place, and nothing else. */
void ir_stencils_learn(IrStencils *stencils, IrPlace place, const IrRows *rows);

/* Appends the place's line, indented. False, with nothing appended, if no stencil fits. */
bool ir_stencils_print(const IrStencils *stencils, IrPlace place, GString *out);

#endif
