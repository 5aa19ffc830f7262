/* Diverts a function by writing a jump over its first instructions. x86-64 only. No thread may be
 * in those instructions meanwhile. */
#ifndef PROBE_PATCHED_LIBRARY_PATCH_H
#define PROBE_PATCHED_LIBRARY_PATCH_H

#include "probe/patched/library/library.h"

/* One of the two. An observer leaves all registers as they were, since a caller may know which of
 * them a small function uses. */
typedef struct {
    Observer *observer;
    void *replacement;
} PatchTarget;

/* Changes `*function` to code that does what the function did. `size` is 0 if it is not known.
 * If it returns false, nothing has changed. */
bool patch_function(void **function, size_t size, PatchTarget target);

#endif
