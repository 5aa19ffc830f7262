/* The user's choices in the control block. */
#ifndef PROBE_LINK_CHOICES_H
#define PROBE_LINK_CHOICES_H

#include "probe/link/ring.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* `globs` has one to a line. */
RARE static inline bool choices_match(const char *globs, const char *text) {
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

/* Whether irstep wants to be asked about the coming attempt, which is on `op`. */
static inline bool choices_want_asking(const WireControl *control, uint32_t op) {
    return control->followed_op == op || (control->ask_at_frames && control->frame_changed) ||
           (control->ask_from_step && control->steps >= control->ask_from_step &&
            (!control->ask_op || control->ask_op == op));
}

/* irstep may then skip the attempt, refuse it with those after it, or keep the compiler here. */
static inline void choices_ask(const Ring *ring, uint32_t rule, uint32_t op, uint64_t address) {
    WireControl *control = ring->control;
    control->frame_changed = false;
    control->running_rule = rule;
    control->running_op = op;
    control->running_address = address;
    ring_wait(ring, WIRE_ASKING_ABOUT_ATTEMPT);
    control->running_rule = 0;
}

/* Call it when the pass's frame has begun. */
static inline bool choices_omit_pass(const Ring *ring, const char *name, size_t length) {
    const WireControl *control = ring->control;
    if (!length || strlen(control->ask_pass) != length ||
        memcmp(control->ask_pass, name, length) != 0)
        return false;
    ring_wait(ring, WIRE_ASKING_ABOUT_PASS);
    return control->omits_pass;
}

#endif
