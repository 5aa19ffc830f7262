/* The user's choices in the control block. It is C, so that any probe can include it. */
#ifndef PROBE_LINK_CHOICES_H
#define PROBE_LINK_CHOICES_H

#include "ir/wire.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* `globs` has one to a line. */
static inline bool choices_match(const char *globs, const char *text) {
    while (*globs) {
        char glob[WIRE_GLOB_BYTES];
        size_t length = strcspn(globs, "\n");
        memcpy(glob, globs, length);
        glob[length] = 0;
        if (length && fnmatch(glob, text, 0) == 0)
            return true;
        globs += length + (globs[length] != 0);
    }
    return false;
}

/* A glob may leave out the namespaces. */
static inline bool choices_disable(const WireControl *control, const char *pattern) {
    for (; !choices_match(control->disabled, pattern); pattern += 2)
        if (!*control->disabled || !(pattern = strstr(pattern, "::")))
            return false;
    return true;
}

/* It counts, so call it once for each frame of a pass. */
static inline bool choices_omit_pass(WireControl *control, const char *name, size_t length) {
    return control->omit_from_run && strlen(control->omitted_pass) == length &&
           memcmp(control->omitted_pass, name, length) == 0 &&
           ++control->omitted_pass_runs >= control->omit_from_run;
}

#endif
