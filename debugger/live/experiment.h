/* A run that irstep alters must leave no trace: not in a compiler's cache, and not in an output
 * that make would take for built. An experiment is one such run. It has empty caches of its own,
 * and at its end every file that it changed is put back, even if irstep is killed. */
#ifndef DEBUGGER_LIVE_EXPERIMENT_H
#define DEBUGGER_LIVE_EXPERIMENT_H

#include "debugger/live/launch.h"

typedef struct Experiment Experiment;

Experiment *experiment_new(const LaunchProbes *probes, GError **error);
/* Call it once the processes have ended. It frees `experiment`, which may be NULL. It fails if a
 * file cannot be put back, and says where the old one is. */
bool experiment_end(Experiment *experiment, GError **error);

/* For the altered compile. It is the experiment's, as is the next. */
GStrv experiment_environment(const Experiment *experiment);
/* For the user's test of that compile's outputs. It shares the caches. What it writes is the user's
 * and stays, but is dated far back, so that make builds it anew from the true outputs. */
GStrv experiment_test_environment(const Experiment *experiment);

/* For a run that writes only to its own `folder`: irstep's environment, with the caches there. The
 * caller frees it. */
GStrv experiment_caches_in(const char *folder);

#endif
