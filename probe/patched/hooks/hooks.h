/* Each of these puts one group of hooks in place. */
#ifndef PROBE_PATCHED_HOOKS_HOOKS_H
#define PROBE_PATCHED_HOOKS_HOOKS_H

#include "probe/patched/print/text.h"

/* False if the probe cannot do without what it could not hook. */
bool hook_passes(void);
bool hook_diagnostics(void);

void hook_process(void);
void hook_input(void);
void hook_structure(void);
void hook_translations(void);
void hook_transforms(void);
void hook_drivers(void);

/* Returns whether all that the greedy driver's rewriter announces is heard. */
bool hook_listeners(void);
/* A RewriterBase::Listener that tells the running driver all; NULL if none could be made. */
void *listener_of_our_own(void);

/* How many errors the watched thread has emitted. */
extern uint64_t emitted_errors;

#endif
