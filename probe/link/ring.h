/* A process's end of the link to irstep (ir/wire.h): the control block, the lock on it, and the
 * ring. */
#ifndef PROBE_LINK_RING_H
#define PROBE_LINK_RING_H

#include "probe/link/clock.h"
#include "probe/link/greeting.h"
#include "probe/link/holder.h"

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
    RING_LOOK_MILLISECONDS = 20,
    RING_MUTE_MICROSECONDS = 1000,
    RING_PART_BYTES = WIRE_RING_BYTES / 4,
};

enum { RING_NUMBER_BYTES = 10, RING_MOST_NUMBERS = 34 };

/* Returns the number's end. */
static inline uint8_t *ring_put(uint8_t *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    return out;
}

/* A host may close any descriptor, and open a file of its own under the same number. */
typedef struct {
    int number;
    dev_t device;
    ino_t inode;
} RingFile;

static inline RingFile ring_file(int number) {
    struct stat status;
    RingFile file = {-1, 0, 0};
    if (number >= 0 && fstat(number, &status) == 0) {
        file.number = number;
        file.device = status.st_dev;
        file.inode = status.st_ino;
    }
    return file;
}

static inline bool ring_file_is_ours(const RingFile *file) {
    int saved = errno;
    RingFile now = ring_file(file->number);
    errno = saved;
    return now.number >= 0 && now.device == file->device && now.inode == file->inode;
}

static inline void ring_file_close(RingFile *file) {
    if (ring_file_is_ours(file))
        close(file->number);
    file->number = -1;
}

typedef struct {
    WireControl *control;
    RingFile socket, lifeline; /* without the socket, each side looks now and then */
    pid_t irstep;
    uint32_t process; /* irstep's number for it */
    uint64_t written;
    uint64_t room; /* `written` may grow to this without a look at irstep's counter */
} Ring;

/* False if no irstep drives this process, or it declines. */
static inline bool ring_attach(Ring *ring, const char *mlir_version) {
    ring->socket = ring_file(probe_greet("attach", mlir_version));
    if (ring->socket.number < 0)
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
    if (TEMP_FAILURE_RETRY(recvmsg(ring->socket.number, &message, MSG_CMSG_CLOEXEC)) <= 0 ||
        !CMSG_FIRSTHDR(&message)) {
        ring_file_close(&ring->socket);
        return false;
    }
    memcpy(files, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof files);
    void *mapping = mmap(NULL, WIRE_MAPPED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, files[0], 0);
    close(files[0]);
    ring->lifeline = ring_file(files[1]);
    if (mapping == MAP_FAILED) {
        ring_file_close(&ring->lifeline);
        ring_file_close(&ring->socket);
        return false;
    }
    ring->control = (WireControl *)mapping;
    /* So that a native debugger that irstep starts may attach. */
    struct ucred irstep;
    socklen_t size = sizeof irstep;
    if (getsockopt(ring->socket.number, SOL_SOCKET, SO_PEERCRED, &irstep, &size) == 0) {
        ring->irstep = irstep.pid;
        prctl(PR_SET_PTRACER, irstep.pid);
    }
    return true;
}

/* From now on, what is sent goes nowhere and nothing waits. The holder of the lock says why it
 * leaves. After a fork, the child only gives up its copies, with WIRE_STAYS. */
static inline void ring_detach(Ring *ring, WireLeaving why) {
    WireControl copy = *ring->control;
    if (why != WIRE_STAYS)
        __atomic_store_n(&ring->control->leaving, why, __ATOMIC_RELEASE);
    if (mmap(ring->control, sizeof copy, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        *ring->control = copy;
    ring_file_close(&ring->lifeline);
    ring_file_close(&ring->socket);
}

static inline bool ring_is_attached(const Ring *ring) {
    return ring->control && ring->socket.number >= 0 &&
           !__atomic_load_n(&ring->control->has_let_go, __ATOMIC_ACQUIRE);
}

static inline uint64_t ring_milliseconds(void) {
    return clock_system_nanoseconds() / 1000000;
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

/* What a waiter has seen of the holder since that last made progress. */
typedef struct {
    uint64_t written, looked_at;
    /* Kept apart, so that a long wait for a program is not held against the moments after it. */
    HolderMilliseconds spent[HOLDER_KINDS];
} RingVigil;

/* Whether the holder may be waiting for this thread, which must then go on unseen. */
static inline bool ring_is_stalled(WireControl *control, uint32_t thread, RingVigil *vigil) {
    uint64_t now = ring_milliseconds();
    if (now < vigil->looked_at + RING_LOOK_MILLISECONDS)
        return false;
    uint64_t written = __atomic_load_n(&control->written, __ATOMIC_RELAXED);
    bool waits_for_irstep = written != __atomic_load_n(&control->consumed, __ATOMIC_RELAXED) ||
                            __atomic_load_n(&control->waits, __ATOMIC_RELAXED) !=
                                __atomic_load_n(&control->waits_answered, __ATOMIC_RELAXED);
    HolderView holder = holder_look(thread);
    HolderMilliseconds *spent = &vigil->spent[holder.kind];
    spent->silent += (unsigned)(now - vigil->looked_at);
    if (!vigil->looked_at || waits_for_irstep || written != vigil->written)
        memset(vigil->spent, 0, sizeof vigil->spent);
    vigil->written = written;
    vigil->looked_at = now;
    /* One that wakes now and then, to see if its child has ended, counts as asleep too. */
    if (holder.is_asleep)
        spent->asleep += RING_LOOK_MILLISECONDS;
    else if (spent->asleep)
        spent->asleep -= RING_LOOK_MILLISECONDS;
    uint64_t *stalled_at = &control->stalled_at[holder.kind == HOLDER_NEAR];
    if (spent->asleep > HOLDER_LIMITS[holder.kind].asleep ||
        spent->silent > HOLDER_LIMITS[holder.kind].silent)
        __atomic_store_n(stalled_at, written + 1, __ATOMIC_RELAXED);
    return __atomic_load_n(stalled_at, __ATOMIC_RELAXED) == written + 1;
}

/* Waits until this thread may use the ring. False if that might never be: a pass that has started
 * this thread or process, and waits for it, holds the lock. */
static inline bool ring_lock(Ring *ring) {
    WireControl *control = ring->control;
    RingVigil vigil = {0, 0, {{0, 0}}};
    for (; ring_is_attached(ring); usleep(RING_LOCK_POLL_MICROSECONDS)) {
        uint64_t holder = __atomic_load_n(&control->holder, __ATOMIC_ACQUIRE);
        if (wire_holder_thread(holder)) {
            if (ring_is_stalled(control, wire_holder_thread(holder), &vigil))
                return false;
            continue;
        }
        bool is_free = !holder || wire_holder_process(holder) == ring->process ||
                       ring_milliseconds() >= control->idle_since + RING_IDLE_MILLISECONDS;
        if (is_free && ring_take(ring, holder)) {
            __atomic_store_n(&control->stalled_at[false], 0, __ATOMIC_RELAXED);
            __atomic_store_n(&control->stalled_at[true], 0, __ATOMIC_RELAXED);
            return true;
        }
        vigil.looked_at = 0;
    }
    return false;
}

/* With `may_resume`, other processes wait a little longer for this one to come back. */
static inline void ring_unlock(const Ring *ring, bool may_resume) {
    ring->control->idle_since = ring_milliseconds();
    __atomic_store_n(&ring->control->holder, may_resume ? wire_holder(ring->process, 0) : 0,
                     __ATOMIC_RELEASE);
}

/* ---- For the thread that has the lock. ---- */

static inline void ring_bell(const Ring *ring) {
    if (ring->socket.number >= 0 && ring_file_is_ours(&ring->socket))
        send(ring->socket.number, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static inline void ring_sleep(const Ring *ring, int milliseconds) {
    CLOCK_PAUSED(ring->control);
    struct pollfd file = {ring->socket.number, POLLIN, 0};
    char bell = 0;
    bool is_orphaned;
    if (ring_file_is_ours(&ring->socket)) {
        is_orphaned = poll(&file, 1, milliseconds) > 0 && ring_file_is_ours(&ring->socket) &&
                      recv(file.fd, &bell, 1, MSG_DONTWAIT) == 0;
    } else {
        usleep(RING_MUTE_MICROSECONDS);
        is_orphaned = kill(ring->irstep, 0) != 0 && errno == ESRCH;
    }
    if (is_orphaned && ring_is_attached(ring))
        raise(SIGKILL);
}

/* Waits until the ring has room, and takes what is left of one of its parts. irstep is woken for
 * each part, so it reads the start of a long message while the rest is written. */
RARE static inline bool ring_make_room(Ring *ring) {
    uint64_t end = (ring->written | (RING_PART_BYTES - 1)) + 1;
    __atomic_store_n(&ring->control->written, ring->written, __ATOMIC_RELEASE);
    if (ring->written % RING_PART_BYTES == 0)
        ring_bell(ring);
    while (end > __atomic_load_n(&ring->control->consumed, __ATOMIC_ACQUIRE) + WIRE_RING_BYTES) {
        if (!ring_is_attached(ring))
            return false;
        ring_sleep(ring, 1);
    }
    ring->room = end;
    return true;
}

static inline void ring_write(Ring *ring, const void *data, size_t size) {
    WireControl *control = ring->control;
    const char *bytes = (const char *)data;
    while (size) {
        if (ring->written == ring->room && !ring_make_room(ring))
            return;
        size_t part = size < ring->room - ring->written ? size : ring->room - ring->written;
        memcpy((char *)(control + 1) + (ring->written % WIRE_RING_BYTES), bytes, part);
        ring->written += part;
        bytes += part;
        size -= part;
    }
}

/* The payload is the numbers, and then `tail`. */
static inline void ring_send(Ring *ring, WireMessage kind, const uint64_t *numbers, size_t count,
                             const void *tail, size_t tail_size) {
    if (!ring_is_attached(ring))
        return;
    if (kind == WIRE_FRAME_BEGIN || kind == WIRE_FRAME_END)
        ring->control->frame_changed = true;
    uint8_t bytes[1 + ((1 + RING_MOST_NUMBERS) * RING_NUMBER_BYTES)];
    uint8_t *head = bytes + 1 + RING_NUMBER_BYTES;
    uint8_t *end = head;
    for (size_t i = 0; i < count; i++)
        end = ring_put(end, numbers[i]);
    size_t size = (size_t)(end - head) + tail_size;
    uint8_t *start = head - (ring_put(bytes, size) - bytes) - 1;
    *start = (uint8_t)kind;
    ring_put(start + 1, size);
    ring_write(ring, start, (size_t)(end - start));
    ring_write(ring, tail, tail_size);
    __atomic_store_n(&ring->control->written, ring->written, __ATOMIC_RELEASE);
}

/* Blocks until irstep lets the compiler go on. */
RARE static inline void ring_wait(const Ring *ring, WireActivity activity) {
    WireControl *control = ring->control;
    control->activity = activity;
    uint64_t waits = __atomic_add_fetch(&control->waits, 1, __ATOMIC_RELEASE);
    ring_bell(ring);
    while (ring_is_attached(ring) &&
           __atomic_load_n(&control->waits_answered, __ATOMIC_ACQUIRE) < waits)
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
    uint64_t outcome = control->open_run_failed ? WIRE_OUTCOME_FAILURE : WIRE_OUTCOME_SUCCESS;
    ring_send(ring, WIRE_FRAME_END, &outcome, 1, NULL, 0);
    ring_retire(ring, control->open_root);
    control->open_root = control->open_run_failed = 0;
}

#endif
