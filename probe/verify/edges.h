/* The control-flow edges of an op with regions on which the values do not fit. */
#ifndef PROBE_VERIFY_EDGES_H
#define PROBE_VERIFY_EDGES_H

#include "probe/mirror/mirror.h"

namespace irstep {

/* Adds the payload of a WIRE_SAW_BAD_EDGE observation for each. */
void findBadEdges(Operation *op, Mirror &mirror, SmallVectorImpl<Bytes> &observations);

} // namespace irstep

#endif
