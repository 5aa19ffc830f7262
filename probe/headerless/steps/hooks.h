/* Each of these puts one group of hooks in place. */
#ifndef PROBE_HEADERLESS_STEPS_HOOKS_H
#define PROBE_HEADERLESS_STEPS_HOOKS_H

#include <stdbool.h>

/* False if the probe cannot do without what it could not hook. */
bool hook_passes(void);
bool hook_diagnostics(void);

void hook_assertions(void);
void hook_structure(void);
void hook_translations(void);
/* The last two need the first. */
bool hook_patterns(void);
void hook_greedy_driver(void);
void hook_conversions(void);

#endif
