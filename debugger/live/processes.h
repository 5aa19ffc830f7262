/* What /proc says of running processes. */
#ifndef DEBUGGER_LIVE_PROCESSES_H
#define DEBUGGER_LIVE_PROCESSES_H

#include <glib.h>

/* `root` and its descendants (GPid), each generation after the last. The caller unrefs it. */
GArray *processes_of_tree(GPid root);

/* The words of /proc/PID/NAME, after the program's name if it has that. None if the process has
 * ended. The caller frees them. */
GStrv process_fields(GPid pid, const char *name);

/* Its command line, which is empty if it has ended. The caller frees it. */
GStrv process_command(GPid pid);

#endif
