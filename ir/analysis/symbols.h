/* What a symbol reference names. A `reference` is a term, as in IrForm.references. */
#ifndef IR_ANALYSIS_SYMBOLS_H
#define IR_ANALYSIS_SYMBOLS_H

#include "ir/model.h"

/* Takes the next name of "@a::@\"b c\"". False at the end. */
bool ir_symbol_next_name(const char **rest, GString *name);

/* These return NULL if there is none. */
const IrOp *ir_symbol_table_around(const IrOp *user);
const IrOp *ir_symbol_look_up(const Ir *ir, const IrOp *table, uint32_t reference);
const IrOp *ir_symbol_resolve(const Ir *ir, const IrOp *user, uint32_t reference);

#endif
