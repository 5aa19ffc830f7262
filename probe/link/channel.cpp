#include "probe/link/channel.h"

#include "probe/link/greeting.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/xxhash.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>

namespace irstep {

/* The kernel kills this process when the pipe's other end closes, even inside an endless loop. */
static void dieWithIrstep(int lifeline) {
    fcntl(lifeline, F_SETOWN, getpid());
    fcntl(lifeline, F_SETSIG, SIGKILL);
    fcntl(lifeline, F_SETFL, O_ASYNC);
}

static void allowDebuggersFromIrstep(int socket) {
    ucred irstep{};
    socklen_t size = sizeof irstep;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &irstep, &size) == 0)
        prctl(PR_SET_PTRACER, irstep.pid);
}

bool Channel::attach() {
    socket = probe_greet("attach", LLVM_VERSION_STRING);
    if (socket < 0)
        return false;
    std::array<int, 2> files{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof files)> space{};
    char byte = 0;
    iovec vector{&byte, 1};
    msghdr message{};
    message.msg_iov = &vector;
    message.msg_iovlen = 1;
    message.msg_control = space.data();
    message.msg_controllen = space.size();
    if (llvm::sys::RetryAfterSignal(-1, recvmsg, socket, &message, MSG_CMSG_CLOEXEC) != 1 ||
        !CMSG_FIRSTHDR(&message)) {
        close(socket);
        return false;
    }
    memcpy(files.data(), CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof files);
    void *mapping = mmap(nullptr, sizeof(WireControl) + WIRE_RING_BYTES, PROT_READ | PROT_WRITE,
                         MAP_SHARED, files[0], 0);
    close(files[0]);
    if (mapping == MAP_FAILED)
        return false;
    shared = static_cast<WireControl *>(mapping);
    written = room = shared->written;
    dieWithIrstep(files[1]);
    allowDebuggersFromIrstep(socket);
    return true;
}

void Channel::ringBell() const {
    ::send(socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void Channel::sleep(int milliseconds) const {
    pollfd file{socket, POLLIN, 0};
    char bell = 0;
    if (poll(&file, 1, milliseconds) > 0 && recv(socket, &bell, 1, MSG_DONTWAIT) == 0)
        raise(SIGKILL);
}

void Channel::write(StringRef bytes) {
    char *ring = reinterpret_cast<char *>(shared + 1);
    while (!bytes.empty()) {
        if (written == room)
            room = __atomic_load_n(&shared->consumed, __ATOMIC_ACQUIRE) + WIRE_RING_BYTES;
        if (written == room) {
            __atomic_store_n(&shared->written, written, __ATOMIC_RELEASE);
            ringBell();
            sleep(1);
            continue;
        }
        size_t start = written % WIRE_RING_BYTES;
        size_t size = std::min<size_t>({bytes.size(), room - written, WIRE_RING_BYTES - start});
        memcpy(ring + start, bytes.data(), size);
        written += size;
        bytes = bytes.drop_front(size);
    }
}

void Channel::send(WireMessage kind, StringRef head, StringRef tail) {
    write(Bytes().put(kind, head.size() + tail.size()).text());
    write(head);
    write(tail);
    __atomic_store_n(&shared->written, written, __ATOMIC_RELEASE);
    if (written >= nextBell) {
        nextBell = written + (WIRE_RING_BYTES / 4);
        ringBell();
    }
}

uint32_t Channel::term(StringRef text) {
    if (text.empty())
        return 0;
    llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(text));
    uint32_t &term = terms[{hash.low64, hash.high64}];
    if (!term) {
        term = ++shared->terms;
        send(WIRE_TERM, text);
    }
    return term;
}

void Channel::wait(WireActivity activity) {
    shared->activity = activity;
    uint64_t waits = __atomic_add_fetch(&shared->waits, 1, __ATOMIC_RELEASE);
    ringBell();
    while (__atomic_load_n(&shared->waits_answered, __ATOMIC_ACQUIRE) < waits)
        sleep(-1);
}

} // namespace irstep
