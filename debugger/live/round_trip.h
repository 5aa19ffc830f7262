/* Finds the step after which the IR no longer parses back. The probe reports such IR and waits, and
 * this has it try earlier snapshots (probe/engine/steps/round_trip.c). */
#ifndef DEBUGGER_LIVE_ROUND_TRIP_H
#define DEBUGGER_LIVE_ROUND_TRIP_H

#include "history/explain/explainer.h"
#include "history/record/recorder.h"

typedef struct RoundTripSearch RoundTripSearch;

/* It answers the probe in `control`, and gives its findings to `explainer`. */
RoundTripSearch *round_trip_search_new(WireControl *control, HistoryRecorder *recorder,
                                       Explainer *explainer);
void round_trip_search_free(RoundTripSearch *search);

/* Whether a compiler with this command line writes bytecode, so that its text does not matter. */
bool round_trip_is_needless(char *const *command);

/* Takes a WIRE_ROUND_TRIP. Returns false if some IR could not be tried at all. */
bool round_trip_search_feed(RoundTripSearch *search, IrSlice payload);

#endif
