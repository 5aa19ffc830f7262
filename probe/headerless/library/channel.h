/* This probe's end of the link to irstep: terms, rules and messages. All of it is for the thread
 * that has the lock. */
#ifndef PROBE_HEADERLESS_LIBRARY_CHANNEL_H
#define PROBE_HEADERLESS_LIBRARY_CHANNEL_H

#include "ir/bytes.h"
#include "probe/link/stacks.h"

typedef struct {
    Ring ring;
    Stacks stacks;
    GHashTable *terms;       /* by a 64-bit hash */
    GHashTable *rules;       /* by a hash of their fields */
    GHashTable *skipped_ops; /* by rule and op */
} Channel;

/* Hooks have no other way to reach their state. */
extern Channel channel;

static inline WireControl *channel_control(void) {
    return channel.ring.control;
}

static inline WireClock *channel_clock(void) {
    return &channel_control()->clock;
}

bool channel_attach(void);

#define NUMBERS(...)                                                                               \
    (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

void put_numbers(GString *out, const uint64_t *numbers, size_t count);
/* The payload is NUMBERS(...), and then `tail` if that is not NULL. */
void channel_send(WireMessage kind, const uint64_t *numbers, size_t count, const GString *tail);

/* The term for `text`, which is sent on first use. The empty text is term 0. */
uint32_t channel_term(IrSlice text);

static inline uint32_t channel_word(const char *text) {
    return channel_term(ir_slice(text ? text : ""));
}

/* `name`, `op` and `symbol` are terms. */
uint32_t channel_rule(WireStepKind kind, uint32_t name, uint32_t op, uint32_t benefit,
                      uint32_t symbol);

/* Why the user does not want the attempt made, or NULL. `pattern` is NULL for a fold. */
const char *channel_objection(uint64_t attempt, uint32_t rule, uint32_t op, const char *pattern);

/* The key for some words in a table of pointers. */
void *key_of(const uint64_t *words, size_t count);

#endif
