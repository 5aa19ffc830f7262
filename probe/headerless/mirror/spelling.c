#include "probe/headerless/mirror/spelling.h"

#include "probe/headerless/library/channel.h"
#include "probe/headerless/library/text.h"

enum {
    LONG_VALUE = 256,
    LONGEST_DEFINITION = 1 << 12,
    MOST_TRIED_ALIASES = 512,
    LONGEST_LOCATION_TEXT = 400,
};

static const char WORD[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$.";
static const char MODULE[] = "\"builtin.module\"() (";

typedef struct {
    char *hole;
    char *plain; /* its definition with no alias in it; NULL if that is long */
} Alias;

struct Spelling {
    Operation *module;
    GHashTable *types, *dictionaries, *locations;
    GPtrArray *aliases;      /* each after those that it uses */
    GHashTable *definitions; /* Alias, by the term of its definition */
    GHashTable *names;       /* of the aliases */
};

void put_hole(GString *out, WireHole kind, uint32_t first) {
    g_string_append_printf(out, "%c%c%u%c", WIRE_HOLE_OPEN, kind, first, WIRE_HOLE_CLOSE);
}

void put_hole_of_two(GString *out, WireHole kind, uint32_t first, uint32_t second) {
    g_string_append_printf(out, "%c%c%u,%u%c", WIRE_HOLE_OPEN, kind, first, second,
                           WIRE_HOLE_CLOSE);
}

void replace_by_hole(GString *syntax, const char *text, uint32_t term) {
    g_autoptr(GString) hole = g_string_new("");
    put_hole(hole, WIRE_HOLE_ATTRIBUTE, term);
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

static void alias_free(void *data) {
    Alias *alias = data;
    g_free(alias->hole);
    g_free(alias->plain);
    g_free(alias);
}

static void dictionary_free(void *data) {
    Dictionary *dictionary = data;
    g_array_unref(dictionary->entries);
    g_array_unref(dictionary->references);
    for (guint i = 0; i < dictionary->long_values->len; i++)
        g_free(g_array_index(dictionary->long_values, LongValue, i).text);
    g_array_unref(dictionary->long_values);
    g_free(dictionary->symbol);
    g_free(dictionary);
}

Spelling *spelling_new(Operation *module) {
    Spelling spelling = {module,
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, dictionary_free),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_ptr_array_new_with_free_func(alias_free),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&spelling, sizeof spelling);
}

void spelling_free(Spelling *spelling) {
    g_hash_table_unref(spelling->types);
    g_hash_table_unref(spelling->dictionaries);
    g_hash_table_unref(spelling->locations);
    g_ptr_array_unref(spelling->aliases);
    g_hash_table_unref(spelling->definitions);
    g_hash_table_unref(spelling->names);
    g_free(spelling);
}

/* One printed module. MLIR numbers its aliases afresh each time. */
typedef struct {
    GHashTable *aliases; /* by their names here */
    const char *module;  /* where it starts; NULL if it could not be printed */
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
            g_autofree char *name = g_strndup(at, (size_t)(next - at));
            alias = *next == '<' ? NULL : g_hash_table_lookup(page->aliases, name);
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

static const Alias *define(Spelling *spelling, const Page *page, const char *name, const char *at,
                           const char *end) {
    g_autoptr(GString) definition = resolve(page, at, end, false);
    uint32_t term = channel_term(ir_string_slice(definition));
    Alias *alias = g_hash_table_lookup(spelling->definitions, GUINT_TO_POINTER(term));
    if (alias)
        return alias;
    char *unique = g_strdup(name);
    int stem = (int)strlen(name);
    while (g_ascii_isdigit(name[stem - 1]))
        stem--;
    for (unsigned suffix = 1; g_hash_table_contains(spelling->names, unique); suffix++) {
        g_free(unique);
        unique =
            g_strdup_printf("%.*s%u", stem, name,
                            suffix < MOST_TRIED_ALIASES ? suffix : suffix + spelling->aliases->len);
    }
    g_hash_table_add(spelling->names, unique);
    GString *hole = g_string_new("");
    put_hole_of_two(hole, WIRE_HOLE_ALIAS, channel_word(unique), term);
    GString *plain = resolve(page, at, end, true);
    alias = g_new(Alias, 1);
    *alias = (Alias){g_string_free(hole, FALSE), plain ? g_string_free(plain, FALSE) : NULL};
    g_ptr_array_add(spelling->aliases, alias);
    g_hash_table_insert(spelling->definitions, GUINT_TO_POINTER(term), alias);
    return alias;
}

static const char *next_definition(const char *at, const char *module) {
    do
        at = strchr(at, '\n') + 1;
    while (at < module && *at != '#' && *at != '!');
    return at;
}

static Page read_page(Spelling *spelling, Uniqued type, Uniqued dictionary) {
    const GString *text = text_of_module(spelling->module, type, dictionary);
    Page page = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 text ? strstr(text->str, MODULE) : NULL};
    for (const char *at = text ? text->str : NULL, *next; page.module && at < page.module;
         at = next) {
        next = next_definition(at, page.module);
        size_t length = strcspn(at, " ");
        char *name = g_strndup(at, length);
        g_hash_table_insert(
            page.aliases, name,
            (void *)define(spelling, &page, name, at + length + strlen(" = "), next - 1));
    }
    return page;
}

/* Where the text between the two starts, or NULL. */
static const char *cut(const Page *page, const char *before, const char *after, const char **end) {
    const char *start = page->module ? strstr(page->module, before) : NULL;
    *end = start ? strstr(start, after) : NULL;
    return *end ? start + strlen(before) : NULL;
}

uint32_t spelling_type(Spelling *spelling, Uniqued type) {
    if (!type)
        return channel_word("<<NULL>>");
    uint32_t term = GPOINTER_TO_UINT(g_hash_table_lookup(spelling->types, type));
    if (term)
        return term;
    Page page = read_page(spelling, type, NULL);
    const char *end;
    const char *start = cut(&page, "(%arg0: ", "):\n})", &end);
    g_autoptr(GString) text = start ? resolve(&page, start, end, false) : NULL;
    term = channel_word(text ? text->str : "<<UNPRINTABLE>>");
    g_hash_table_insert(spelling->types, (void *)type, GUINT_TO_POINTER(term));
    g_hash_table_unref(page.aliases);
    return term;
}

static const char *after_name(const char *at) {
    return *at == '"' ? text_after_string(at) : at + strspn(at, WORD);
}

/* Takes note of the symbols that it passes. */
static const char *after_value(const char *at, const char *end, Dictionary *dictionary) {
    for (int depth = 0; at < end && (depth > 0 || *at != ',');) {
        const char *start = at;
        if (*at == '"') {
            at = text_after_string(at);
        } else if (*at == '@') {
            for (at = after_name(at + 1); g_str_has_prefix(at, "::@");)
                at = after_name(at + strlen("::@"));
            uint32_t term = channel_term((IrSlice){start, (size_t)(at - start)});
            g_array_append_val(dictionary->references, term);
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
static void add_resource(GString *value, const char *rest) {
    static const char USE[] = "dense_resource<";
    const char *use = strstr(value->str, USE);
    if (!use)
        return;
    use += strlen(USE);
    g_autofree char *key = g_strdup_printf(" %.*s: \"", (int)(after_name(use) - use), use);
    const char *entry = strstr(rest, key);
    if (entry)
        put_hole_of_two(
            value, WIRE_HOLE_RESOURCE, channel_word("builtin"),
            channel_term((IrSlice){
                entry + 1, (size_t)(text_after_string(entry + strlen(key) - 1) - entry - 1)}));
}

static const char *read_entry(const Page *page, const char *at, const char *end,
                              Dictionary *dictionary) {
    const char *start = after_name(at);
    IrNamedTerm entry = {channel_term((IrSlice){at, (size_t)(start - at)}), 0};
    const char *next = start;
    if (g_str_has_prefix(start, " = ")) {
        start += strlen(" = ");
        next = after_value(start, end, dictionary);
        g_autoptr(GString) value = resolve(page, start, next, false);
        if (g_str_has_prefix(at, "sym_name = \""))
            dictionary->symbol = g_strndup(value->str + 1, value->len - 2);
        add_resource(value, end);
        entry.value = channel_term(ir_string_slice(value));
        if (value->len > LONG_VALUE || strstr(value->str, "dense_resource<")) {
            LongValue kept = {g_strndup(start, (size_t)(next - start)), entry.value};
            g_array_append_val(dictionary->long_values, kept);
        }
    }
    g_array_append_val(dictionary->entries, entry);
    return next + strlen(", ");
}

const Dictionary *spelling_dictionary(Spelling *spelling, Uniqued uniqued) {
    Dictionary *dictionary = g_hash_table_lookup(spelling->dictionaries, uniqued);
    if (dictionary)
        return dictionary;
    dictionary = g_new(Dictionary, 1);
    *dictionary = (Dictionary){g_array_new(FALSE, FALSE, sizeof(IrNamedTerm)),
                               g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                               g_array_new(FALSE, FALSE, sizeof(LongValue)), NULL};
    g_hash_table_insert(spelling->dictionaries, (void *)uniqued, dictionary);
    Page page = read_page(spelling, NULL, uniqued);
    const char *end;
    for (const char *at = cut(&page, "\n}) {", "} : () -> ()\n", &end); at && at < end;)
        at = read_entry(&page, at, end, dictionary);
    g_hash_table_unref(page.aliases);
    return dictionary;
}

void spelling_abbreviate(const Spelling *spelling, GString *syntax) {
    guint count = spelling->aliases->len;
    for (guint i = count; i > 0 && count - i < MOST_TRIED_ALIASES; i--) {
        const Alias *alias = spelling->aliases->pdata[i - 1];
        if (alias->plain && strstr(syntax->str, alias->plain))
            replace_by_hole(syntax, alias->plain, channel_word(alias->hole));
    }
}

static bool is_installed(const char *file) {
    return strstr(file, "/site-packages/") || strstr(file, "/dist-packages/");
}

/* MLIR escapes a byte as two hexadecimal digits. */
static char *unquote(const char *at, const char *end) {
    GString *out = g_string_new("");
    for (at++; at < end - 1; at++) {
        bool is_code = *at == '\\' && g_ascii_isxdigit(at[1]);
        at += *at == '\\';
        g_string_append_c(
            out, is_code ? (char)((g_ascii_xdigit_value(at[0]) << 4) | g_ascii_xdigit_value(at[1]))
                         : *at);
        at += is_code;
    }
    return g_string_free(out, FALSE);
}

static IrLocation read_location(const GString *text) {
    IrLocation location = {0};
    bool is_plain = false;
    for (const char *at = text->str, *end; (at = strchr(at, '"')); at = end) {
        end = text_after_string(at);
        if (*end != ':' || !g_ascii_isdigit(end[1]))
            continue;
        g_autofree char *file = unquote(at, end);
        if (location.file && is_installed(file))
            continue;
        char *rest;
        location = (IrLocation){channel_word(file), (uint32_t)strtoul(end + 1, &rest, 10), 0, 0};
        location.column = *rest == ':' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
        is_plain = at == text->str + strlen("loc(");
        if (!is_installed(file))
            break;
    }
    if (is_plain || g_str_equal(text->str, "loc(unknown)"))
        return location;
    g_autofree char *start = g_strdup_printf("%.*s%s", LONGEST_LOCATION_TEXT, text->str,
                                             text->len > LONGEST_LOCATION_TEXT ? "...)" : "");
    location.text = channel_word(start);
    return location;
}

IrLocation spelling_location(Spelling *spelling, Uniqued uniqued) {
    const IrLocation *known = g_hash_table_lookup(spelling->locations, uniqued);
    if (known)
        return *known;
    const GString *text = uniqued ? text_of_location(uniqued) : NULL;
    IrLocation location = text ? read_location(text) : (IrLocation){0};
    g_hash_table_insert(spelling->locations, (void *)uniqued,
                        g_memdup2(&location, sizeof location));
    return location;
}
