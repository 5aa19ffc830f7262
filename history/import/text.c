#include "history/import/text.h"

enum { DIGEST_BITS = 61, MAX_LOCATION_ALIASES = 16 };
static const uint64_t DIGEST_PRIME = (UINT64_C(1) << DIGEST_BITS) - 1;
static const uint64_t DIGEST_BASE = UINT64_C(0x1b873593cc9e2d51);

typedef struct {
    const char *source;
    uint32_t name, definition; /* 0 for a location */
    ImportDigest digest;
} Alias;

struct ImportText {
    ImportSink *sink;
    GHashTable *aliases;
    GString *key, *term;
    uint32_t resources;
};

static uint64_t multiply_add(uint64_t left, uint64_t right, uint64_t addend) {
    __uint128_t product = ((__uint128_t)left * right) + addend;
    uint64_t sum = (uint64_t)(product & DIGEST_PRIME) + (uint64_t)(product >> DIGEST_BITS);
    return sum >= DIGEST_PRIME ? sum - DIGEST_PRIME : sum;
}

static void join(ImportDigest *digest, ImportDigest next) {
    digest->value = multiply_add(digest->value, next.power, next.value);
    digest->power = multiply_add(digest->power, next.power, 0);
}

void import_digest_add(ImportDigest *digest, IrSlice text) {
    for (size_t i = 0; i < text.size; i++)
        join(digest, (ImportDigest){(unsigned char)text.data[i], DIGEST_BASE});
}

const char *import_skip_word(const char *at) {
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '$' || *at == '.' ||
           (*at == '-' && at[1] != '>'))
        at++;
    return at;
}

const char *import_skip_brackets(const char *at) {
    size_t depth = 0;
    while (*(at += strcspn(at, "\"%<>()")) && *at != '%') {
        if (*at == '"') {
            at = import_skip_string(at);
            continue;
        }
        /* "->", ">=" and "<=" are no brackets. */
        if (*at == '(' || (*at == '<' && (at[1] != '=' || !depth)))
            depth++;
        else if (*at == ')' || (*at == '>' && at[-1] != '-' && at[1] != '='))
            depth--;
        at++;
        if (depth == 0)
            return at;
    }
    return NULL;
}

static const Alias *look_up(ImportText *text, const char *start, const char *end) {
    g_string_append_len(g_string_truncate(text->key, 0), start, end - start);
    return g_hash_table_lookup(text->aliases, text->key->str);
}

static void add_plain(GString *term, ImportDigest *digest, const char *start, const char *end) {
    g_string_append_len(term, start, end - start);
    import_digest_add(digest, (IrSlice){start, (size_t)(end - start)});
}

static void put_hole(GString *term, WireHole kind, uint32_t first, uint32_t second) {
    g_string_append_printf(term, "%c%c%u,%u%c", WIRE_HOLE_OPEN, kind, first, second,
                           WIRE_HOLE_CLOSE);
}

uint32_t import_text_resources(const ImportText *text) {
    return text->resources;
}

uint32_t import_text_term(ImportText *text, IrSlice source, ImportDigest *digest) {
    GString *term = g_string_truncate(text->term, 0);
    const char *end = source.data + source.size;
    const char *plain = source.data;
    for (const char *at = plain, *next; at < end; at = next) {
        bool is_sigil = *at == '#' || *at == '!';
        next = *at == '"' ? import_skip_string(at) : at + 1;
        next = is_sigil ? import_skip_word(next) : next;
        const Alias *alias =
            is_sigil && next <= end && *next != '<' ? look_up(text, at, next) : NULL;
        if (alias && alias->name) {
            add_plain(term, digest, plain, at);
            put_hole(term, WIRE_HOLE_ALIAS, alias->name, alias->definition);
            join(digest, alias->digest);
            plain = next;
        }
    }
    add_plain(term, digest, plain, end);
    return import_term(text->sink, ir_string_slice(term));
}

/* `quote` is where a string starts. */
static bool read_place(ImportText *text, const char *quote, IrLocation *location) {
    const char *end = import_skip_string(quote);
    if (*end != ':' || !g_ascii_isdigit(end[1]))
        return false;
    char *rest;
    location->file = import_term(text->sink, (IrSlice){quote + 1, (size_t)(end - quote) - 2});
    location->line = (uint32_t)g_ascii_strtoull(end + 1, &rest, 10);
    location->column = *rest == ':' ? (uint32_t)g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    return true;
}

IrLocation import_text_location(ImportText *text, IrSlice source) {
    IrLocation location = {0};
    const char *end = source.data + source.size;
    unsigned followed = 0;
    for (const char *at = source.data; at < end && !(*at == '"' && read_place(text, at, &location));
         at = *at == '"' ? import_skip_string(at) : at + 1) {
        const Alias *alias = *at == '#' ? look_up(text, at, import_skip_word(at + 1)) : NULL;
        if (alias && !alias->name && followed++ < MAX_LOCATION_ALIASES) {
            at = alias->source;
            end = at + strlen(at);
        }
    }
    return location;
}

ImportText *import_text_new(ImportSink *sink, const ImportDump *dump) {
    ImportText *text = g_new(ImportText, 1);
    *text = (ImportText){sink, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                         g_string_new(""), g_string_new(""), 0};
    for (guint i = 0; i < dump->resources->len; i++) {
        const ImportResource *resource = &g_array_index(dump->resources, ImportResource, i);
        uint32_t dialect = import_name(sink, resource->dialect);
        put_hole(text->term, WIRE_HOLE_RESOURCE, dialect, import_name(sink, resource->entry));
    }
    text->resources = import_term(sink, ir_string_slice(text->term));
    for (guint i = 0; i < dump->aliases->len; i++) {
        const ImportAlias *given = &g_array_index(dump->aliases, ImportAlias, i);
        Alias alias = {.source = given->text, .digest = IMPORT_EMPTY_DIGEST};
        if (!g_str_has_prefix(given->text, "loc(")) {
            alias.definition = import_text_term(text, ir_slice(given->text), &alias.digest);
            alias.name = import_alias_name(sink, given->name, alias.definition);
        }
        g_hash_table_insert(text->aliases, (void *)given->name, g_memdup2(&alias, sizeof alias));
    }
    return text;
}

void import_text_free(ImportText *text) {
    if (!text)
        return;
    g_hash_table_unref(text->aliases);
    g_string_free(text->key, TRUE);
    g_string_free(text->term, TRUE);
    g_free(text);
}
