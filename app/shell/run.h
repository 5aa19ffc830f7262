/* Records a compiler from start to end, with no screen. */
#ifndef APP_SHELL_RUN_H
#define APP_SHELL_RUN_H

#include "debugger/live/live.h"

/* Returns the ended run, for live_history and live_exit_status. It shows progress if stderr is a
 * terminal, and passes SIGINT, SIGTERM and SIGHUP on to the compiler. */
Live *run_to_end(const Launch *launch, LiveStreams streams, GError **error);

#endif
