/* probe/link/round_trip.h, with the library's printer and parser. */
#ifndef PROBE_HEADERLESS_STEPS_ROUND_TRIP_H
#define PROBE_HEADERLESS_STEPS_ROUND_TRIP_H

#include "probe/headerless/steps/run.h"

/* It does nothing unless irstep asks for it, and the run's IR is a valid module. */
void round_trip_check_run(Run *run);

/* Hears of a diagnostic in the copy of the process that does the work. */
void round_trip_hear(const Diagnostic *diagnostic);

#endif
