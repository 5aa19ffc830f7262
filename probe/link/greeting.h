/* How a process first reaches irstep. The preloaded library (C) and the probe (C++) share it. */
#ifndef PROBE_LINK_GREETING_H
#define PROBE_LINK_GREETING_H

#include "ir/wire.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Connects and says "WORD PROTOCOL DETAIL". Returns the socket, or -1 if no irstep listens. */
static inline int probe_greet_at(const char *name, const char *word, const char *detail) {
    struct sockaddr_un address;
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length >= sizeof address.sun_path)
        return -1;
    address.sun_family = AF_UNIX;
    address.sun_path[0] = 0;
    memcpy(address.sun_path + 1, name, length);
    char line[WIRE_GLOB_BYTES];
    snprintf(line, sizeof line, "%s %d %s", word, WIRE_PROTOCOL, detail);
    int file = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (file < 0)
        return -1;
    if (connect(file, (struct sockaddr *)&address,
                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)) == 0 &&
        send(file, line, strlen(line), MSG_NOSIGNAL) > 0)
        return file;
    close(file);
    return -1;
}

static inline int probe_greet(const char *word, const char *detail) {
    return probe_greet_at(getenv(WIRE_SOCKET_VARIABLE), word, detail);
}

#endif
