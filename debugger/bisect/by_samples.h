/* Judges a rule where no second account of a whole function does without it. Each op that the
 * compile applied the rule to is run alone, once lowered and once folded. For this folder alone. */
#ifndef DEBUGGER_BISECT_BY_SAMPLES_H
#define DEBUGGER_BISECT_BY_SAMPLES_H

#include "debugger/bisect/subject.h"

Sampler *sampler_new(const Execution *execution);
void sampler_free(Sampler *sampler);

/* Takes the rules that it can vouch for out of those of each subject (Subject *). One with a rule
 * on which the two accounts disagree is omitted. */
void sampler_judge(Sampler *sampler, const GPtrArray *subjects);

#endif
