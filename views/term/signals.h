/* The signals that would end the process, taken as events. */
#ifndef VIEWS_TERM_SIGNALS_H
#define VIEWS_TERM_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef struct {
    int file; /* readable when view_signals_take has work */
    sigset_t old_mask;
    bool interrupted, resized, quitting;
    bool debugger_ready; /* SIGUSR1, from a native debugger */
    int fatal;           /* the one that ends the session, or 0 */
} ViewSignals;

void view_signals_claim(ViewSignals *signals);
void view_signals_release(ViewSignals *signals);

/* Sets the flags for those that have come. */
void view_signals_take(ViewSignals *signals);

/* Ctrl-C stops one command: call this when that has ended. */
void view_signals_forget_interrupt(ViewSignals *signals);

#endif
