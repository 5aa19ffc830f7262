/* One thread of another process, under ptrace. Between calls it is stopped. */
#ifndef DEBUGGER_TRACE_TRACEE_H
#define DEBUGGER_TRACE_TRACEE_H

#include "debugger/trace/processor.h"
#include "ir/error.h"

#include <signal.h>

typedef struct {
    /* Set by the caller. A running thread may wait for irstep, so `serve` is called until it stops.
     * That returns once `wake_file` can be read, or soon. With false, it ends the wait. */
    bool (*serve)(void *context, int wake_file);
    void *context;

    const Processor *processor;
    uint64_t registers[PROCESSOR_REGISTERS];
    pid_t thread; /* 0 if none is attached */
    bool is_gone;
    int pending_signal, wake_file;
    size_t register_bytes;
    sigset_t old_mask;
} Tracee;

/* The process must not be a child of irstep, or a wait for its end would take its stops. */
bool tracee_attach(Tracee *tracee, pid_t thread, GError **error);
void tracee_detach(Tracee *tracee);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracee, tracee_detach)

#define TRACEE_REGISTER(tracee, name) ((tracee)->registers[(tracee)->processor->name])

/* 0 where there is no memory. */
uint64_t tracee_word(const Tracee *tracee, uint64_t address);

/* Each of these is false if the thread has died or faulted, or if `serve` has ended the wait. */
bool tracee_step(Tracee *tracee);
bool tracee_run_to(Tracee *tracee, uint64_t address);

/* Where a function returns to. */
typedef struct {
    uint64_t address, stack;
} TraceeReturn;

/* At a function's first instruction. */
TraceeReturn tracee_return(const Tracee *tracee);
bool tracee_finish(Tracee *tracee, TraceeReturn back);

#endif
