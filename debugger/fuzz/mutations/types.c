#include "debugger/fuzz/mutations/types.h"

#include "debugger/fuzz/corpus/chance.h"
#include "ir/builder/term_list.h"

enum { MAX_LISTED_ELEMENTS = 32, WORD_BITS = 64 };

#define SIZE_CHARACTERS G_CSET_DIGITS "?*[]"

void type_split(TypeParts *parts, const char *type) {
    static const char *const heads[] = {"tensor", "vector", "memref"};
    *parts = (TypeParts){.sizes = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++)
        if (g_str_has_prefix(type, heads[i]) && type[strlen(heads[i])] == '<')
            parts->head = heads[i];
    const char *at = parts->head ? type + strlen(parts->head) + 1 : type;
    for (size_t length; parts->head && (length = strspn(at, SIZE_CHARACTERS)) && at[length] == 'x';
         at += length + 1)
        g_ptr_array_add(parts->sizes, g_strndup(at, length));
    const char *end = parts->head ? ir_list_find(at, ",>") : at + strlen(at);
    parts->element = g_strndup(at, (size_t)(end - at));
    parts->tail = g_strndup(end, *end ? strlen(end) - 1 : 0);
}

char *type_join(const TypeParts *parts) {
    if (!parts->head)
        return g_strdup(parts->element);
    GString *text = g_string_append_c(g_string_new(parts->head), '<');
    for (guint i = 0; i < parts->sizes->len; i++)
        g_string_append_c(g_string_append(text, parts->sizes->pdata[i]), 'x');
    g_string_append_printf(text, "%s%s>", parts->element, parts->tail);
    return g_string_free(text, FALSE);
}

void type_parts_clear(TypeParts *parts) {
    g_ptr_array_unref(parts->sizes);
    g_free(parts->element);
    g_free(parts->tail);
}

bool type_is_integer(const char *type) {
    type += *type == 's' || *type == 'u';
    return g_str_equal(type, "index") || (*type == 'i' && g_ascii_isdigit(type[1]));
}

bool type_is_float(const char *type) {
    type += *type == 'b' || *type == 't';
    return *type == 'f' && g_ascii_isdigit(type[1]);
}

bool types_are_alike(const char *one, const char *other) {
    if (type_is_integer(one) && type_is_integer(other))
        return g_str_equal(one, "index") == g_str_equal(other, "index") &&
               g_str_equal(one, "i1") == g_str_equal(other, "i1");
    if (type_is_float(one) && type_is_float(other))
        return true;
    size_t length = strcspn(one, "<");
    if (length != strcspn(other, "<") || strncmp(one, other, length) != 0)
        return false;
    g_auto(TypeParts) ours;
    g_auto(TypeParts) theirs;
    type_split(&ours, one);
    type_split(&theirs, other);
    return ours.sizes->len == theirs.sizes->len &&
           type_is_float(ours.element) == type_is_float(theirs.element);
}

static void append_integer(GString *text, const char *type, GRand *chance) {
    static const gint64 usual[] = {0, 0, 0, 1, 1,  1,  -1, -1, 2,  2,  3,
                                   4, 5, 7, 8, 16, 31, 32, -2, -3, -7, -8};
    bool is_index = g_str_equal(type, "index");
    guint64 width = is_index ? WORD_BITS : g_ascii_strtoull(strchr(type, 'i') + 1, NULL, 10);
    gint64 most = width ? G_MAXINT64 >> (WORD_BITS - MIN(width, (guint64)WORD_BITS)) : 0;
    const gint64 edges[] = {most, -most - 1, most - 1, -most, (gint64)width, (gint64)width - 1};
    gint64 number = chance_of(chance, is_index ? 5 : 25) ? CHANCE_AMONG(chance, edges)
                                                         : CHANCE_AMONG(chance, usual);
    number = width ? CLAMP(number, -most - 1, most) : 0;
    if (width == 1)
        number = chance_below(chance, 2);
    g_string_append_printf(text, "%" G_GINT64_FORMAT, *type == 'u' && number < 0 ? most : number);
}

static void append_float(GString *text, const char *type, GRand *chance) {
    static const char *const usual[] = {"0.0", "0.0", "-0.0", "1.0", "1.0",  "-1.0",
                                        "2.0", "0.5", "-0.5", "3.0", "-2.5", "1.5"};
    /* Both infinities, and a NaN. */
    static const struct {
        const char *type, *bits[3];
    } specials[] = {{"f16", {"0x7C00", "0xFC00", "0x7E00"}},
                    {"bf16", {"0x7F80", "0xFF80", "0x7FC0"}},
                    {"f32", {"0x7F800000", "0xFF800000", "0x7FC00000"}},
                    {"f64", {"0x7FF0000000000000", "0xFFF0000000000000", "0x7FF8000000000000"}}};
    const char *number = CHANCE_AMONG(chance, usual);
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++)
        if (g_str_equal(type, specials[i].type) && chance_of(chance, 20))
            number = CHANCE_AMONG(chance, specials[i].bits);
    g_string_append(text, number);
}

/* The elements from the dimension `depth` inwards. */
static void append_elements(GString *text, const TypeParts *parts, guint depth, GRand *chance) {
    if (depth == parts->sizes->len) {
        (type_is_float(parts->element) ? append_float : append_integer)(text, parts->element,
                                                                        chance);
        return;
    }
    g_string_append_c(text, '[');
    for (guint64 i = g_ascii_strtoull(parts->sizes->pdata[depth], NULL, 10); i > 0; i--) {
        append_elements(text, parts, depth + 1, chance);
        g_string_append(text, i > 1 ? ", " : "");
    }
    g_string_append_c(text, ']');
}

char *type_make_literal(const char *type, GRand *chance) {
    g_auto(TypeParts) parts;
    type_split(&parts, type);
    double count = 1;
    for (guint i = 0; i < parts.sizes->len; i++) {
        if (strpbrk(parts.sizes->pdata[i], "?*"))
            return NULL;
        count *= g_ascii_strtod(parts.sizes->pdata[i], NULL);
    }
    if (g_strcmp0(parts.head, "memref") == 0 ||
        (!type_is_integer(parts.element) && !type_is_float(parts.element)))
        return NULL;
    bool is_splat = count < 1 || count > MAX_LISTED_ELEMENTS || chance_of(chance, 50);
    GString *text = g_string_new(parts.head ? "dense<" : "");
    append_elements(text, &parts, is_splat ? parts.sizes->len : 0, chance);
    g_string_append_printf(text, "%s : %s", parts.head ? ">" : "", type);
    return g_string_free(text, FALSE);
}

void retype_add(Retype *retype, const char *from, const char *to) {
    if (retype->count < RETYPE_MAX_PAIRS && *from) {
        retype->pairs[retype->count].from = from;
        retype->pairs[retype->count++].to = to;
    }
}

static bool is_in_word(char character) {
    return g_ascii_isalnum(character) || character == '_' || character == '.';
}

static bool starts_word(const char *text, const char *at) {
    return at == text || !is_in_word(at[-1]) ||
           (at[-1] == 'x' && at - text > 1 && strchr(SIZE_CHARACTERS, at[-2]));
}

/* A size is followed by "x", or with `as_number` stands alone. */
static bool matches_at(const char *at, const char *from, const char *to, bool as_number) {
    if (!g_str_has_prefix(at, from))
        return false;
    char next = at[strlen(from)];
    if (!strchr(SIZE_CHARACTERS, *from))
        return !as_number && !is_in_word(next) && next != '<';
    return as_number ? !is_in_word(next) && g_ascii_isdigit(*to) : next == 'x';
}

static char *replace_all(const Retype *retype, const char *text, bool as_numbers) {
    GString *out = g_string_new("");
    for (const char *at = text; *at;) {
        guint i = starts_word(text, at) ? 0 : retype->count;
        while (i < retype->count &&
               !matches_at(at, retype->pairs[i].from, retype->pairs[i].to, as_numbers))
            i++;
        if (i == retype->count) {
            g_string_append_c(out, *at++);
            continue;
        }
        g_string_append(out, retype->pairs[i].to);
        at += strlen(retype->pairs[i].from);
    }
    return g_string_free(out, FALSE);
}

/* It stays if it is a small number that suits both types. */
static char *retype_constant(const Retype *retype, const char *text) {
    bool is_truth = g_str_equal(text, "true") || g_str_equal(text, "false");
    const char *colon = ir_list_find(text, ":");
    if (!is_truth && !g_str_has_prefix(colon, ": "))
        return NULL;
    const char *old = is_truth ? "i1" : colon + strlen(": ");
    g_autofree char *type = replace_all(retype, old, false);
    if (g_str_equal(type, old))
        return retype->changes_numbers && g_str_equal(old, "index")
                   ? replace_all(retype, text, true)
                   : NULL;
    g_autofree char *number = g_strndup(text, (size_t)(colon - text));
    g_auto(TypeParts) before;
    g_auto(TypeParts) after;
    type_split(&before, old);
    type_split(&after, type);
    bool is_float = type_is_float(after.element);
    if (is_truth || type_is_float(before.element) != is_float || strpbrk(number, "[\"x") ||
        !before.head != !after.head ||
        (!is_float && strlen(number) > strlen("dense<9> ") - (before.head ? 0 : strlen("dense<>"))))
        return type_make_literal(type, retype->chance);
    return g_strconcat(number, ": ", type, NULL);
}

char *retype_text(void *context, const char *text, CopyRole role) {
    const Retype *retype = context;
    if (role == COPY_CONSTANT)
        return retype_constant(retype, text);
    if (role == COPY_ATTRIBUTE && g_str_has_prefix(text, "array<i64"))
        return retype->changes_numbers ? replace_all(retype, text, true) : NULL;
    /* The type of another op's literal is most often that op's own business. */
    bool is_literal = strchr(G_CSET_DIGITS "-[{\"@", *text) || g_str_has_prefix(text, "array<") ||
                      g_str_has_prefix(text, "dense<");
    return role == COPY_TYPE || !is_literal ? replace_all(retype, text, false) : NULL;
}
