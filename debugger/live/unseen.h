/* What a recording lacks of its command's work, so that no one takes it for the whole. */
#ifndef DEBUGGER_LIVE_UNSEEN_H
#define DEBUGGER_LIVE_UNSEEN_H

#include "debugger/live/link.h"
#include "debugger/live/live.h"

/* What the link does not count itself. */
typedef struct {
    unsigned thrown;          /* compiles that an exception ended */
    unsigned killed;          /* compiles whose process was ended from outside */
    unsigned survivors;       /* processes that use MLIR and outlived the command */
    bool has_other_survivors; /* any of them may start a compile later */
} Unseen;

LiveCoverage unseen_coverage(const Unseen *unseen, const Link *link);
/* For the meta key "unseen". NULL if nothing is lacking. */
char *unseen_describe(const Unseen *unseen, const Link *link);

#endif
