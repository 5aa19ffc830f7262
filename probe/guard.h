/* probe/signals.h, for C++. */
#ifndef PROBE_GUARD_H
#define PROBE_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace irstep {

using FatalSignalListener = void (*)(int number, bool isOutOfMemory, void *machineContext);
void listenToFatalSignals(FatalSignalListener listener);

void installGuard();

bool survives(llvm::function_ref<void()> work);

void crashIfGuarded();

} // namespace irstep

#endif
