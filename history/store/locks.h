/* The locks that irstep holds on a recording's file, beside SQLite's. For history/store/ alone.
 *
 * Each is on bytes that SQLite never locks. NFS makes an flock cover all bytes, which would block
 * SQLite. The kernel drops them when the descriptor closes, however the process ends. */
#ifndef HISTORY_STORE_LOCKS_H
#define HISTORY_STORE_LOCKS_H

#include <stdbool.h>

/* Reserves the file's name for one recorder. False if another has it. */
bool lock_name(int file);

/* Tells readers that the file is growing, or no longer. The latter also gives up lock_name. */
void lock_as_writer(int file);
void lock_release(int file);

/* The last connection to close removes the log. SQLite's own lock would not always show that the
 * writer is still there: a process loses it when it closes any descriptor of the file. */
void lock_log(int file, bool is_held);

typedef enum { LOCK_NO_WRITER, LOCK_WRITER_HERE, LOCK_WRITER_ON_OTHER_MACHINE } LockWriter;

/* Who holds lock_as_writer through another descriptor. */
LockWriter lock_find_writer(int file);

#endif
