/* A recording's steps in Chrome's trace format, which Perfetto opens. */
#ifndef HISTORY_ASK_TRACE_H
#define HISTORY_ASK_TRACE_H

#include "history/store/history.h"

#include <stdio.h>

/* Runs, passes, drivers and steps are nested slices, and findings are instants. The steps lie end
 * to end, so pauses, declined attempts and irstep's own work take no time. False after a failure.
 */
bool history_write_trace(History *history, FILE *out);

#endif
