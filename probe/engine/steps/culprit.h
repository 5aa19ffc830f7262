/* Finds the op that the compiler was working on, for a sample (probe/link/sample.h). */
#ifndef PROBE_ENGINE_STEPS_CULPRIT_H
#define PROBE_ENGINE_STEPS_CULPRIT_H

#include "probe/engine/steps/session.h"
#include "probe/link/sample.h"

/* `run` may be NULL. Only a copy of the process may call this. */
void culprit_find(const SampleScene *scene, const Run *run);

#endif
