/* Makes text parse although the IR uses a value or a block that is gone or out of reach, as it may
 * inside a conversion or after a fault. Each gets a stand-in where the parser will look for it. A
 * stand-in never verifies, so invalid IR does not pass for valid. */
#ifndef IR_PRINT_STAND_INS_H
#define IR_PRINT_STAND_INS_H

#include "ir/print/place.h"

typedef struct IrStandIns IrStandIns;

IrStandIns *ir_stand_ins_new(const Ir *ir);
void ir_stand_ins_free(IrStandIns *stand_ins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrStandIns, ir_stand_ins_free)

/* Appends the lines that must come before `place`. Call it for each place, in order. The holes met
 * are added to `needs`. */
void ir_stand_ins_print(IrStandIns *stand_ins, const IrStyle *style, IrPlace place, GString *out,
                        GArray *needs);

#endif
