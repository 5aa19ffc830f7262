#include "probe/engine/mirror/names.h"

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool continues_name(char letter) {
    return is_digit(letter) || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' ||
           letter == '$' || letter == '.' || letter == '-';
}

/* An entry of `places` has this in its upper half, and the name's index in the lower. */
static uint64_t place_check(Uniqued location) {
    return key_of((uintptr_t)location, 0) << 32;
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
        LIST_ADD(source->all, name);
    }
    name->count++;
    MapEntry *place = map_put(&source->places, (uintptr_t)identity);
    source->untaken += !place->number;
    place->number = place_check(location) | name->index;
}

SourceName *source_names_take(SourceNames *source, const void *identity, Uniqued location) {
    MapEntry *entry = map_find(&source->places, (uintptr_t)identity);
    uint64_t place = entry ? entry->number : 0;
    if (!place)
        return NULL;
    entry->number = 0;
    if (--source->untaken == 0)
        map_free(&source->places);
    return place >> 32 << 32 == place_check(location) ? source->all.items[(uint32_t)place - 1]
                                                      : NULL;
}

SourceName *source_names_find(const SourceNames *source, Text name) {
    return source->definitions.count
               ? (SourceName *)map_get(&source->definitions, key_of_text(name))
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
    LIST_FREE(source->all);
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

/* A load names one function after another, and the name itself can tell who has it in the newest.
 * The table is brought up to date only when an older one is asked about. */
static uint32_t first_owner(Names *names, SourceName *name, uint32_t scope, uint32_t owner) {
    /* As an address would, this key gives a function's names neighbouring places. */
    uint64_t pair = ((uint64_t)scope << 32) | name->index;
    MapEntry claim = {(pair << 6) | (pair >> 58), {NULL}};
    claim.number = owner;
    if (scope && scope >= names->newest_scope) {
        if (name->scope != scope) {
            name->scope = names->newest_scope = scope;
            name->owner = owner;
            LIST_ADD(names->claims, claim);
        }
        return name->owner;
    }
    map_reserve(&names->owners, names->owners.count + names->claims.count);
    LIST_EACH (earlier, names->claims)
        *map_put(&names->owners, earlier.key) = earlier;
    LIST_CLEAR(names->claims);
    MapEntry *first = map_put(&names->owners, claim.key);
    first->number = first->number ? first->number : owner;
    return (uint32_t)first->number;
}

const char *names_keep(Names *names, SourceName *wanted, uint32_t scope, uint32_t owner) {
    /* A value outside any function is visible in all of them. */
    bool is_free = !(scope == 0 && *wanted->text == '%' && wanted->count > 1) &&
                   (wanted->index <= names->avoided || !names->invented.count ||
                    !is_invented(names, text_of(wanted->text)));
    if (is_free && wanted->count > 1)
        is_free = first_owner(names, wanted, scope, owner) == owner;
    return is_free ? wanted->text : names_invent(names, *wanted->text, wanted->text + 1);
}

/* The draft's first `kept` bytes, and then `joint` and the number. */
static Text draft_with(Bytes *draft, size_t kept, const char *joint, uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    const char *start = digits_before(digits + sizeof digits, number);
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
    LIST_FREE(names->claims);
    map_free(&names->invented);
    bytes_free(&names->draft);
}
