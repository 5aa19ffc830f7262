/* Reads MLIR's diagnostics, and puts them on the wire with the ops that they are about. */
#ifndef PROBE_HEADERLESS_MIRROR_DIAGNOSTICS_H
#define PROBE_HEADERLESS_MIRROR_DIAGNOSTICS_H

#include "probe/headerless/mirror/mirror.h"

/* The start of an mlir::Diagnostic. diagnostic_fits tests that. */
typedef struct {
    Uniqued location;
    uint32_t severity; /* WireSeverity */
    SmallVector arguments;
} Diagnostic;

/* Finds where a diagnostic keeps its notes. Without that, they are left out. */
void diagnostic_learn(const Operation *module);
bool diagnostic_fits(const Diagnostic *diagnostic, const void *context);
/* `emitter` is the op whose emitError was called last, or NULL. Returns the op that the diagnostic
 * is about, or NULL. */
const Node *diagnostic_encode(GString *out, const Mirror *mirror, const Diagnostic *diagnostic,
                              const Operation *emitter);
void diagnostic_encode_error(GString *out, const Node *op, const char *message);
/* The term for what a pattern's callback says of its failure, or 0. */
uint32_t diagnostic_reason(Uniqued location, FunctionRef explain);

#endif
