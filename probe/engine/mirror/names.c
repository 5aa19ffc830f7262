#include "probe/engine/mirror/names.h"

typedef struct {
    Uniqued location;
    const SourceName *name;
} SourcePlace;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool continues_name(char letter) {
    return is_digit(letter) || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' ||
           letter == '$' || letter == '.' || letter == '-';
}

void source_names_add(SourceNames *source, const void *identity, Uniqued location,
                      const char *start) {
    if (!start || (*start != '%' && *start != '^'))
        return;
    size_t length = 1;
    while (is_digit(start[1]) ? is_digit(start[length]) : continues_name(start[length]))
        length++;
    MapEntry *entry = map_put(&source->definitions, key_of_text(text_at(start, length)));
    SourceName *name = (SourceName *)entry->pointer;
    if (!name) {
        entry->pointer = name = (SourceName *)arena_take(&source->arena, sizeof *name);
        name->text = arena_copy(&source->arena, text_at(start, length));
        name->index = (uint32_t)source->definitions.count;
    }
    name->count++;
    SourcePlace *place = (SourcePlace *)arena_take(&source->place_arena, sizeof *place);
    place->location = location;
    place->name = name;
    map_put(&source->places, (uintptr_t)identity)->pointer = place;
}

const SourceName *source_names_take(SourceNames *source, const void *identity, Uniqued location) {
    const SourcePlace *place = (const SourcePlace *)map_get(&source->places, (uintptr_t)identity);
    if (!place)
        return NULL;
    const SourceName *name = place->location == location ? place->name : NULL;
    map_remove(&source->places, (uintptr_t)identity);
    if (!source->places.count) {
        map_free(&source->places);
        arena_free(&source->place_arena);
    }
    return name;
}

const SourceName *source_names_find(const SourceNames *source, Text name) {
    return source->definitions.count
               ? (const SourceName *)map_get(&source->definitions, key_of_text(name))
               : NULL;
}

bool source_names_are_of(SourceNames *source, Operation *top) {
    const Operation *last = source->last_parsed;
    source->last_parsed = NULL;
    Block *body = last && op_region_count(top) ? region_next(op_region(top, 0), NULL) : NULL;
    return last == top || (body && block_previous(body, NULL) == last);
}

void source_names_free(SourceNames *source) {
    map_free(&source->definitions);
    map_free(&source->places);
    arena_free(&source->arena);
    arena_free(&source->place_arena);
}

/* A stem stands for all its suffixes up to the last, so that the table stays small. */
static bool is_invented(const Names *names, Text name) {
    size_t stem = name.size;
    uint64_t suffix = 0;
    for (uint64_t power = 1; stem && is_digit(name.data[stem - 1]); power *= 10)
        suffix += power * (uint64_t)(name.data[--stem] - '0');
    bool has_suffix =
        stem && stem < name.size && name.data[stem - 1] == '_' && name.data[stem] != '0';
    const MapEntry *last =
        has_suffix ? map_find(&names->invented, key_of_text(text_start(name, stem - 1))) : NULL;
    return (last && suffix <= last->number) || map_find(&names->invented, key_of_text(name));
}

const char *names_keep(Names *names, const SourceName *wanted, uint32_t scope, uint32_t owner) {
    /* A value outside any function is visible in all of them. */
    bool is_free = !(scope == 0 && *wanted->text == '%' && wanted->count > 1) &&
                   (wanted->index <= names->avoided || !names->invented.count ||
                    !is_invented(names, text_of(wanted->text)));
    if (is_free && wanted->count > 1) {
        /* As an address would, this key gives a function's names neighbouring places. */
        uint64_t pair = ((uint64_t)scope << 32) | wanted->index;
        MapEntry *first = map_put(&names->owners, (pair << 6) | (pair >> 58));
        first->number = first->number ? first->number : owner;
        is_free = first->number == owner;
    }
    return is_free ? wanted->text : names_invent(names, *wanted->text, wanted->text + 1);
}

/* The draft's first `kept` bytes, and then `joint` and the number. */
static Text draft_with(Bytes *draft, size_t kept, const char *joint, uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    char *start = digits + sizeof digits;
    do
        *--start = (char)('0' + (number % 10));
    while (number /= 10);
    draft->count = kept;
    bytes_append(draft, text_of(joint));
    bytes_append(draft, text_at(start, (size_t)(digits + sizeof digits - start)));
    return bytes_text(draft);
}

const char *names_invent(Names *names, char sigil, const char *hint) {
    if (!names->invented.count)
        names->avoided = names->source->definitions.count;
    Bytes *draft = &names->draft;
    draft->count = 0;
    LIST_ADD(*draft, sigil);
    bytes_append(draft, text_of(hint));
    bool collides = source_names_find(names->source, bytes_text(draft)) != NULL;
    draft->count = 1;
    if (is_digit(*hint))
        LIST_ADD(*draft, 'v');
    for (; *hint; hint++)
        LIST_ADD(*draft, continues_name(*hint) ? *hint : '_');
    size_t length = draft->count;
    Text prefix = bytes_text(draft);
    uint64_t stem = key_of_text(prefix);
    collides |= source_names_find(names->source, prefix) || is_invented(names, prefix);
    while (is_digit(prefix.data[prefix.size - 1]))
        prefix.size--;
    map_add(&names->invented, stem);
    if (!collides && !text_equals(prefix, text_of("%arg")) && !text_equals(prefix, text_of("^bb")))
        return arena_copy(&names->arena, bytes_text(draft));
    for (;;) {
        Text name = draft_with(draft, length, "_", ++map_put(&names->invented, stem)->number);
        if (!source_names_find(names->source, name) &&
            !map_find(&names->invented, key_of_text(name)))
            return arena_copy(&names->arena, name);
    }
}

const char *names_number(Names *names, NameKind kind) {
    static const char *const PREFIXES[NAME_KINDS] = {"%", "%arg", "^bb"};
    for (;;) {
        Text name = draft_with(&names->draft, 0, PREFIXES[kind], names->counters[kind]++);
        if (!source_names_find(names->source, name))
            return arena_copy(&names->arena, name);
    }
}

const char *names_index(Names *names, Text group, uint64_t index) {
    names->draft.count = 0;
    bytes_append(&names->draft, group);
    return arena_copy(&names->arena, draft_with(&names->draft, group.size, "#", index));
}

void names_free(Names *names) {
    arena_free(&names->arena);
    map_free(&names->owners);
    map_free(&names->invented);
    bytes_free(&names->draft);
}
