/* Takes the link's lock and finds the run, when the compiler calls a pass manager or a driver. */
#ifndef PROBE_HEADERLESS_STEPS_SESSION_H
#define PROBE_HEADERLESS_STEPS_SESSION_H

#include "probe/headerless/steps/run.h"

typedef struct {
    Run *run;   /* NULL if the call is not to be seen */
    Node *node; /* of the op that it works on */
    Run *hidden_in;
    const Frame *frame;
    bool is_outermost, is_driver, failed;
} Entry;

/* With `can_read_ir` false, only passes are recorded. */
void session_start(bool can_read_ir);
Entry session_enter(const Operation *op, bool is_driver);
void session_leave(Entry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, session_leave)

/* Something has shown that the probe may not read this MLIR's IR. `why` completes "the IR, as". */
void session_distrust(const char *why);

#endif
