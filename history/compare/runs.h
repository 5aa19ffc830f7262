/* Pairs the runs of two recordings, and aligns the passes of each pair by name. */
#ifndef HISTORY_COMPARE_RUNS_H
#define HISTORY_COMPARE_RUNS_H

#include "history/compare/pipelines.h"

/* Sets `tables` and `runs`. A pass is then SAME, ADDED, REMOVED or OPTIONS. False if a seek gave
 * up. */
bool compare_pair_runs(ComparePipelines *pipelines);

#endif
