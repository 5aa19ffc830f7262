#include "debugger/live/link.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    GREETING_BYTES = 4200,
    GREETING_MILLISECONDS = 2000,
    ROLL_CALL_MILLISECONDS = 20,
    KEPT_PENDING_BYTES = 4 * WIRE_RING_BYTES,
};

static const char RING_NAME[] = "irstep-ring";

static void close_file(int *file) {
    if (*file >= 0)
        close(*file);
    *file = -1;
}

/* An abstract socket and a memfd leave nothing behind when irstep is killed. */
static bool listen_privately(Link *link) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = g_strlcpy(address.sun_path + 1, link->name, sizeof address.sun_path - 1);
    link->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return link->listener >= 0 &&
           bind(link->listener, (struct sockaddr *)&address,
                (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length)) == 0 &&
           listen(link->listener, SOMAXCONN) == 0;
}

bool link_open(Link *link, const LaunchProbes *probes, GError **error) {
    g_autofree char *unique = g_uuid_string_random();
    *link = (Link){.offers = offers_new(probes),
                   .losses = g_ptr_array_new_with_free_func(g_free),
                   .unwatched = g_ptr_array_new_with_free_func(g_free),
                   .probes = probes,
                   .name = g_strconcat("irstep-", unique, NULL),
                   .listener = -1,
                   .memory = memfd_create(RING_NAME, MFD_CLOEXEC),
                   .peers = g_array_new(FALSE, FALSE, sizeof(LinkPeer)),
                   .pending = g_string_new("")};
    void *mapping = MAP_FAILED;
    if (link->memory >= 0 && ftruncate(link->memory, WIRE_MAPPED_BYTES) == 0 &&
        listen_privately(link))
        mapping =
            mmap(NULL, WIRE_MAPPED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, link->memory, 0);
    if (mapping == MAP_FAILED) {
        error_fail(error, "cannot set up the link to the probe: %s", g_strerror(errno));
        return false;
    }
    link->control = mapping;
    return true;
}

static LinkPeer *peer_at(const Link *link, guint index) {
    return &g_array_index(link->peers, LinkPeer, index);
}

static void hang_up(LinkPeer *peer) {
    close_file(&peer->lifeline[1]);
    close_file(&peer->lifeline[0]);
    close_file(&peer->socket);
    peer->is_gone = true;
}

/* The kernel then kills the process when irstep's end closes, even inside an endless loop. */
static void arm_lifeline(const LinkPeer *peer) {
    fcntl(peer->lifeline[0], F_SETOWN, peer->pid);
    fcntl(peer->lifeline[0], F_SETSIG, SIGKILL);
    fcntl(peer->lifeline[0], F_SETFL, O_ASYNC);
}

static void disarm_lifeline(const LinkPeer *peer) {
    fcntl(peer->lifeline[0], F_SETFL, 0);
}

void link_cut(Link *link) {
    for (guint i = 0; i < link->peers->len; i++)
        hang_up(peer_at(link, i));
    close_file(&link->listener);
    offers_cancel(link->offers);
}

void link_add_loss(Link *link, const char *what) {
    if (!g_ptr_array_find_with_equal_func(link->losses, what, g_str_equal, NULL))
        g_ptr_array_add(link->losses, g_strdup(what));
}

/* A program may be sought by trying to start it in each folder of the path. */
static void add_unwatched(Link *link, const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    if (path && !g_ptr_array_find_with_equal_func(link->unwatched, path, g_str_equal, NULL))
        g_ptr_array_add(link->unwatched, g_steal_pointer(&path));
}

void link_cut_group(Link *link, pid_t group) {
    for (guint i = 0; i < link->peers->len; i++)
        if (getpgid(peer_at(link, i)->pid) == group)
            hang_up(peer_at(link, i));
}

unsigned link_let_go(Link *link) {
    __atomic_store_n(&link->control->has_let_go, true, __ATOMIC_RELEASE);
    unsigned count = offers_building(link->offers) != NULL;
    for (guint i = 0; i < link->peers->len; i++) {
        count += !peer_at(link, i)->is_gone;
        disarm_lifeline(peer_at(link, i));
    }
    link_cut(link);
    return count;
}

void link_close(Link *link) {
    if (!link->name)
        return;
    link_cut(link);
    close_file(&link->memory);
    if (link->control)
        munmap(link->control, WIRE_MAPPED_BYTES);
    g_array_unref(link->peers);
    g_ptr_array_unref(link->losses);
    g_ptr_array_unref(link->unwatched);
    offers_free(link->offers);
    g_string_free(link->pending, TRUE);
    g_clear_error(&link->refusal);
    g_free(link->mlir_version);
    g_free(link->name);
}

static bool wait_for(int file, short events, int milliseconds) {
    return poll(&(struct pollfd){.fd = file, .events = events}, 1, milliseconds) > 0;
}

static bool send_descriptors(const Link *link, LinkPeer *peer) {
    const int files[] = {link->memory, peer->lifeline[0]};
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof files)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&peer->number, sizeof peer->number},
                             .msg_iovlen = 1,
                             .msg_control = space,
                             .msg_controllen = sizeof space};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof files);
    memcpy(CMSG_DATA(header), files, sizeof files);
    return sendmsg(peer->socket, &message, MSG_NOSIGNAL) > 0;
}

static bool attach(Link *link, int client, pid_t pid, const char *version) {
    LinkPeer peer = {.number = ++link->peer_count, .pid = pid, .socket = client};
    if (pipe2(peer.lifeline, O_CLOEXEC) != 0)
        return error_fail(&link->refusal, "cannot watch one more process: %s", g_strerror(errno));
    if (!send_descriptors(link, &peer)) {
        close(peer.lifeline[0]);
        close(peer.lifeline[1]);
        return false;
    }
    arm_lifeline(&peer);
    g_array_append_val(link->peers, peer);
    g_free(link->mlir_version);
    link->mlir_version = g_strdup(version);
    return true;
}

/* Returns whether the client is kept. */
static bool greet(Link *link, int client) {
    struct ucred peer;
    char greeting[GREETING_BYTES] = {0};
    if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid() || !wait_for(client, POLLIN, GREETING_MILLISECONDS) ||
        recv(client, greeting, sizeof greeting - 1, 0) <= 0)
        return false;
    g_auto(GStrv) words = g_strsplit(greeting, " ", 3);
    if (g_strv_length(words) != 3 || g_ascii_strtoll(words[1], NULL, 10) != WIRE_PROTOCOL) {
        error_fail(&link->refusal, "the compiler's probe is from another version of irstep: "
                                   "build it again with this one");
    } else if (g_str_equal(words[0], "preload")) {
        offers_ask(link->offers, client, words[2], &link->refusal);
        return true;
    } else if (g_str_equal(words[0], "library")) {
        offers_patch(link->offers, client, words[2]);
    } else if (g_str_equal(words[0], "loses")) {
        link_add_loss(link, words[2]);
    } else if (g_str_equal(words[0], "unwatched")) {
        add_unwatched(link, words[2]);
    } else if (g_str_equal(words[0], "failed")) {
        error_fail(&link->refusal, "cannot load the probe: %s", words[2]);
    } else if (g_str_equal(words[0], "attach")) {
        return attach(link, client, peer.pid, words[2]);
    }
    return false;
}

static void accept_client(Link *link) {
    int client = accept4(link->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (client >= 0 && !greet(link, client))
        close(client);
}

/* Takes the doorbell's bytes. False if the other end is closed. */
static bool listen_to(const LinkPeer *peer) {
    char bell;
    ssize_t count;
    do
        count = recv(peer->socket, &bell, 1, 0);
    while (count > 0);
    return count != 0 && (errno == EAGAIN || errno == EINTR);
}

const LinkPeer *link_holder(const Link *link) {
    uint64_t holder = __atomic_load_n(&link->control->holder, __ATOMIC_ACQUIRE);
    for (guint i = 0; wire_holder_thread(holder) && i < link->peers->len; i++)
        if (peer_at(link, i)->number == wire_holder_process(holder))
            return peer_at(link, i);
    return NULL;
}

static void drop_peer(Link *link, guint index) {
    LinkPeer *peer = peer_at(link, index);
    disarm_lifeline(peer);
    hang_up(peer);
    if (peer == link_holder(link))
        return;
    __atomic_compare_exchange_n(&link->control->holder, &(uint64_t){wire_holder(peer->number, 0)},
                                0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    g_array_remove_index_fast(link->peers, index);
}

/* A process loses its mappings before its descriptors, at its end and in exec. */
static bool has_ring(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    return g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, RING_NAME);
}

/* `files` has what poll said of each peer's socket. */
static void serve_peers(Link *link, const struct pollfd *files) {
    gint64 now = g_get_monotonic_time();
    bool is_roll_call = now >= link->next_roll_call;
    if (is_roll_call)
        link->next_roll_call = now + (ROLL_CALL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    for (guint i = link->peers->len; i-- > 0;) {
        LinkPeer *peer = peer_at(link, i);
        bool has_closed = files[i].revents && !listen_to(peer);
        if (has_closed)
            close_file(&peer->socket);
        bool has_left =
            __atomic_load_n(&link->control->leaving, __ATOMIC_ACQUIRE) && peer == link_holder(link);
        bool is_in_doubt = has_closed || (is_roll_call && peer->socket < 0);
        if (!peer->is_gone && (has_left || (is_in_doubt && !has_ring(peer->pid))))
            drop_peer(link, i);
    }
}

bool link_poll(Link *link, struct pollfd *files, size_t count, int milliseconds) {
    enum { LISTENER, OFFERS, OWN_COUNT };
    guint peers = link->peers->len;
    g_autofree struct pollfd *all = g_new(struct pollfd, peers + OWN_COUNT + count);
    struct pollfd *own = all + peers;
    for (guint i = 0; i < peers; i++)
        all[i] = (struct pollfd){peer_at(link, i)->socket, POLLIN, 0};
    own[LISTENER] = (struct pollfd){link->listener, POLLIN, 0};
    own[OFFERS] = (struct pollfd){offers_file(link->offers), POLLIN, 0};
    for (size_t i = 0; i < count; i++)
        own[OWN_COUNT + i] = files[i];
    const LinkPeer *holder = link_holder(link);
    if (holder && holder->socket < 0)
        milliseconds = MIN(milliseconds, 1);
    if (poll(all, peers + OWN_COUNT + count, milliseconds) < 0)
        return false;
    for (size_t i = 0; i < count; i++)
        files[i] = own[OWN_COUNT + i];
    serve_peers(link, all);
    if (own[OFFERS].revents)
        offers_advance(link->offers, &link->refusal);
    if (own[LISTENER].revents)
        accept_client(link);
    if (own[OFFERS].revents || own[LISTENER].revents)
        link->served_at = g_get_monotonic_time();
    return true;
}

void link_free_lock(Link *link) {
    WireControl *control = link->control;
    const LinkPeer *dead = link_holder(link);
    g_array_remove_index_fast(link->peers, (guint)(dead - peer_at(link, 0)));
    link->parsed = link->pending->len;
    if (control->open_root && control->retired_count < WIRE_MAX_RETIRED_ROOTS)
        control->retired_roots[control->retired_count++] = control->open_root;
    control->open_root = control->open_run_failed = control->running_rule = 0;
    control->death_status = control->died_on_other_thread = control->leaving = 0;
    control->waits_answered = control->waits;
    __atomic_store_n(&control->holder, 0, __ATOMIC_RELEASE);
}

void link_signal_peers(const Link *link, int signal_number) {
    for (guint i = 0; i < link->peers->len; i++)
        if (!peer_at(link, i)->is_gone && peer_at(link, i)->pid > 0)
            kill(peer_at(link, i)->pid, signal_number);
}

static char *program_of(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    return g_file_read_link(path, NULL);
}

static pid_t parent_of(pid_t pid) {
    static const char FIELD[] = "\nPPid:";
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *field =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, FIELD) : NULL;
    return field ? (pid_t)g_ascii_strtoll(field + strlen(FIELD), NULL, 10) : 0;
}

bool link_holder_is_front_end(const Link *link) {
    const LinkPeer *holder = link_holder(link);
    g_autofree char *own = holder ? program_of(holder->pid) : NULL;
    g_autofree char *parents = own ? program_of(parent_of(holder->pid)) : NULL;
    return own && g_strcmp0(own, parents) == 0;
}

bool link_signal_holder(const Link *link) {
    const LinkPeer *holder = link_holder(link);
    uint32_t thread = wire_holder_thread(__atomic_load_n(&link->control->holder, __ATOMIC_ACQUIRE));
    return holder && !holder->is_gone && link->control->takes_samples &&
           tgkill(holder->pid, (pid_t)thread, WIRE_SAMPLE_SIGNAL) == 0;
}

bool link_has_peers(const Link *link) {
    for (guint i = 0; i < link->peers->len; i++)
        if (!peer_at(link, i)->is_gone)
            return true;
    return false;
}

static void ring_bell(const Link *link) {
    const LinkPeer *holder = link_holder(link);
    if (holder && holder->socket >= 0)
        send(holder->socket, "", 1, MSG_NOSIGNAL);
}

bool link_fill(Link *link) {
    WireControl *control = link->control;
    uint64_t size = __atomic_load_n(&control->written, __ATOMIC_ACQUIRE) - control->consumed;
    if (size == 0 || size > WIRE_RING_BYTES)
        return false;
    if (link->parsed > KEPT_PENDING_BYTES) {
        GString *rest = g_string_new_len(link->pending->str + link->parsed,
                                         (gssize)(link->pending->len - link->parsed));
        g_string_free(link->pending, TRUE);
        link->pending = rest;
    } else if (link->parsed) {
        g_string_erase(link->pending, 0, (gssize)link->parsed);
    }
    link->parsed = 0;
    const char *ring = (const char *)(control + 1);
    size_t start = control->consumed % WIRE_RING_BYTES;
    size_t before_end = MIN(size, WIRE_RING_BYTES - start);
    g_string_append_len(link->pending, ring + start, (gssize)before_end);
    g_string_append_len(link->pending, ring, (gssize)(size - before_end));
    __atomic_store_n(&control->consumed, control->consumed + size, __ATOMIC_RELEASE);
    if (size > WIRE_RING_BYTES / 2)
        ring_bell(link);
    return true;
}

bool link_next(Link *link, WireMessage *kind, IrSlice *payload) {
    IrReader reader =
        ir_reader(link->pending->str + link->parsed, link->pending->len - link->parsed);
    *kind = (WireMessage)ir_read(&reader);
    *payload = ir_read_name(&reader);
    if (!reader.failed)
        link->parsed = link->pending->len - ir_reader_left(&reader);
    return !reader.failed;
}

uint64_t link_position(const Link *link) {
    return link->control->consumed - (link->pending->len - link->parsed);
}

WireActivity link_activity(const Link *link) {
    const WireControl *control = link->control;
    bool waiting = __atomic_load_n(&control->waits, __ATOMIC_ACQUIRE) != control->waits_answered;
    const LinkPeer *holder = link_holder(link);
    return waiting && holder && !holder->is_gone ? (WireActivity)control->activity : WIRE_RUNNING;
}

void link_release(Link *link) {
    __atomic_store_n(&link->control->waits_answered, link->control->waits, __ATOMIC_RELEASE);
    ring_bell(link);
}
