/* The pane that shows the file that the ops come from: Fortran, Python, or the MLIR input. */
#ifndef VIEWS_PANES_SOURCE_H
#define VIEWS_PANES_SOURCE_H

#include "debugger/debugger.h"
#include "views/panes/pane.h"

typedef struct ViewSource ViewSource;

ViewPane *view_source_new(const Debugger *debugger);

/* Selects the line of `op`, unless it is the op of the last call. `root` must last until the
 * debugger moves. */
void view_source_show(ViewSource *source, const IrOp *root, const IrOp *op);

/* Whether it has shown a file other than the compiler's MLIR input. */
bool view_source_has_met_front_end(const ViewSource *source);

/* The selected line; its file is 0 if there is none. */
IrLocation view_source_place(const ViewSource *source);

/* The first op of the line that the user has moved to since the last call, or 0. */
uint32_t view_source_take_choice(ViewSource *source);

#endif
