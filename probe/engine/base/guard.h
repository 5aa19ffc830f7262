/* Verifiers and printers may crash on invalid IR, or emit diagnostics. When it was the probe that
 * called them, the compiler has to live on, and hear nothing. */
#ifndef PROBE_ENGINE_BASE_GUARD_H
#define PROBE_ENGINE_BASE_GUARD_H

#include "probe/engine/base/backend.h"

#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* It hears, on the thread that it struck, of a fatal signal that goes on to the compiler. */
void guard_listen(void (*listener)(int number, bool is_out_of_memory, void *machine));
/* Takes the fatal signals, again if the compiler has set handlers of its own since. Outside
 * guard_survives, they go on to those handlers. */
void guard_install(void);
/* False if `work` crashed; what it held is then leaked. Running out of memory is no crash of its
 * own, and ends the compiler. */
bool guard_survives(void (*work)(void *), void *context);
/* Inside guard_survives, ends its work as a crash would. */
void guard_crash(void);
/* A check that crashes has failed. */
bool guard_passes(bool (*check)(Operation *), Operation *op);

/* While one is open, this thread's diagnostics go to its `sink` or, without one, nowhere. */
typedef struct Capture {
    void *context;
    void (*sink)(void *listener, Diagnostic *diagnostic);
    void *listener;
    struct Capture *outer;
    uint64_t listening;
} Capture;

extern PER_THREAD Capture *capturing;

void capture_begin(Capture *capture);
void capture_end(Capture *capture);

/* For the rest of the scope. */
#define CAPTURE(context, sink, listener)                                                           \
    __attribute__((cleanup(capture_end))) Capture capture = {context, sink, listener, NULL, 0};    \
    capture_begin(&capture)

#endif
