/* The one way to report an error: a function that can fail takes a GError last, and returns false
 * or NULL. Only a front (the shell, --batch or the screen) prints it. The message names the cause,
 * has no full stop, and is raw: whoever shows it escapes it. */
#ifndef IR_ERROR_H
#define IR_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Only what some caller treats differently has a kind of its own. */
typedef enum {
    ERROR_FAILED,
    ERROR_USAGE,   /* the shell adds the command's usage */
    ERROR_FILE,    /* a file cannot be opened or written */
    ERROR_FOREIGN, /* a file is no recording */
    ERROR_DAMAGED,
    ERROR_RANGE, /* past a limit, or no such step or op */
} ErrorKind;

/* Both return false. `error` may be NULL, and one that is set already stays: the first cause is
 * the true one. */
bool error_set(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define error_fail(error, ...) error_set((error), ERROR_FAILED, __VA_ARGS__)

bool error_is(const GError *error, ErrorKind kind);

#endif
