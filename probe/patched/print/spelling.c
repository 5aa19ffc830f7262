#include "probe/patched/print/terms.h"

enum {
    LONG_VALUE = 256,
    LONGEST_DEFINITION = 1 << 12,
    MOST_TRIED_ALIASES = 512,
};

static const char WORD[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$.";
static const char MODULE[] = "\"builtin.module\"() (";

void put_hole(GString *out, WireHole kind, uint32_t first, int64_t second) {
    HoleRoom room;
    Text hole = hole_text(&room, kind, first, second);
    g_string_append_len(out, hole.data, (gssize)hole.size);
}

void replace_by_hole(GString *syntax, const char *text, uint32_t term) {
    g_autoptr(GString) hole = g_string_new("");
    put_hole(hole, WIRE_HOLE_ATTRIBUTE, term, -1);
    size_t length = strlen(text);
    for (const char *at = syntax->str; (at = strstr(at, text));) {
        gssize start = at - syntax->str;
        bool goes_on = at[length] && strchr(WORD, text[length - 1]) &&
                       (strchr(WORD, at[length]) || at[length] == '<');
        if (!goes_on)
            g_string_insert(g_string_erase(syntax, start, (gssize)length), start, hole->str);
        at = syntax->str + start + 1;
    }
}

Terms *terms_new(Channel *channel, void *context) {
    Terms *terms = NEW(Terms);
    terms->channel = channel;
    terms->module = context == backend_stand_in() ? NULL : layout_new_module(context);
    return terms;
}

void terms_free(Terms *terms) {
    MAP_EACH (entry, terms->dictionaries) {
        Dictionary *dictionary = entry->pointer;
        LIST_FREE(dictionary->entries);
        LIST_FREE(dictionary->references);
        LIST_FREE(dictionary->symbol_names);
        LIST_FREE(dictionary->long_values);
    }
    map_free(&terms->types);
    map_free(&terms->dictionaries);
    map_free(&terms->positions);
    map_free(&terms->definitions);
    map_free(&terms->alias_names);
    LIST_FREE(terms->aliases);
    arena_free(&terms->arena);
    free(terms);
}

/* One printed module. MLIR numbers its aliases afresh each time. */
typedef struct {
    Map aliases;        /* by their names here */
    const char *module; /* where it starts; NULL if it could not be printed */
} Page;

/* NULL if `plainly` makes it long. */
static GString *resolve(const Page *page, const char *at, const char *end, bool plainly) {
    GString *out = g_string_new("");
    while (at < end) {
        const char *next = at + MAX(strcspn(at, "\"#!\n"), 1);
        const Alias *alias = NULL;
        if (*at == '"')
            next = text_after_string(at);
        if (*at == '#' || *at == '!') {
            next = at + 1 + strspn(at + 1, WORD);
            Text name = text_at(at, (size_t)(next - at));
            alias = *next == '<' ? NULL : map_get(&page->aliases, key_of_text(name));
        }
        if (plainly && ((alias && !alias->plain) || out->len > LONGEST_DEFINITION)) {
            g_string_free(out, TRUE);
            return NULL;
        }
        if (alias)
            g_string_append(out, plainly ? alias->plain : alias->hole);
        else
            g_string_append_len(out, *at == '\n' ? " " : at, MIN(next, end) - at);
        at = next;
    }
    return out;
}

static uint32_t unique_name(Terms *terms, Text name) {
    g_autoptr(GString) unique = g_string_new_len(name.data, (gssize)name.size);
    while (g_ascii_isdigit(name.data[name.size - 1]))
        name.size--;
    for (uint32_t suffix = 1; !map_add(&terms->alias_names, key_of_text(text_of(unique->str)));
         suffix++)
        g_string_append_printf(
            g_string_truncate(unique, name.size), "%u",
            suffix < MOST_TRIED_ALIASES ? suffix : suffix + (uint32_t)terms->aliases.count);
    return channel_word(terms->channel, unique->str);
}

static Alias *define(Terms *terms, const Page *page, Text name, const char *at, const char *end) {
    g_autoptr(GString) definition = resolve(page, at, end, false);
    uint32_t term = weights_term(terms->channel, definition);
    MapEntry *known = map_put(&terms->definitions, key_of(term, 0));
    if (known->pointer)
        return known->pointer;
    g_autoptr(GString) hole = g_string_new("");
    put_hole(hole, WIRE_HOLE_ALIAS, unique_name(terms, name), term);
    g_autoptr(GString) plain = resolve(page, at, end, true);
    Alias *alias = known->pointer = arena_take(&terms->arena, sizeof *alias);
    alias->hole = arena_copy(&terms->arena, text_of(hole->str));
    alias->plain = plain ? arena_copy(&terms->arena, text_of(plain->str)) : NULL;
    LIST_ADD(terms->aliases, alias);
    return alias;
}

static const char *next_definition(const char *at, const char *module) {
    do
        at = strchr(at, '\n') + 1;
    while (at < module && *at != '#' && *at != '!');
    return at;
}

static Page read_page(Terms *terms, Uniqued type, Uniqued dictionary) {
    const GString *text = text_of_module(terms->module, type, dictionary);
    Page page = {.module = text ? strstr(text->str, MODULE) : NULL};
    for (const char *at = text ? text->str : NULL, *next; page.module && at < page.module;
         at = next) {
        next = next_definition(at, page.module);
        Text name = text_at(at, strcspn(at, " "));
        Alias *alias = define(terms, &page, name, at + name.size + strlen(" = "), next - 1);
        map_put(&page.aliases, key_of_text(name))->pointer = alias;
    }
    return page;
}

/* Where the text between the two starts, or NULL. */
static const char *cut(const Page *page, const char *before, const char *after, const char **end) {
    const char *start = page->module ? strstr(page->module, before) : NULL;
    *end = start ? strstr(start, after) : NULL;
    return *end ? start + strlen(before) : NULL;
}

uint32_t terms_type(Terms *terms, Uniqued type) {
    if (!type)
        return channel_word(terms->channel, "<<NULL>>");
    const MapEntry *known = map_find(&terms->types, (uintptr_t)type);
    if (known)
        return (uint32_t)known->number;
    Page page = read_page(terms, type, NULL);
    const char *end;
    const char *start = cut(&page, "(%arg0: ", "):\n})", &end);
    g_autoptr(GString) text = start ? resolve(&page, start, end, false) : NULL;
    uint32_t term =
        text ? weights_term(terms->channel, text) : channel_word(terms->channel, "<<UNPRINTABLE>>");
    map_put(&terms->types, (uintptr_t)type)->number = term;
    map_free(&page.aliases);
    return term;
}

static const char *after_name(const char *at) {
    return *at == '"' ? text_after_string(at) : at + strspn(at, WORD);
}

static const char *after_reference(Channel *channel, const char *start, Dictionary *dictionary) {
    const char *at = start;
    do {
        const char *name = strchr(at, '@') + 1;
        at = after_name(name);
        size_t quote = *name == '"';
        LIST_ADD(dictionary->symbol_names,
                 channel_term(channel, text_at(name + quote, (size_t)(at - name) - (2 * quote))));
    } while (g_str_has_prefix(at, "::@"));
    LIST_ADD(dictionary->references, channel_term(channel, text_at(start, (size_t)(at - start))));
    return at;
}

/* Takes note of the symbols that it passes. */
static const char *after_value(Channel *channel, const char *at, const char *end,
                               Dictionary *dictionary) {
    for (int depth = 0; at < end && (depth > 0 || *at != ',');) {
        if (*at == '"') {
            at = text_after_string(at);
        } else if (*at == '@') {
            at = after_reference(channel, at, dictionary);
        } else {
            bool is_operator = at[-1] == '-' || at[1] == '=';
            depth += (*at == '(' || *at == '[' || *at == '{' || (*at == '<' && at[1] != '=')) -
                     (*at == ')' || *at == ']' || *at == '}' || (*at == '>' && !is_operator));
            at++;
        }
    }
    return MIN(at, end);
}

/* The blob follows the module, on a line of its own. */
static void add_resource(Terms *terms, GString *value, const char *rest) {
    static const char USE[] = "dense_resource<";
    const char *use = strstr(value->str, USE);
    if (!use)
        return;
    use += strlen(USE);
    g_autofree char *key = g_strdup_printf(" %.*s: \"", (int)(after_name(use) - use), use);
    const char *entry = strstr(rest, key);
    if (entry)
        put_hole(value, WIRE_HOLE_RESOURCE, channel_word(terms->channel, "builtin"),
                 weights_resource(
                     terms->channel,
                     text_at(entry + 1,
                             (size_t)(text_after_string(entry + strlen(key) - 1) - entry - 1))));
}

static const char *read_entry(Terms *terms, const Page *page, const char *at, const char *end,
                              Dictionary *dictionary) {
    const char *start = after_name(at);
    uint32_t name = channel_term(terms->channel, text_at(at, (size_t)(start - at)));
    uint32_t term = 0;
    const char *next = start;
    if (g_str_has_prefix(start, " = ")) {
        start += strlen(" = ");
        next = after_value(terms->channel, start, end, dictionary);
        g_autoptr(GString) value = resolve(page, start, next, false);
        if (g_str_has_prefix(at, "sym_name = \""))
            dictionary->symbol =
                text_of(arena_copy(&terms->arena, text_at(value->str + 1, value->len - 2)));
        add_resource(terms, value, end);
        bool is_long = value->len > LONG_VALUE || weights_are_in(value->str) ||
                       strstr(value->str, "dense_resource<");
        term = weights_term(terms->channel, value);
        if (is_long)
            LIST_ADD(dictionary->long_values,
                     ((LongValue){arena_copy(&terms->arena, text_at(start, (size_t)(next - start))),
                                  term}));
    }
    BYTES_PUT(&dictionary->entries, name, term);
    dictionary->entry_count++;
    return next + strlen(", ");
}

const Dictionary *spelling_dictionary(Terms *terms, Uniqued uniqued) {
    MapEntry *known = map_put(&terms->dictionaries, key_of((uintptr_t)uniqued, 0));
    if (known->pointer)
        return known->pointer;
    Dictionary *dictionary = known->pointer = arena_take(&terms->arena, sizeof *dictionary);
    Page page = read_page(terms, NULL, uniqued);
    if (!page.module && uniqued)
        report_loss("attributes that MLIR could not print");
    const char *end;
    for (const char *at = cut(&page, "\n}) {", "} : () -> ()\n", &end); at && at < end;)
        at = read_entry(terms, &page, at, end, dictionary);
    map_free(&page.aliases);
    return dictionary;
}

void spelling_abbreviate(const Terms *terms, GString *syntax) {
    size_t count = terms->aliases.count;
    for (size_t i = count; i > 0 && count - i < MOST_TRIED_ALIASES; i--) {
        const Alias *alias = terms->aliases.items[i - 1];
        if (alias->plain && strstr(syntax->str, alias->plain))
            replace_by_hole(syntax, alias->plain, channel_word(terms->channel, alias->hole));
    }
    weights_make_holes(terms->channel, syntax);
}
