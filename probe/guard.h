/* Verifiers and printers may crash on invalid IR. When it was the probe that called them, the
 * compiler has to live on. */
#ifndef PROBE_GUARD_H
#define PROBE_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace irstep {

/* Hears, on the thread that it struck, of a fatal signal that goes on to the compiler. */
using FatalSignalListener = void (*)(int number, bool isOutOfMemory, void *machineContext);
void listenToFatalSignals(FatalSignalListener listener);

/* Takes the fatal signals, again if the compiler has set handlers of its own since. Outside
 * `survives`, they go on to those handlers. */
void installGuard();

/* False if `work` crashed; what it held is then leaked. Running out of memory is no crash of its
 * own, and ends the compiler. */
bool survives(llvm::function_ref<void()> work);

/* Inside `survives`, ends its work as a crash would. */
void crashIfGuarded();

} // namespace irstep

#endif
