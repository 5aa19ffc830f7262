#include "probe/headerless/library/channel.h"

#include "probe/link/choices.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_NUMBERS = 16 };

Channel channel;

bool channel_attach(void) {
    channel = (Channel){.terms = g_hash_table_new(NULL, NULL),
                        .rules = g_hash_table_new(NULL, NULL),
                        .skipped_ops = g_hash_table_new(NULL, NULL)};
    return ring_attach(&channel.ring, WIRE_HEADERLESS_VERSION);
}

void *key_of(const uint64_t *words, size_t count) {
    return GSIZE_TO_POINTER(XXH3_64bits(words, count * sizeof *words));
}

void put_numbers(GString *out, const uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        ir_write(out, numbers[i]);
}

void channel_send(WireMessage kind, const uint64_t *numbers, size_t count, const GString *tail) {
    uint8_t head[MOST_NUMBERS * STACKS_NUMBER_BYTES];
    uint8_t *end = head;
    for (size_t i = 0; i < count; i++)
        end = stacks_put(end, numbers[i]);
    ring_send(&channel.ring, kind, head, (size_t)(end - head), tail ? tail->str : NULL,
              tail ? tail->len : 0);
}

uint32_t channel_term(IrSlice text) {
    if (!text.size)
        return 0;
    void *key = GSIZE_TO_POINTER(XXH3_64bits(text.data, text.size));
    uint32_t term = GPOINTER_TO_UINT(g_hash_table_lookup(channel.terms, key));
    if (term)
        return term;
    term = ++channel_control()->terms;
    g_hash_table_insert(channel.terms, key, GUINT_TO_POINTER(term));
    ring_send(&channel.ring, WIRE_TERM, text.data, text.size, NULL, 0);
    return term;
}

uint32_t channel_rule(WireStepKind kind, uint32_t name, uint32_t op, uint32_t benefit,
                      uint32_t symbol) {
    const uint64_t fields[] = {kind, name, op, benefit, symbol, 0};
    void *key = key_of(fields, G_N_ELEMENTS(fields));
    uint32_t rule = GPOINTER_TO_UINT(g_hash_table_lookup(channel.rules, key));
    if (rule)
        return rule;
    rule = ++channel_control()->rules;
    g_hash_table_insert(channel.rules, key, GUINT_TO_POINTER(rule));
    channel_send(WIRE_RULE, fields, G_N_ELEMENTS(fields), NULL);
    return rule;
}

const char *channel_objection(uint64_t attempt, uint32_t rule, uint32_t op, const char *pattern) {
    const WireControl *control = channel_control();
    if (!__atomic_load_n(&control->choices, __ATOMIC_ACQUIRE))
        return NULL;
    void *key = key_of(NUMBERS(rule, op));
    for (uint32_t i = 0; i < control->skip_count; i++)
        if (control->skips[i] == attempt)
            g_hash_table_add(channel.skipped_ops, key);
    if (g_hash_table_contains(channel.skipped_ops, key))
        return "skipped in irstep";
    return pattern && choices_disable(control, pattern) ? "disabled in irstep" : NULL;
}
