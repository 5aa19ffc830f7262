/* What a process and its descendants use of the machine, from /proc. */
#ifndef DEBUGGER_TRIALS_USAGE_H
#define DEBUGGER_TRIALS_USAGE_H

#include <glib.h>

typedef struct {
    double seconds; /* of processor time */
    guint64 bytes;  /* in memory, and not a file's */
} Usage;

/* Their sum. */
Usage usage_of_tree(GPid root);

/* Kills each descendant of irstep that has more memory than that. */
void usage_kill_larger(guint64 bytes);

#endif
