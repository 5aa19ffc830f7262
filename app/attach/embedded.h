/* An MLIR that is linked into a program or a library, for the probe that needs no headers. */
#ifndef APP_ATTACH_EMBEDDED_H
#define APP_ATTACH_EMBEDDED_H

#include "ir/wire.h"

#include <glib.h>
#include <stdbool.h>

#define EMBEDDED_PROBE_FILE "irstep-probe-headerless.so"

/* Any program that holds MLIR's verifier has this message. */
#define EMBEDDED_VERIFIER_TEXT " does not dominate this use"

typedef enum {
    EMBEDDED_NONE,     /* the file does not hold MLIR, or needs another way in */
    EMBEDDED_STRIPPED, /* it lacks the symbols of the pass manager or the verifier */
    EMBEDDED_READABLE,
} EmbeddedState;

/* Fills in a row of `symbols` for each of probe/patched/library/symbols.def. False if the file's
 * symbols name no pass manager, or if it has a probe linked in. */
bool embedded_find(const char *path, WireSymbol symbols[WIRE_MAX_SYMBOLS]);

/* This reads all of a file in which those are not found. */
EmbeddedState embedded_state(const char *path);

/* What the probe will record in that file, for people. */
void embedded_describe(GString *out, const char *path);

#endif
