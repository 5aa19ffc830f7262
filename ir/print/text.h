/* Prints IR as a whole MLIR file: aliases, ops and resources. */
#ifndef IR_PRINT_TEXT_H
#define IR_PRINT_TEXT_H

#include "ir/model.h"

/* Decides, for each op directly inside the root, whether it is printed. */
typedef bool (*IrTextFilter)(const IrOp *op, void *context);

/* `root` may be any op that is isolated from above. `filter` may be NULL. */
GString *ir_text(const Ir *ir, const IrOp *root, bool generic, IrTextFilter filter, void *context);

#endif
