/* probe/link/round_trip.h, with MLIR's printer and parser. */
#ifndef PROBE_HOOKS_ROUND_TRIP_H
#define PROBE_HOOKS_ROUND_TRIP_H

#include "probe/link/channel.h"

namespace irstep {

void checkRoundTrip(Channel &channel, Operation *module);

} // namespace irstep

#endif
