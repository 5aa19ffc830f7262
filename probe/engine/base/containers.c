#include "probe/engine/base/containers.h"

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_SLAB_BYTES = 1 << 14, LAST_SLAB_BYTES = 1 << 25 };
enum { LEAST_MAPPED_BYTES = 1 << 17, LEAST_MAP_ROOM = 32 };

static void *memory_or_abort(void *memory) {
    if (memory && memory != MAP_FAILED)
        return memory;
    errno = ENOMEM;
    abort();
}

void *memory_take(size_t size) {
    return memory_or_abort(calloc(1, size));
}

/* Large IR takes tens of megabytes, and in small pages the faults and the misses cost as much as a
 * comparison of all of it. A large `size` is a multiple of the page's. */
static void *pages_take(size_t size) {
    if (size < LEAST_MAPPED_BYTES)
        return memory_take(size);
    if (size < HUGE_PAGE_BYTES)
        return memory_or_abort(mmap(NULL, size, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
    char *area = (char *)memory_or_abort(mmap(NULL, size + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    size_t before = -(uintptr_t)area % HUGE_PAGE_BYTES;
    if (before)
        munmap(area, before);
    munmap(area + before + size, HUGE_PAGE_BYTES - before);
    madvise(area + before, size, MADV_HUGEPAGE);
    return area + before;
}

static void pages_free(void *pages, size_t size) {
    if (size < LEAST_MAPPED_BYTES)
        free(pages);
    else
        munmap(pages, size);
}

void *list_grow(void *items, size_t *room, size_t wanted, size_t item_size) {
    *room = wanted > 2 * *room ? wanted + 16 : 2 * *room;
    return memory_or_abort(realloc(items, *room * item_size));
}

void bytes_append(Bytes *bytes, Text text) {
    LIST_RESERVE(*bytes, text.size + 1);
    if (text.size)
        memcpy(bytes->items + bytes->count, text.data, text.size);
    bytes->items[bytes->count += text.size] = 0;
}

void bytes_put_name(Bytes *bytes, Text name) {
    BYTES_PUT(bytes, name.size);
    bytes_append(bytes, name);
}

void bytes_free(Bytes *bytes) {
    LIST_FREE(*bytes);
}

uint64_t key_of_text(Text text) {
    uint64_t key = text.size;
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.size; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        key = key_of(key, word);
    }
    for (word = 0; at < text.size; at++)
        word = (word << 8) | (uint8_t)text.data[at];
    return key_of(key, word);
}

static MapEntry *map_free_place(const Map *map, uint64_t key) {
    size_t at = map_home(map, key);
    while (map->entries[at].key)
        at = (at + 1) & (map->room - 1);
    return &map->entries[at];
}

void map_reserve(Map *map, size_t count) {
    if (2 * count <= map->room)
        return;
    Map old = *map;
    for (map->room = LEAST_MAP_ROOM; map->room < 2 * count;)
        map->room *= 2;
    map->entries = (MapEntry *)pages_take(map->room * sizeof(MapEntry));
    MAP_EACH (entry, old)
        *map_free_place(map, entry->key) = *entry;
    map_free(&old);
}

MapEntry *map_insert(Map *map, uint64_t key) {
    map_reserve(map, ++map->count);
    MapEntry *entry = map_free_place(map, key);
    entry->key = key;
    return entry;
}

/* The entries that follow move up, so that no search stops short of one. */
void map_remove(Map *map, uint64_t key) {
    const MapEntry *entry = map_find(map, key);
    if (!entry)
        return;
    size_t mask = map->room - 1;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        if (((at - map_home(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    memset(&map->entries[hole], 0, sizeof(MapEntry));
    map->count--;
}

void map_clear(Map *map) {
    if (map->room > LEAST_MAP_ROOM + (8 * map->count))
        map_free(map);
    else if (map->count)
        memset(map->entries, 0, map->room * sizeof(MapEntry));
    map->count = 0;
}

void map_free(Map *map) {
    pages_free(map->entries, map->room * sizeof(MapEntry));
    memset(map, 0, sizeof *map);
}

struct Slab {
    struct Slab *previous;
    size_t size;
};

void *arena_take(Arena *arena, size_t size) {
    size += -size % sizeof(void *);
    if (size > arena->left) {
        size_t room = arena->last ? least_of(2 * arena->last->size, LAST_SLAB_BYTES)
                                  : (size_t)FIRST_SLAB_BYTES;
        while (room < size + sizeof(struct Slab))
            room *= 2;
        struct Slab *slab = (struct Slab *)pages_take(room);
        slab->previous = arena->last;
        slab->size = room;
        arena->last = slab;
        arena->next = (char *)(slab + 1);
        arena->left = room - sizeof *slab;
    }
    char *start = arena->next;
    arena->next += size;
    arena->left -= size;
    return start;
}

const char *arena_copy(Arena *arena, Text text) {
    void *copy = arena_take(arena, text.size + 1);
    return (const char *)(text.size ? memcpy(copy, text.data, text.size) : copy);
}

void arena_free(Arena *arena) {
    for (struct Slab *slab = arena->last, *previous; slab; slab = previous) {
        previous = slab->previous;
        pages_free(slab, slab->size);
    }
    memset(arena, 0, sizeof *arena);
}
