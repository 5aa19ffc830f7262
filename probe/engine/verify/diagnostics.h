/* Turns MLIR's diagnostics, which have only a location, into ones that name their op. */
#ifndef PROBE_ENGINE_VERIFY_DIAGNOSTICS_H
#define PROBE_ENGINE_VERIFY_DIAGNOSTICS_H

#include "probe/engine/mirror/mirror.h"

typedef struct {
    Forms *forms;
    Mirror *mirror; /* NULL if no op is known */
    Node *emitter;
    Uniqued emitter_location;
    size_t searched;
} Diagnostics;

/* The op is about to emit one. */
void diagnostics_expect(Diagnostics *diagnostics, Operation *op);
/* Puts it as ir/wire.h has it. Returns its op, which it looks for in `scope`, if that is not NULL,
 * unless it expects one. */
Node *diagnostics_encode(Diagnostics *diagnostics, Diagnostic *diagnostic, Operation *scope,
                         Bytes *out);
void diagnostics_encode_error(const Diagnostics *diagnostics, const Node *op, Text message,
                              Bytes *out);

#endif
