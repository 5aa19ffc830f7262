/* Makes a mutant of a seed. */
#ifndef DEBUGGER_FUZZ_MUTATIONS_MUTATE_H
#define DEBUGGER_FUZZ_MUTATIONS_MUTATE_H

#include "debugger/fuzz/corpus/corpus.h"
#include "debugger/reduce/draft.h"

/* A copy with up to `count` mutations, which are mostly at an op named `focus`, unless that is
 * NULL. It points into nothing else. */
Draft *mutate_seed(const Corpus *corpus, const Seed *seed, const char *focus, guint count,
                   GRand *chance);

#endif
