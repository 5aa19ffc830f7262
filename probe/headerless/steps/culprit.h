/* Which op the compiler was working on when a signal struck. */
#ifndef PROBE_HEADERLESS_STEPS_CULPRIT_H
#define PROBE_HEADERLESS_STEPS_CULPRIT_H

#include "probe/link/sample.h"

/* A SampleFinder, for the watched thread. */
void culprit_find(const SampleScene *scene);

#endif
