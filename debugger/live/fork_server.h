/* What irstep-prefork.so and forker.c agree on.
 *
 * The library stops a compiler before it has read its arguments, and makes a copy of it for each
 * request. Its standard input is a socket of packets, and each packet that it sends is one int:
 *
 *   at the start      0, once it can be copied
 *   for each request  the copy's process id, or -1; and when the copy has ended, its wait status
 *
 * A request carries two descriptors, for the copy's standard output and error. Its bytes are texts
 * that each end with a NUL: the directory, the number of arguments, the arguments, the environment.
 */
#ifndef DEBUGGER_LIVE_FORK_SERVER_H
#define DEBUGGER_LIVE_FORK_SERVER_H

/* If it is set, the compiler runs on to MlirOptMain, when it has registered its dialects and
 * passes. A compiler that looks at its arguments before that is ended. */
#define FORK_SERVER_LATE_VARIABLE "IRSTEP_FORK_LATE"

enum {
    FORK_SERVER_REQUEST_BYTES = 1 << 17,
    /* It ends after this long with no request, so that no copy is of a compiler that has since been
     * built anew. */
    FORK_SERVER_IDLE_MILLISECONDS = 3000,
};

#endif
