#include "probe/guard.h"

#include "probe/signals.h"

#include "llvm/Support/ErrorHandling.h"

namespace irstep {

void listenToFatalSignals(FatalSignalListener listener) {
    guard_state.listener = listener;
}

void installGuard() {
    guard_state.bad_alloc_reporter = reinterpret_cast<uintptr_t>(&llvm::report_bad_alloc_error);
    guard_install();
}

void crashIfGuarded() {
    guard_crash();
}

bool survives(llvm::function_ref<void()> work) {
    return guard_survives([](void *given) { (*static_cast<decltype(work) *>(given))(); }, &work);
}

} // namespace irstep
