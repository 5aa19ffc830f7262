/* Whether the thread that has the lock may be waiting for the one that wants it, judged from /proc.
 */
#ifndef PROBE_LINK_HOLDER_H
#define PROBE_LINK_HOLDER_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HOLDER_TEXT_BYTES = 512, HOLDER_GENERATIONS = 4 };

typedef enum {
    /* The waiter is a thread or a descendant of the holder's process, so the holder's pass may have
     * started it. The others can wait for it only as for a server, which is rare. */
    HOLDER_NEAR,
    HOLDER_FAR,
    HOLDER_WITH_CHILD, /* it is far, or it waits for another program */
    HOLDER_KINDS
} HolderKind;

typedef struct {
    unsigned asleep, silent;
} HolderMilliseconds;

/* How long a holder may sleep, and how long it may send nothing, before a waiter gives up. */
static const HolderMilliseconds HOLDER_LIMITS[HOLDER_KINDS] = {
    {400, 30000}, {10000, 300000}, {30000, 300000}};

typedef struct {
    HolderKind kind;
    bool is_asleep; /* unless it is near, so are the programs that it has started */
} HolderView;

/* `text` is "" if the thread has no such file. */
static inline char *holder_read(unsigned thread, const char *name, char *text) {
    snprintf(text, HOLDER_TEXT_BYTES, "/proc/%u/task/%u/%s", thread, thread, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, HOLDER_TEXT_BYTES - 1);
    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = 0;
    return text;
}

/* Its state's letter, a space and its parent's id; or "? 0". */
static inline const char *holder_status(unsigned thread, char *text) {
    const char *name_end = strrchr(holder_read(thread, "stat", text), ')');
    return name_end && strlen(name_end) > strlen(") S ") ? name_end + 2 : "? 0";
}

static inline bool holder_has_busy_child(unsigned thread, int generations) {
    char children[HOLDER_TEXT_BYTES];
    char text[HOLDER_TEXT_BYTES];
    char *next = holder_read(thread, "children", children);
    for (unsigned child; generations && (child = (unsigned)strtoul(next, &next, 10));)
        if (strchr("RD", *holder_status(child, text)) ||
            holder_has_busy_child(child, generations - 1))
            return true;
    return false;
}

static inline bool holder_is_in(unsigned thread, unsigned process) {
    char path[sizeof "/proc/4294967295/task/4294967295"];
    snprintf(path, sizeof path, "/proc/%u/task/%u", process, thread);
    return access(path, F_OK) == 0;
}

static inline HolderView holder_look(unsigned thread) {
    char text[HOLDER_TEXT_BYTES];
    unsigned process = (unsigned)getpid();
    while (process && !holder_is_in(thread, process))
        process = (unsigned)strtoul(holder_status(process, text) + 1, NULL, 10);
    bool is_parent = *holder_read(thread, "children", text) != 0;
    /* A pass that runs ptxas waits for ptxas. One that waits for a thread does so on a futex. */
    bool waits_for_program = process == (unsigned)getpid() && is_parent &&
                             !strstr(holder_read(thread, "wchan", text), "futex");
    HolderView view = {HOLDER_NEAR, *holder_status(thread, text) == 'S'};
    if (process && !waits_for_program)
        return view;
    view.kind = is_parent ? HOLDER_WITH_CHILD : HOLDER_FAR;
    view.is_asleep = view.is_asleep && !holder_has_busy_child(thread, HOLDER_GENERATIONS);
    return view;
}

#endif
