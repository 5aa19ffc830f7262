/* Sends the calls of some functions, in every object of this process, to the probe. */
#ifndef PROBE_LINK_REBIND_H
#define PROBE_LINK_REBIND_H

/* The loadable probe exports these as irstep_hooks, up to one with no symbol. */
// NOLINTNEXTLINE(modernize-use-using): C reads this too
typedef struct {
    const char *symbol;
    void *hook;
    void **real; /* where the hook looks for MLIR's own function */
} ProbeHook;

/* `probe` is a handle from dlopen. Returns NULL, or why the calls were all left as they were. */
__attribute__((visibility("hidden"))) const char *probe_rebind(void *probe);

#endif
