/* Guards on indices and sizes, for ops that MLIR's runtime verification does not cover. */
#ifndef DEBUGGER_EXECUTE_BOUNDS_H
#define DEBUGGER_EXECUTE_BOUNDS_H

#include "debugger/execute/site.h"

void bounds_guard_position(Site *site); /* vector.extract, vector.insert */
void bounds_guard_access(Site *site);   /* a vector's way from or to a buffer */
void bounds_guard_linearize(Site *site);
void bounds_guard_delinearize(Site *site);
void bounds_guard_tiles(Site *site);     /* linalg.pack, linalg.unpack */
void bounds_guard_expansion(Site *site); /* expand_shape */
void bounds_guard_reshape(Site *site);
void bounds_guard_padding(Site *site);

#endif
