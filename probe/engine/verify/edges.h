/* The edges of an op's region control flow on which values do not fit. */
#ifndef PROBE_ENGINE_VERIFY_EDGES_H
#define PROBE_ENGINE_VERIFY_EDGES_H

#include "probe/engine/mirror/mirror.h"

/* Puts the payload of each WIRE_SAW_BAD_EDGE observation, as a name. The caller holds a Capture. */
void op_find_bad_edges(Operation *op, Mirror *mirror, Bytes *observations);

#endif
