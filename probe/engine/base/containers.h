/* The engine's containers. A static link promises only the C library, so they are its own. Each
 * starts as zeros. If memory runs out they abort, as MLIR does. */
#ifndef PROBE_ENGINE_BASE_CONTAINERS_H
#define PROBE_ENGINE_BASE_CONTAINERS_H

#include "probe/link/stacks.h"

static inline size_t least_of(size_t one, size_t other) {
    return one < other ? one : other;
}

/* ---- Texts, which need not end with a NUL. ---- */

typedef struct {
    const char *data;
    size_t size;
} Text;

static inline Text text_at(const void *data, size_t size) {
    Text text = {(const char *)data, size};
    return text;
}

static inline Text text_of(const char *string) {
    return text_at(string, string ? strlen(string) : 0);
}

static inline Text text_start(Text text, size_t most) {
    return text_at(text.data, least_of(text.size, most));
}

static inline bool text_equals(Text one, Text other) {
    return one.size == other.size && (!one.size || memcmp(one.data, other.data, one.size) == 0);
}

static inline bool text_contains(Text text, Text part) {
    return text.size && memmem(text.data, text.size, part.data, part.size) != NULL;
}

/* Writes it in decimal, backwards from `end`, and returns its start. */
static inline char *digits_before(char *end, uint64_t number) {
    do
        *--end = (char)('0' + (number % 10));
    while (number /= 10);
    return end;
}

/* ---- Lists ---- */

#define LIST(Item)                                                                                 \
    struct {                                                                                       \
        Item *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, room;                                                                        \
    }

typedef LIST(uint32_t) NumberList;

RARE void *list_grow(void *items, size_t *room, size_t wanted, size_t item_size);

// NOLINTBEGIN(bugprone-sizeof-expression): an item may be a pointer.
#define LIST_RESERVE(list, more)                                                                   \
    ((list).count + (more) > (list).room                                                           \
         ? (void)((list).items = (__typeof__((list).items))list_grow(                              \
                      (list).items, &(list).room, (list).count + (more), sizeof *(list).items))    \
         : (void)0)

/* `item` must not change the list. */
#define LIST_ADD(list, item) (LIST_RESERVE(list, 1), (list).items[(list).count++] = (item))
#define LIST_LAST(list) ((list).count ? (list).items[(list).count - 1] : NULL)
#define LIST_FREE(list) (free((list).items), (list).items = NULL, (list).count = (list).room = 0)

/* One step, such as the load, may stretch a reused list to the size of the IR. */
#define LIST_CLEAR(list)                                                                           \
    ((list).room * sizeof *(list).items > (1 << 16) ? LIST_FREE(list) : ((list).count = 0))
// NOLINTEND(bugprone-sizeof-expression)

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is the name of the loop's variable.
/* It also meets the items that are added on the way. */
#define LIST_EACH(name, list)                                                                      \
    for (__typeof__(*(list).items) name, *name##_at = NULL; !name##_at; name##_at = &name)         \
        for (size_t name##_index = 0;                                                              \
             name##_index < (list).count && ((name) = (list).items[name##_index], true);           \
             name##_index++)
// NOLINTEND(bugprone-macro-parentheses)

/* ---- Bytes, as ir/wire.h writes them. ---- */

typedef LIST(char) Bytes;

static inline Text bytes_text(const Bytes *bytes) {
    return text_at(bytes->items, bytes->count);
}

static inline void bytes_put_all(Bytes *bytes, const uint64_t *numbers, size_t count) {
    LIST_RESERVE(*bytes, count * RING_NUMBER_BYTES);
    uint8_t *end = (uint8_t *)bytes->items + bytes->count;
    for (size_t i = 0; i < count; i++)
        end = ring_put(end, numbers[i]);
    bytes->count = (size_t)((char *)end - bytes->items);
}

#define BYTES_PUT(bytes, ...)                                                                      \
    do {                                                                                           \
        const uint64_t put_numbers[] = {__VA_ARGS__};                                              \
        bytes_put_all(bytes, put_numbers, sizeof put_numbers / sizeof *put_numbers);               \
    } while (0)

/* A NUL follows the bytes, and is not counted. */
void bytes_append(Bytes *bytes, Text text);
void bytes_put_name(Bytes *bytes, Text name);
void bytes_free(Bytes *bytes);

#define AUTO_BYTES(name) __attribute__((cleanup(bytes_free))) Bytes name = {}

/* ---- Maps, whose keys are addresses or come from key_of. No key is 0. ---- */

typedef struct {
    uint64_t key;
    union {
        void *pointer;
        uint64_t number;
    };
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, room;
} Map;

static inline uint64_t key_of(uint64_t key, uint64_t word) {
    __uint128_t product = (__uint128_t)(key ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
    product =
        (__uint128_t)((uint64_t)product ^ (uint64_t)(product >> 64) ^ word) * 0x8bb84b93962eacc9;
    key = (uint64_t)product ^ (uint64_t)(product >> 64);
    return key + !key;
}

uint64_t key_of_text(Text text);

/* Quicker than key_of, and good enough to tell that some words have changed. */
static inline uint64_t stir(uint64_t hash, const void *word) {
    hash = (hash ^ (uintptr_t)word) * 0x9e3779b97f4a7c15;
    return (hash << 29) | (hash >> 35);
}

/* Ops that were made one after another get neighbouring places, and so share lines of the cache. */
static inline size_t map_home(const Map *map, uint64_t key) {
    return ((((key >> 10) * 0x9e3779b97f4a7c15) >> 32) + ((key >> 6) & 15)) & (map->room - 1);
}

static inline MapEntry *map_find(const Map *map, uint64_t key) {
    if (!map->count)
        return NULL;
    for (size_t at = map_home(map, key); map->entries[at].key; at = (at + 1) & (map->room - 1))
        if (map->entries[at].key == key)
            return &map->entries[at];
    return NULL;
}

static inline void *map_get(const Map *map, uint64_t key) {
    const MapEntry *entry = map_find(map, key);
    return entry ? entry->pointer : NULL;
}

/* For a key that the map lacks. */
MapEntry *map_insert(Map *map, uint64_t key);

/* A new entry's value is 0. It lasts until the map next changes. */
static inline MapEntry *map_put(Map *map, uint64_t key) {
    MapEntry *entry = map_find(map, key);
    return entry ? entry : map_insert(map, key);
}

/* Whether the key is new. */
static inline bool map_add(Map *map, uint64_t key) {
    return !map_find(map, key) && map_insert(map, key);
}

void map_remove(Map *map, uint64_t key);
void map_reserve(Map *map, size_t count);
void map_clear(Map *map);
void map_free(Map *map);

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is the name of the loop's variable.
#define MAP_EACH(entry, map)                                                                       \
    for (MapEntry *entry = (map).entries; entry && entry < (map).entries + (map).room; entry++)    \
        if (entry->key)
// NOLINTEND(bugprone-macro-parentheses)

/* ---- Large IR does not fit the cache, so a walk asks for memory before it needs it. ---- */

enum {
    CACHE_LINE_BYTES = 64,
    READ_AHEAD_ITEMS = 8,
    READ_AHEAD_BYTES = 1 << 13,
    WALK_NEAR_BYTES = 1 << 15
};

/* `start` need not be valid. */
static inline void read_ahead(const void *start, size_t lines) {
    for (size_t i = 0; i < lines; i++) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)start + (i * CACHE_LINE_BYTES)));
}

/* A walk that mostly goes up through memory. */
typedef struct {
    uintptr_t edge; /* all below it has been asked for */
    bool has_strayed;
} Walk;

/* One place that is far from the others is an exception, and after two the walk goes on there. */
static inline void walk_read_ahead(Walk *walk, const void *at) {
    uintptr_t wanted = (uintptr_t)at + READ_AHEAD_BYTES;
    bool is_far = wanted - walk->edge + WALK_NEAR_BYTES > 2 * (size_t)WALK_NEAR_BYTES;
    if (is_far && walk->has_strayed)
        walk->edge = wanted;
    walk->has_strayed = is_far;
    for (; !is_far && walk->edge < wanted; walk->edge += CACHE_LINE_BYTES)
        __builtin_prefetch((const void *)walk->edge, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

/* ---- Memory that starts as zeros, and is freed all at once. ---- */

typedef struct {
    struct Slab *last;
    char *next;
    size_t left;
} Arena;

void *arena_take(Arena *arena, size_t size);
/* With a NUL after it. */
const char *arena_copy(Arena *arena, Text text);
void arena_free(Arena *arena);

/* As calloc, for one thing. */
void *memory_take(size_t size);

#define NEW(Type) ((Type *)memory_take(sizeof(Type)))

#endif
