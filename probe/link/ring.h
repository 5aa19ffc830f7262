/* A process's end of the link to irstep (ir/wire.h): the control block, the lock on it, and the
 * ring. It is C, so that any probe can include it. */
#ifndef PROBE_LINK_RING_H
#define PROBE_LINK_RING_H

#include "probe/link/clock.h"
#include "probe/link/greeting.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>

enum {
    RING_LOCK_POLL_MICROSECONDS = 2000,
    /* A compile that runs several pass managers stays one run if it is back within this time. */
    RING_IDLE_MILLISECONDS = 250,
    /* A holder that sleeps this long, or is silent that long, may be waiting for the waiter. */
    RING_ASLEEP_MILLISECONDS = 400,
    RING_SILENT_MILLISECONDS = 30000,
};

typedef struct {
    WireControl *control;
    int socket, lifeline;
    uint32_t process; /* irstep's number for it */
    uint64_t written;
    uint64_t room; /* `written` may grow to this without a look at irstep's counter */
    uint64_t next_bell;
} Ring;

/* False if no irstep drives this process, or it declines. */
static inline bool ring_attach(Ring *ring, const char *mlir_version) {
    ring->socket = probe_greet("attach", mlir_version);
    if (ring->socket < 0)
        return false;
    int files[2];
    union {
        char bytes[CMSG_SPACE(sizeof files)];
        size_t alignment;
    } space;
    struct iovec vector = {&ring->process, sizeof ring->process};
    struct msghdr message;
    memset(&message, 0, sizeof message);
    message.msg_iov = &vector;
    message.msg_iovlen = 1;
    message.msg_control = space.bytes;
    message.msg_controllen = sizeof space;
    if (TEMP_FAILURE_RETRY(recvmsg(ring->socket, &message, MSG_CMSG_CLOEXEC)) <= 0 ||
        !CMSG_FIRSTHDR(&message)) {
        close(ring->socket);
        return false;
    }
    memcpy(files, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof files);
    void *mapping = mmap(NULL, sizeof(WireControl) + WIRE_RING_BYTES, PROT_READ | PROT_WRITE,
                         MAP_SHARED, files[0], 0);
    close(files[0]);
    ring->lifeline = files[1];
    if (mapping == MAP_FAILED) {
        close(ring->lifeline);
        close(ring->socket);
        return false;
    }
    ring->control = (WireControl *)mapping;
    /* The kernel kills this process when irstep's end closes, even inside an endless loop. */
    fcntl(ring->lifeline, F_SETOWN, getpid());
    fcntl(ring->lifeline, F_SETSIG, SIGKILL);
    fcntl(ring->lifeline, F_SETFL, O_ASYNC);
    /* So that a native debugger that irstep starts may attach. */
    struct ucred irstep;
    socklen_t size = sizeof irstep;
    if (getsockopt(ring->socket, SOL_SOCKET, SO_PEERCRED, &irstep, &size) == 0)
        prctl(PR_SET_PTRACER, irstep.pid);
    return true;
}

/* From now on, what is sent goes nowhere and nothing waits. If this process has the lock, irstep
 * takes it for dead. After a fork, the child only gives up its copies. */
static inline void ring_detach(Ring *ring) {
    WireControl copy = *ring->control;
    if (mmap(ring->control, sizeof copy, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        *ring->control = copy;
    close(ring->lifeline);
    close(ring->socket);
    ring->socket = -1;
}

static inline bool ring_is_attached(const Ring *ring) {
    return ring->control && ring->socket >= 0;
}

static inline uint64_t ring_milliseconds(void) {
    return clock_system_nanoseconds() / 1000000;
}

static inline bool ring_thread_sleeps(uint32_t thread) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%u/stat", thread);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[size > 0 ? size : 0] = 0;
    return strstr(text, ") S ") != NULL;
}

static inline bool ring_take(Ring *ring, uint64_t from) {
    if (!__atomic_compare_exchange_n(&ring->control->holder, &from,
                                     wire_holder(ring->process, (uint32_t)gettid()), false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return false;
    ring->written = ring->room = ring->control->written;
    clock_run(&ring->control->clock);
    return true;
}

/* Takes the lock if this process had it last, and none of its threads has it now. */
static inline bool ring_relock(Ring *ring) {
    return ring_take(ring, wire_holder(ring->process, 0));
}

/* Waits until this thread may use the ring. False if that might never be: a pass that has started
 * this thread or process, and waits for it, holds the lock. */
static inline bool ring_lock(Ring *ring) {
    WireControl *control = ring->control;
    uint64_t last_written = 0;
    uint64_t active_at = 0;
    unsigned naps = 0;
    for (;; usleep(RING_LOCK_POLL_MICROSECONDS)) {
        uint64_t holder = __atomic_load_n(&control->holder, __ATOMIC_ACQUIRE);
        uint64_t now = ring_milliseconds();
        if (!wire_holder_thread(holder)) {
            bool is_free = !holder || wire_holder_process(holder) == ring->process ||
                           now >= control->idle_since + RING_IDLE_MILLISECONDS;
            if (is_free && ring_take(ring, holder)) {
                __atomic_store_n(&control->stalled_at, 0, __ATOMIC_RELAXED);
                return true;
            }
            active_at = 0;
            continue;
        }
        uint64_t written = __atomic_load_n(&control->written, __ATOMIC_RELAXED);
        bool waits_for_irstep = written != __atomic_load_n(&control->consumed, __ATOMIC_RELAXED) ||
                                __atomic_load_n(&control->waits, __ATOMIC_RELAXED) !=
                                    __atomic_load_n(&control->waits_answered, __ATOMIC_RELAXED);
        if (!active_at || waits_for_irstep || written != last_written) {
            active_at = now;
            naps = 0;
        }
        last_written = written;
        /* One that wakes now and then, to see if its child has ended, counts as asleep too. */
        naps = ring_thread_sleeps(wire_holder_thread(holder)) ? naps + 1 : naps - (naps + 7) / 8;
        if (naps * RING_LOCK_POLL_MICROSECONDS > RING_ASLEEP_MILLISECONDS * 1000 ||
            now > active_at + RING_SILENT_MILLISECONDS)
            __atomic_store_n(&control->stalled_at, written + 1, __ATOMIC_RELAXED);
        if (__atomic_load_n(&control->stalled_at, __ATOMIC_RELAXED) == written + 1)
            return false;
    }
}

/* With `may_resume`, other processes wait a little longer for this one to come back. */
static inline void ring_unlock(const Ring *ring, bool may_resume) {
    ring->control->idle_since = ring_milliseconds();
    __atomic_store_n(&ring->control->holder, may_resume ? wire_holder(ring->process, 0) : 0,
                     __ATOMIC_RELEASE);
}

/* ---- For the thread that has the lock. ---- */

static inline void ring_bell(const Ring *ring) {
    if (ring->socket >= 0)
        send(ring->socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static inline void ring_sleep(const Ring *ring, int milliseconds) {
    CLOCK_PAUSED(ring->control);
    struct pollfd file = {ring->socket, POLLIN, 0};
    char bell = 0;
    if (poll(&file, 1, milliseconds) > 0 && recv(ring->socket, &bell, 1, MSG_DONTWAIT) == 0)
        raise(SIGKILL);
}

static inline void ring_write(Ring *ring, const void *data, size_t size) {
    WireControl *control = ring->control;
    const char *bytes = (const char *)data;
    while (size) {
        if (ring->written == ring->room)
            ring->room = __atomic_load_n(&control->consumed, __ATOMIC_ACQUIRE) + WIRE_RING_BYTES;
        if (ring->written == ring->room) {
            __atomic_store_n(&control->written, ring->written, __ATOMIC_RELEASE);
            ring_bell(ring);
            ring_sleep(ring, 1);
            continue;
        }
        size_t start = ring->written % WIRE_RING_BYTES;
        size_t part = size < ring->room - ring->written ? size : ring->room - ring->written;
        part = part < WIRE_RING_BYTES - start ? part : WIRE_RING_BYTES - start;
        memcpy((char *)(control + 1) + start, bytes, part);
        ring->written += part;
        bytes += part;
        size -= part;
    }
}

/* The payload is `head` and then `tail`. */
static inline void ring_send(Ring *ring, WireMessage kind, const void *head, size_t head_size,
                             const void *tail, size_t tail_size) {
    if (ring->socket < 0)
        return;
    if (kind == WIRE_FRAME_BEGIN || kind == WIRE_FRAME_END)
        ring->control->frame_changed = true;
    uint8_t header[16] = {(uint8_t)kind};
    size_t length = 1;
    size_t left = head_size + tail_size;
    for (; left >= 0x80; left >>= 7)
        header[length++] = (uint8_t)(left | 0x80);
    header[length++] = (uint8_t)left;
    ring_write(ring, header, length);
    ring_write(ring, head, head_size);
    ring_write(ring, tail, tail_size);
    __atomic_store_n(&ring->control->written, ring->written, __ATOMIC_RELEASE);
    if (ring->written >= ring->next_bell) {
        ring->next_bell = ring->written + (WIRE_RING_BYTES / 4);
        ring_bell(ring);
    }
}

/* Blocks until irstep lets the compiler go on. */
static inline void ring_wait(const Ring *ring, WireActivity activity) {
    WireControl *control = ring->control;
    control->activity = activity;
    uint64_t waits = __atomic_add_fetch(&control->waits, 1, __ATOMIC_RELEASE);
    ring_bell(ring);
    while (ring->socket >= 0 && __atomic_load_n(&control->waits_answered, __ATOMIC_ACQUIRE) < waits)
        ring_sleep(ring, -1);
}

/* Blocks until irstep has stored and passed on what was written to stderr. That text then belongs
 * to the coming step, and cannot be overtaken by the compiler's standard output. */
static inline void ring_wait_for_stderr(const Ring *ring) {
    int saved = errno;
    int unread = 0;
    struct stat file;
    if ((ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0 &&
         fstat(STDERR_FILENO, &file) == 0 && S_ISFIFO(file.st_mode)) ||
        __atomic_load_n(&ring->control->holds_stderr, __ATOMIC_SEQ_CST))
        ring_wait(ring, WIRE_WAITING_FOR_STDERR);
    errno = saved;
}

static inline void ring_retire(const Ring *ring, uint32_t root) {
    WireControl *control = ring->control;
    if (control->retired_count < WIRE_MAX_RETIRED_ROOTS)
        control->retired_roots[control->retired_count++] = root;
}

/* Ends the top-level run that is open, whichever process began it. */
static inline void ring_end_run(Ring *ring) {
    WireControl *control = ring->control;
    if (!control->open_root)
        return;
    uint8_t outcome = control->open_run_failed ? WIRE_OUTCOME_FAILURE : WIRE_OUTCOME_SUCCESS;
    ring_send(ring, WIRE_FRAME_END, &outcome, 1, NULL, 0);
    ring_retire(ring, control->open_root);
    control->open_root = control->open_run_failed = 0;
}

#endif
