/* An op's custom syntax, with holes for its values, regions and successors. */
#ifndef PROBE_PATCHED_PRINT_SYNTAX_H
#define PROBE_PATCHED_PRINT_SYNTAX_H

#include "probe/patched/library/layout.h"

#include <glib.h>

/* Hooks MLIR's printer, to hear which region or successor it prints where. */
void syntax_hook(void);

/* What follows the op's name. NULL if it has no custom syntax, or holes cannot express it. */
GString *syntax_of(Operation *op, Operation *module);

#endif
