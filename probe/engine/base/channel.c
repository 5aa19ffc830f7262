#include "probe/engine/base/channel.h"

void channel_send(Channel *channel, WireMessage kind, const uint64_t *numbers, size_t count,
                  Text tail) {
    ring_send(&channel->ring, kind, numbers, count, tail.data, tail.size);
}

/* An entry has 96 bits of the hash: its key, and the half of its value that is not the term. */
static uint32_t intern(Channel *channel, WireMessage kind, Text payload) {
    uint64_t hash[2];
    backend_hash(payload, hash);
    MapEntry *entry = map_put(&channel->terms, hash[0] | 1);
    while (entry->number && (entry->number ^ hash[1]) >> 32)
        entry = map_put(&channel->terms, entry->key + 2);
    if (!entry->number) {
        entry->number = (hash[1] >> 32 << 32) | ++channel->ring.control->terms;
        channel_send(channel, kind, NULL, 0, payload);
    }
    return (uint32_t)entry->number;
}

uint32_t channel_term(Channel *channel, Text text) {
    return text.size ? intern(channel, WIRE_TERM, text) : 0;
}

uint32_t channel_weight(Channel *channel, Text before, Text bytes, Text after) {
    uint64_t hash[2];
    backend_hash(bytes, hash);
    bool is_new = map_add(&channel->weights, key_of(hash[0], hash[1]));
    for (size_t at = 0; is_new && at < bytes.size; at += WIRE_WEIGHT_PART_BYTES)
        CHANNEL_SEND(channel, WIRE_WEIGHT_PART,
                     text_start(text_at(bytes.data + at, bytes.size - at), WIRE_WEIGHT_PART_BYTES),
                     hash[0], hash[1], at / WIRE_WEIGHT_PART_BYTES);
    AUTO_BYTES(message);
    bytes_put_name(&message, text_at(hash, WIRE_HASH_BYTES));
    bytes_put_name(&message, text_start(bytes, WIRE_WEIGHT_START_BYTES));
    bytes_put_name(&message, before);
    BYTES_PUT(&message, bytes.size);
    bytes_append(&message, after);
    return intern(channel, WIRE_WEIGHT_TERM, bytes_text(&message));
}

void report_loss(const char *what) {
    int link = probe_greet("loses", what);
    if (link >= 0)
        close(link);
}
