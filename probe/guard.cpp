#include "probe/guard.h"

#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <unwind.h>
#include <utility>

namespace irstep {
namespace {

using SignalHandler = void (*)(int, siginfo_t *, void *);

/* Whoever displaces the guard may put it back later, and it must then pass signals on as it did
 * before. So each handler that it covers gets a layer, with an entry point of its own. */
constexpr size_t guardLayers = 8;
std::array<std::array<struct sigaction, NSIG>, guardLayers> coveredActions;
std::array<size_t, NSIG> usedLayers;

thread_local sigjmp_buf *landing __attribute__((tls_model("initial-exec")));
FatalSignalListener fatalSignalListener;

/* LLVM's allocators clear errno before they abort, so the stack has to tell. */
bool abortsForWantOfMemory() {
    bool isShort = errno == ENOMEM;
    _Unwind_Backtrace(
        [](_Unwind_Context *frame, void *found) {
            *static_cast<bool *>(found) |=
                _Unwind_GetRegionStart(frame) ==
                reinterpret_cast<uintptr_t>(&llvm::report_bad_alloc_error);
            return _URC_NO_REASON;
        },
        &isShort);
    return isShort;
}

template <size_t layer> void onFatalSignal(int number, siginfo_t *info, void *context) {
    bool isOutOfMemory = number == SIGABRT && abortsForWantOfMemory();
    if (landing && !isOutOfMemory)
        siglongjmp(*landing, 1);
    if (fatalSignalListener)
        fatalSignalListener(number, isOutOfMemory, context);
    sigaction(number, &coveredActions[layer][number], nullptr);
    /* A fault happens again on return, so its backtrace has no frame of ours. */
    if (info->si_code <= 0)
        raise(number);
}

template <size_t... layers>
constexpr std::array<SignalHandler, guardLayers> handlersOf(std::index_sequence<layers...>) {
    return {onFatalSignal<layers>...};
}

void cover(int number) {
    constexpr std::array handlers = handlersOf(std::make_index_sequence<guardLayers>());
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    for (SignalHandler ours : handlers)
        if (action.sa_sigaction == ours)
            return;
    size_t layer = 0;
    while (layer < usedLayers[number] &&
           coveredActions[layer][number].sa_sigaction != action.sa_sigaction)
        layer++;
    if (layer == guardLayers)
        return;
    usedLayers[number] = std::max(usedLayers[number], layer + 1);
    action = {};
    action.sa_sigaction = handlers[layer];
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(number, &action, &coveredActions[layer][number]);
}

} // namespace

void listenToFatalSignals(FatalSignalListener listener) {
    fatalSignalListener = listener;
}

void installGuard() {
    for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
        cover(number);
}

void crashIfGuarded() {
    if (landing)
        siglongjmp(*landing, 1);
}

bool survives(llvm::function_ref<void()> work) {
    sigjmp_buf here;
    sigjmp_buf *outer = landing;
    if (sigsetjmp(here, 0)) {
        landing = outer;
        return false;
    }
    landing = &here;
    work();
    landing = outer;
    return true;
}

} // namespace irstep
