#include "history/store/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>

enum {
    /* The bytes that each connection to a file with a log keeps locked for reading. */
    LOG_START = 0x40000002,
    LOG_BYTES = 510,
    NAME_START = 0x40001000,
    WRITER_START = 0x40002000,
    MOST_WRITER_BYTES = 1 << 28,
};

static bool set_lock(int file, short type, off_t start, off_t bytes) {
    struct flock lock = {.l_type = type, .l_start = start, .l_len = bytes};
    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

/* The length of a writer's lock names its machine. Containers that share a kernel count as one. */
static off_t writer_bytes(void) {
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    return 1 + (g_str_hash(boot ? boot : g_get_host_name()) % MOST_WRITER_BYTES);
}

bool lock_name(int file) {
    return set_lock(file, F_WRLCK, NAME_START, 1) || (errno != EAGAIN && errno != EACCES);
}

void lock_as_writer(int file) {
    set_lock(file, F_WRLCK, WRITER_START, writer_bytes());
}

void lock_release(int file) {
    set_lock(file, F_UNLCK, NAME_START, 0);
}

void lock_log(int file, bool is_held) {
    set_lock(file, is_held ? F_RDLCK : F_UNLCK, LOG_START, LOG_BYTES);
}

LockWriter lock_find_writer(int file) {
    struct flock lock = {.l_type = F_RDLCK, .l_start = WRITER_START, .l_len = 1};
    if (fcntl(file, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK)
        return LOCK_NO_WRITER;
    return lock.l_len == writer_bytes() ? LOCK_WRITER_HERE : LOCK_WRITER_ON_OTHER_MACHINE;
}
