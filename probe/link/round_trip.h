/* Whether the IR parses back, by the compiler's own printer and parser. It is C, so that any probe
 * can include it. All of it is for the holder of the lock.
 *
 * Parsing loads dialects, interns attributes and adds resources, and either half may crash. So a
 * copy of the process does the work, and the compiler sees nothing of it. */
#ifndef PROBE_LINK_ROUND_TRIP_H
#define PROBE_LINK_ROUND_TRIP_H

#include "probe/link/sample.h"
#include "probe/link/stacks.h"

enum {
    ROUND_TRIP_SECONDS = 60,
    ROUND_TRIP_TEXT_BYTES = 512,
    ROUND_TRIP_POLL_MICROSECONDS = 250,
    ROUND_TRIP_POLLS_A_LOOK = 40,
    ROUND_TRIP_TRIES = 20,
};

/* It starts as zeros, and the copy fills it in as it goes. */
typedef struct {
    WireRoundTrip outcome;
    uint32_t line; /* of the first error, from 1; 0 if there is none */
    char message[ROUND_TRIP_TEXT_BYTES];
    char text[ROUND_TRIP_TEXT_BYTES]; /* of that line */
} RoundTrip;

/* Both run in the copy, and may leak. Texts end with a NUL. */
typedef struct {
    /* NULL if the printer crashed. */
    const char *(*print)(void *context, void *module, size_t *size);
    /* It verifies too, and calls round_trip_note_error for each error. Returns the module or NULL.
     */
    void *(*parse)(void *context, const char *text, size_t size, RoundTrip *result);
    void *context, *module;
} RoundTripTools;

static inline void round_trip_note_error(RoundTrip *result, uint32_t line, const char *message) {
    if (*result->message)
        return;
    result->line = line;
    snprintf(result->message, sizeof result->message, "%s", message);
}

static inline const char *round_trip_read(const char *path, size_t *size) {
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t room = 0;
    ssize_t length = file ? getdelim(&text, &room, '\0', file) : -1;
    *size = (size_t)length;
    if (file)
        fclose(file);
    return length < 0 ? NULL : text;
}

static inline void *round_trip_parse(const RoundTripTools *tools, const char *text, size_t size,
                                     RoundTrip *result) {
    result->outcome = WIRE_PARSER_CRASHES;
    void *module = tools->parse(tools->context, text, size, result);
    result->outcome = module ? WIRE_PARSES : WIRE_DOES_NOT_PARSE;
    for (uint32_t line = 1; line < result->line && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    text += strspn(text, " ");
    if (result->line)
        snprintf(result->text, sizeof result->text, "%.*s", (int)strcspn(text, "\n"), text);
    return module;
}

static inline void round_trip_in_copy(const RoundTripTools *tools, const char *path,
                                      RoundTrip *result) {
    size_t size = 0;
    void *module = tools->module;
    if (path) {
        const char *snapshot = round_trip_read(path, &size);
        if (!snapshot || !(module = round_trip_parse(tools, snapshot, size, result)))
            return;
    }
    result->outcome = WIRE_PRINTER_CRASHES;
    const char *text = tools->print(tools->context, module, &size);
    if (text)
        round_trip_parse(tools, text, size, result);
}

/* Returns the signal that ended the copy, or 0. The copy has one thread, so if it sleeps, it waits
 * for a lock that another thread held when it was made: it is then killed. The empty messages tell
 * those who wait for the link's lock that its holder is at work. */
static inline int round_trip_await(Ring *ring, pid_t copy) {
    int status = 0;
    pid_t ended = 0;
    unsigned naps = 0;
    char text[HOLDER_TEXT_BYTES];
    for (unsigned polls = 1; !(ended = waitpid(copy, &status, __WALL | WNOHANG)); polls++) {
        usleep(ROUND_TRIP_POLL_MICROSECONDS);
        if (polls % ROUND_TRIP_POLLS_A_LOOK)
            continue;
        ring_send(ring, WIRE_ROUND_TRIP, NULL, 0, NULL, 0);
        naps = *holder_status((unsigned)copy, text) == 'S' ? naps + 1 : 0;
        if (naps > 2)
            kill(copy, SIGKILL);
    }
    if (ended != copy)
        return SIGKILL;
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

/* Tries the IR in the file at `path`, or with NULL the compiler's own. */
static inline void round_trip_try(Ring *ring, const RoundTripTools *tools, const char *path,
                                  RoundTrip *result) {
    int ending = SIGKILL;
    for (int tries = 0; ending == SIGKILL && tries < ROUND_TRIP_TRIES; tries++) {
        memset(result, 0, sizeof *result);
        long copy = sample_copy_process();
        if (copy == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            ring_detach(ring, WIRE_STAYS);
            sample_isolate();
            alarm(ROUND_TRIP_SECONDS);
            round_trip_in_copy(tools, path, result);
            syscall(SYS_exit_group, 0);
        }
        ending = copy < 0 ? SIGKILL : round_trip_await(ring, (pid_t)copy);
    }
    if (ending == SIGKILL || ending == SIGALRM)
        result->outcome = WIRE_NOT_TRIED;
}

static inline void round_trip_send(Ring *ring, const RoundTrip *result, bool is_snapshot) {
    uint8_t head[(3 * STACKS_NUMBER_BYTES) + ROUND_TRIP_TEXT_BYTES];
    size_t length = strnlen(result->message, sizeof result->message);
    uint8_t *end = stacks_put(stacks_put(stacks_put(head, result->outcome), is_snapshot), length);
    memcpy(end, result->message, length);
    ring_send(ring, WIRE_ROUND_TRIP, head, (size_t)(end - head) + length, result->text,
              strnlen(result->text, sizeof result->text));
}

/* If the IR does not parse back, irstep looks for the step that made it so. It names one earlier
 * snapshot after another, and each is tried in the same way. */
static inline void round_trip_check(Ring *ring, const RoundTripTools *tools) {
    CLOCK_PAUSED(ring->control);
    int saved = errno;
    RoundTrip failed = {WIRE_NOT_TRIED, 0, "", ""};
    void *shared =
        mmap(NULL, sizeof failed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    RoundTrip *result = shared == MAP_FAILED ? &failed : (RoundTrip *)shared;
    char path[WIRE_ANSWER_BYTES] = "";
    do {
        round_trip_try(ring, tools, *path ? path : NULL, result);
        if (!*path && result->outcome == WIRE_PARSES)
            break;
        ring->control->answer[0] = 0;
        round_trip_send(ring, result, *path != 0);
        ring_wait(ring, WIRE_WAITING_FOR_ANSWER);
        memcpy(path, ring->control->answer, sizeof path - 1);
    } while (*path);
    if (shared != MAP_FAILED)
        munmap(shared, sizeof failed);
    errno = saved;
}

#endif
