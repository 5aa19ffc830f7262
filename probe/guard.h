/* Verifiers and printers may crash on invalid IR. When it was the probe that called them, the
 * compiler has to live on. */
#ifndef PROBE_GUARD_H
#define PROBE_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace irstep {

/* Takes the fatal signals. Outside `survives`, they go on to the handlers from before. */
void installGuard();

/* False if `work` crashed; what it held is then leaked. */
bool survives(llvm::function_ref<void()> work);

} // namespace irstep

#endif
