#include "debugger/trace/tracee.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { STOP_NONE, STOP_TRAP, STOP_OTHER, STOP_GONE } Stop;

static long ask(const Tracee *tracee, int request, uint64_t address, uint64_t data) {
    return ptrace(request, tracee->thread, address, data);
}

static bool move_registers(Tracee *tracee, int request) {
    struct iovec words = {tracee->registers, tracee->register_bytes};
    bool is_done = ask(tracee, request, NT_PRSTATUS, (uintptr_t)&words) == 0;
    tracee->register_bytes = words.iov_len;
    return is_done;
}

/* A signal that is meant for the thread waits until it next runs freely. */
static Stop await_stop(Tracee *tracee, int options) {
    int status = 0;
    pid_t stopped;
    do
        stopped = waitpid(tracee->thread, &status, __WALL | options);
    while (stopped < 0 && errno == EINTR);
    if (stopped == 0)
        return STOP_NONE;
    tracee->is_gone = stopped < 0 || !WIFSTOPPED(status);
    if (tracee->is_gone || !move_registers(tracee, PTRACE_GETREGSET))
        return STOP_GONE;
    bool is_event = status >> 16;
    if (!is_event && WSTOPSIG(status) != SIGTRAP)
        tracee->pending_signal = WSTOPSIG(status);
    return !is_event && WSTOPSIG(status) == SIGTRAP ? STOP_TRAP : STOP_OTHER;
}

static void resume(Tracee *tracee, int request) {
    ask(tracee, request, 0, (uint64_t)tracee->pending_signal);
    tracee->pending_signal = 0;
}

static Stop interrupt(Tracee *tracee) {
    ask(tracee, PTRACE_INTERRUPT, 0, 0);
    return await_stop(tracee, 0);
}

bool tracee_attach(Tracee *tracee, pid_t thread, GError **error) {
    tracee->processor = processor_here();
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0)
        return error_fail(error, "cannot trace the compiler: ptrace: %s", g_strerror(errno));
    tracee->thread = thread;
    tracee->register_bytes = sizeof tracee->registers;
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child, &tracee->old_mask);
    tracee->wake_file = signalfd(-1, &child, SFD_CLOEXEC | SFD_NONBLOCK);
    return interrupt(tracee) != STOP_GONE || error_fail(error, "the compiler died in the rerun");
}

void tracee_detach(Tracee *tracee) {
    if (!tracee->thread)
        return;
    /* Only a thread that is being killed refuses, and its parent hears of that after its tracer. */
    if (!tracee->is_gone && ask(tracee, PTRACE_DETACH, 0, (uint64_t)tracee->pending_signal) != 0)
        await_stop(tracee, 0);
    close(tracee->wake_file);
    pthread_sigmask(SIG_SETMASK, &tracee->old_mask, NULL);
    tracee->thread = 0;
}

uint64_t tracee_word(const Tracee *tracee, uint64_t address) {
    errno = 0;
    long word = ask(tracee, PTRACE_PEEKDATA, address, 0);
    return errno ? 0 : (uint64_t)word;
}

static bool is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

bool tracee_step(Tracee *tracee) {
    Stop stop = STOP_OTHER;
    while (stop == STOP_OTHER && !is_fault(tracee->pending_signal))
        stop = ask(tracee, PTRACE_SINGLESTEP, 0, 0) == 0 ? await_stop(tracee, 0) : STOP_GONE;
    return stop == STOP_TRAP;
}

static Stop await_trap(Tracee *tracee) {
    struct signalfd_siginfo unused;
    for (Stop stop = STOP_OTHER;; stop = await_stop(tracee, WNOHANG)) {
        if (stop == STOP_TRAP || stop == STOP_GONE)
            return stop;
        if (stop == STOP_OTHER)
            resume(tracee, PTRACE_CONT);
        else if (read(tracee->wake_file, &unused, sizeof unused) < 0 &&
                 !tracee->serve(tracee->context, tracee->wake_file))
            return interrupt(tracee);
    }
}

bool tracee_run_to(Tracee *tracee, uint64_t address) {
    const Processor *processor = tracee->processor;
    if (TRACEE_REGISTER(tracee, program_counter) == address && !tracee_step(tracee))
        return false;
    uint64_t code = tracee_word(tracee, address);
    if (ask(tracee, PTRACE_POKETEXT, address, (code & ~processor->trap_mask) | processor->trap))
        return false;
    Stop stop = await_trap(tracee);
    /* An interruption may overtake the signal of a breakpoint that has been hit. */
    bool is_hit = TRACEE_REGISTER(tracee, program_counter) == address + processor->trap_advance;
    if (stop == STOP_OTHER && is_hit)
        stop = tracee_step(tracee) ? STOP_TRAP : STOP_GONE;
    ask(tracee, PTRACE_POKETEXT, address, code);
    if (stop != STOP_TRAP || !is_hit)
        return false;
    TRACEE_REGISTER(tracee, program_counter) = address;
    return move_registers(tracee, PTRACE_SETREGSET);
}

TraceeReturn tracee_return(const Tracee *tracee) {
    uint64_t stack = TRACEE_REGISTER(tracee, stack_pointer);
    if (tracee->processor->return_address == PROCESSOR_ON_STACK)
        return (TraceeReturn){tracee_word(tracee, stack), stack + sizeof stack};
    return (TraceeReturn){TRACEE_REGISTER(tracee, return_address), stack};
}

/* A recursive call passes the same address first, lower on the stack. */
bool tracee_finish(Tracee *tracee, TraceeReturn back) {
    while (tracee_run_to(tracee, back.address))
        if (TRACEE_REGISTER(tracee, stack_pointer) >= back.stack)
            return true;
    return false;
}
