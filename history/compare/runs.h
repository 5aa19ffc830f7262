/* Pairs the runs of two recordings, and aligns the passes of each pair by name. */
#ifndef HISTORY_COMPARE_RUNS_H
#define HISTORY_COMPARE_RUNS_H

#include "history/compare/pipelines.h"

/* Sets `tables` and `runs`. A pass then has any change but EFFECT. False if a seek gave
 * up. */
bool compare_pair_runs(ComparePipelines *pipelines);

#endif
