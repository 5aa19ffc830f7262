#include "probe/guard.h"

#include <array>
#include <csetjmp>
#include <csignal>

namespace irstep {

static thread_local sigjmp_buf *landing __attribute__((tls_model("initial-exec")));
static std::array<struct sigaction, NSIG> earlierActions;

static void onFatalSignal(int number, siginfo_t *info, void * /*context*/) {
    if (landing)
        siglongjmp(*landing, 1);
    sigaction(number, &earlierActions[number], nullptr);
    /* A fault happens again on return, so its backtrace has no frame of ours. */
    if (info->si_code <= 0)
        raise(number);
}

void installGuard() {
    struct sigaction action = {};
    action.sa_sigaction = onFatalSignal;
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
        sigaction(number, &action, &earlierActions[number]);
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
