/* Chooses what to compile next, from what earlier batches have shown. It counts work and never
 * reads a clock, so the same seed and the same results give the same batches. */
#ifndef DEBUGGER_FUZZ_SCHEDULE_H
#define DEBUGGER_FUZZ_SCHEDULE_H

#include "debugger/fuzz/batch.h"

typedef struct Schedule Schedule;

/* Both must outlive it. The corpus must have a seed by the first batch. */
Schedule *schedule_new(Corpus *corpus, GRand *chance, bool keeps_to_suite);
void schedule_free(Schedule *schedule);

Batch *schedule_next(Schedule *schedule);

/* Whether the feature is new. From now on it is not. */
bool schedule_add_feature(Schedule *schedule, guint64 id);

/* Has a mutant that was kept compiled again some time, to see whether the result varies. */
void schedule_repeat(Schedule *schedule, Seed *seed);

/* Learns of a batch that has run, once its mutants' features have been added. `gain` is what it
 * found: 1 is about as much as a batch costs. */
void schedule_learn(Schedule *schedule, const Batch *batch, double gain);

#endif
