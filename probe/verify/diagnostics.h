/* Turns MLIR's diagnostics, which have only a location, into ones that name their op. */
#ifndef PROBE_VERIFY_DIAGNOSTICS_H
#define PROBE_VERIFY_DIAGNOSTICS_H

#include "probe/mirror/mirror.h"

namespace irstep {

/* Encodes a diagnostic (ir/wire.h) that concerns no known op. */
void encodeUnplaced(Diagnostic &diagnostic, Terms &terms, Bytes &out);

class Diagnostics {
  public:
    Diagnostics(const WireControl &control, Terms &terms, Mirror &mirror)
        : control(control), terms(terms), mirror(mirror) {}

    /* The op is about to emit one. */
    void expectFrom(Operation *op) {
        emitter = mirror.nodeFor(op);
        emitterLocation = op->getLoc().getAsOpaquePointer();
    }

    /* Returns its op, which it looks for in `scope` unless it expects one. */
    OpNode *encode(Diagnostic &diagnostic, Operation *scope, Bytes &out);
    void encodeError(OpNode *op, const Twine &message, Bytes &out);

  private:
    OpNode *search(Operation *scope, Location location, StringRef message);
    OpNode *definitionNamedBy(StringRef message, OpNode *user);

    const WireControl &control;
    Terms &terms;
    Mirror &mirror;
    OpNode *emitter = nullptr;
    const void *emitterLocation = nullptr;
    size_t searched = 0;
};

} // namespace irstep

#endif
