/* Whether the IR parses back, by the compiler's own printer and parser.
 *
 * Parsing loads dialects, interns attributes and adds resources, and either half may crash. So a
 * copy of the process does the work, and the compiler sees nothing of it. The copy may leak. */
#include "probe/engine/steps/session.h"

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

static void note_parser_error(void *listener, Diagnostic *diagnostic) {
    RoundTrip *result = (RoundTrip *)listener;
    if (diagnostic_severity(diagnostic) != WIRE_ERROR || *result->message)
        return;
    uint32_t column = 0;
    location_file(diagnostic_location(diagnostic), &result->line, &column);
    AUTO_BYTES(message);
    diagnostic_print(diagnostic, &message);
    snprintf(result->message, sizeof result->message, "%s", message.count ? message.items : "");
}

static Operation *round_trip_parse(void *context, const char *text, RoundTrip *result) {
    CAPTURE(context, note_parser_error, result);
    result->outcome = WIRE_PARSER_CRASHES;
    Operation *module = module_parse(context, text_of(text));
    result->outcome = module ? WIRE_PARSES : WIRE_DOES_NOT_PARSE;
    for (uint32_t line = 1; line < result->line && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    text += strspn(text, " ");
    if (result->line)
        snprintf(result->text, sizeof result->text, "%.*s", (int)strcspn(text, "\n"), text);
    return module;
}

static void round_trip_in_copy(Operation *module, const char *path, RoundTrip *result) {
    void *context = op_context(module);
    watched = NULL;
    CAPTURE(context, NULL, NULL);
    if (*path) {
        FILE *file = fopen(path, "re");
        char *snapshot = NULL;
        size_t room = 0;
        if (!file || getdelim(&snapshot, &room, '\0', file) < 0 ||
            !(module = round_trip_parse(context, snapshot, result)))
            _exit(0);
    }
    result->outcome = WIRE_PRINTER_CRASHES;
    AUTO_BYTES(text);
    module_print(module, &text);
    if (text.count)
        round_trip_parse(context, text.items, result);
}

/* Returns the signal that ended the copy, or 0. The copy has one thread, so if it sleeps, it waits
 * for a lock that another thread held when it was made: it is then killed. The empty messages tell
 * those who wait for the link's lock that its holder is at work. */
static int round_trip_await(Ring *ring, pid_t copy) {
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

/* Tries the IR in the file at `path`, or with "" the compiler's own. */
static void round_trip_try(Ring *ring, Operation *module, const char *path, RoundTrip *result) {
    int ending = SIGKILL;
    for (int tries = 0; ending == SIGKILL && tries < ROUND_TRIP_TRIES; tries++) {
        memset(result, 0, sizeof *result);
        long copy = sample_copy_process();
        if (copy == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            ring_detach(ring, WIRE_STAYS);
            sample_isolate();
            alarm(ROUND_TRIP_SECONDS);
            round_trip_in_copy(module, path, result);
            _exit(0);
        }
        ending = copy < 0 ? SIGKILL : round_trip_await(ring, (pid_t)copy);
    }
    if (ending == SIGKILL || ending == SIGALRM)
        result->outcome = WIRE_NOT_TRIED;
}

/* If the IR does not parse back, irstep looks for the step that made it so. It names one earlier
 * snapshot after another, and each is tried in the same way. */
void round_trip_check(Channel *channel, Operation *module) {
    Ring *ring = &channel->ring;
    CLOCK_PAUSED(ring->control);
    int saved = errno;
    RoundTrip failed = {WIRE_NOT_TRIED, 0, "", ""};
    void *shared =
        mmap(NULL, sizeof failed, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    RoundTrip *result = shared == MAP_FAILED ? &failed : (RoundTrip *)shared;
    char path[WIRE_ANSWER_BYTES] = "";
    do {
        round_trip_try(ring, module, path, result);
        if (!*path && result->outcome == WIRE_PARSES)
            break;
        ring->control->answer[0] = 0;
        AUTO_BYTES(error);
        bytes_put_name(&error, text_of(result->message));
        bytes_append(&error, text_of(result->text));
        CHANNEL_SEND(channel, WIRE_ROUND_TRIP, bytes_text(&error), result->outcome, *path != 0);
        ring_wait(ring, WIRE_WAITING_FOR_ANSWER);
        memcpy(path, ring->control->answer, sizeof path - 1);
    } while (*path);
    if (shared != MAP_FAILED)
        munmap(shared, sizeof failed);
    errno = saved;
}
