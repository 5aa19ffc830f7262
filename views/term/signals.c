#include "views/term/signals.h"

#include <glib.h>
#include <sys/signalfd.h>
#include <unistd.h>

void view_signals_claim(ViewSignals *signals) {
    /* SIGXFSZ is taken and dropped: the write that raised it then fails, and says why. */
    static const int taken[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGWINCH, SIGUSR1, SIGXFSZ};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        sigaddset(&set, taken[i]);
    sigprocmask(SIG_BLOCK, &set, &signals->old_mask);
    signals->file = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void view_signals_take(ViewSignals *signals) {
    for (struct signalfd_siginfo info; read(signals->file, &info, sizeof info) == sizeof info;) {
        int number = (int)info.ssi_signo;
        signals->interrupted |= number == SIGINT;
        signals->resized |= number == SIGWINCH;
        signals->debugger_ready |= number == SIGUSR1;
        if (number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
            signals->fatal = number;
            signals->interrupted = signals->quitting = true;
        }
    }
}

void view_signals_release(ViewSignals *signals) {
    view_signals_take(signals);
    close(signals->file);
    sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

void view_signals_forget_interrupt(ViewSignals *signals) {
    signals->interrupted = signals->quitting;
}
