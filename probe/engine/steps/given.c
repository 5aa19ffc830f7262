/* The patterns that a driver is given. MLIR's applicator shows each of them to a cost model. */
#include "probe/engine/steps/driver.h"

enum { MOST_METHODS = 16 };

static bool has_lines(const Stacks *stacks, const void *address) {
    StackTrace trace = {0, 0, 1, {(uintptr_t)address}, {0}};
    return stacks_has_lines(stacks, &trace);
}

/* A pattern in C++ has its table of methods in the word before it. Another table starts with 0. */
static void put_code(const Run *run, const Pattern *pattern, const void *function, Bytes *out) {
    const uintptr_t *table = ((const uintptr_t *const *)pattern)[-1];
    const void *first = function ? function : table;
    if (has_lines(&run->channel->stacks, first)) {
        BYTES_PUT(out, (uintptr_t)first);
        for (int slot = 0; !function && slot < MOST_METHODS && table[slot]; slot++)
            BYTES_PUT(out, table[slot]);
    }
    BYTES_PUT(out, 0);
}

static void put_pattern(const Run *run, Given given, const void *set, Bytes *out) {
    PatternFacts facts = pattern_facts(given.pattern, set);
    AUTO_BYTES(text);
    const void *function = rules_put_symbol(run->rules, &facts, false, &text);
    bytes_put_name(out, facts.name);
    bytes_put_name(out, bytes_text(&text));
    text.count = 0;
    pattern_put_roots(given.pattern, &text);
    bytes_put_name(out, bytes_text(&text));
    BYTES_PUT(out, facts.benefit, given.is_dropped, (uintptr_t)function);
    put_code(run, given.pattern, function, out);
}

/* This runs for each call of a driver, on thousands of patterns. Reading their names would push the
 * IR out of the processor's cache, and slow the pass, so a name is known by its address. */
static uint64_t name_set(const Run *run, const GivenList *list, const void *set) {
    uint64_t key = 0;
    AUTO_BYTES(symbol);
    LIST_EACH (given, *list) {
        PatternFacts facts = pattern_facts(given.pattern, set);
        symbol.count = 0;
        if (!facts.name.size)
            key ^= (uintptr_t)rules_put_symbol(run->rules, &facts, false, &symbol);
        key = key_of(
            key ^ (facts.name.size ? (uintptr_t)facts.name.data : key_of_text(bytes_text(&symbol))),
            (uintptr_t)facts.root + ((uint64_t)((2 * facts.benefit) + given.is_dropped) << 47));
    }
    return key;
}

void given_send(GivenList *list) {
    const Run *run = watched;
    if (list->count && run && (driver_calling() || run_sees_own_loops(run))) {
        CLOCK_PAUSED(run->control);
        const void *set = run->driver ? run->driver->patterns : NULL;
        uint64_t key = key_of(name_set(run, list, set), run->rules->contexts);
        AUTO_BYTES(all);
        Map seen = {};
        if (map_add(&run->rules->sets, key))
            LIST_EACH (given, *list)
                if (map_add(&seen, (uintptr_t)given.pattern))
                    put_pattern(run, given, set, &all);
        map_free(&seen);
        CHANNEL_SEND(run->channel, WIRE_PATTERNS, bytes_text(&all), run->channel->ring.process,
                     key);
    }
    LIST_FREE(*list);
}
