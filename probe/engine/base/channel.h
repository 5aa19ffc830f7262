/* The probe's end of the link to irstep (ir/wire.h). All of it is for the holder of the lock. */
#ifndef PROBE_ENGINE_BASE_CHANNEL_H
#define PROBE_ENGINE_BASE_CHANNEL_H

#include "probe/engine/base/backend.h"

struct Channel {
    Ring ring;
    Map terms, weights; /* by their hashes */
    Stacks stacks;
};

/* The payload is the numbers, and then `tail`. */
void channel_send(Channel *channel, WireMessage kind, const uint64_t *numbers, size_t count,
                  Text tail);

#define CHANNEL_SEND(channel, kind, tail, ...)                                                     \
    do {                                                                                           \
        const uint64_t sent_numbers[] = {__VA_ARGS__};                                             \
        channel_send(channel, kind, sent_numbers, sizeof sent_numbers / sizeof *sent_numbers,      \
                     tail);                                                                        \
    } while (0)

#define NO_TEXT text_at(NULL, 0)

/* The term for `text`, which is sent on first use. The empty text is term 0. */
uint32_t channel_term(Channel *channel, Text text);

static inline uint32_t channel_word(Channel *channel, const char *word) {
    return channel_term(channel, text_of(word));
}

/* The term for `bytes` in hexadecimal between two texts. Equal bytes are sent once. */
uint32_t channel_weight(Channel *channel, Text before, Text bytes, Text after);

/* Room for the text of one of a term's holes. */
typedef struct {
    char bytes[sizeof "(k4294967295,4294967295)"];
} HoleRoom;

/* `second` is negative for a kind that takes one number. */
static inline Text hole_text(HoleRoom *room, WireHole kind, uint32_t first, int64_t second) {
    char *end = room->bytes + sizeof room->bytes;
    char *start = end;
    *--start = WIRE_HOLE_CLOSE;
    if (second >= 0) {
        start = digits_before(start, (uint32_t)second);
        *--start = ',';
    }
    start = digits_before(start, first);
    *--start = (char)kind;
    *--start = WIRE_HOLE_OPEN;
    return text_at(start, (size_t)(end - start));
}

/* Tells irstep of something that will not be recorded. It needs no lock. */
void report_loss(const char *what);

#endif
