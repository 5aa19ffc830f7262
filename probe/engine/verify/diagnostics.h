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
    uint64_t last_remark[2]; /* its hash, until the next diagnostic */
} Diagnostics;

/* The op is about to emit one. */
void diagnostics_expect(Diagnostics *diagnostics, Operation *op);
/* Puts it as ir/wire.h has it. Returns its op, which it looks for in `scope`, if that is not NULL,
 * unless it expects one. */
Node *diagnostics_encode(Diagnostics *diagnostics, Diagnostic *diagnostic, Operation *scope,
                         Bytes *out);
void diagnostics_encode_remark(Diagnostics *diagnostics, Uniqued location, Text message,
                               Operation *scope, Bytes *out);
/* Whether that encoding is of the last remark, which its engine has gone on to emit. */
bool diagnostics_is_echo(Diagnostics *diagnostics, Text encoded);
void diagnostics_encode_error(const Diagnostics *diagnostics, const Node *op, Text message,
                              Bytes *out);

#endif
