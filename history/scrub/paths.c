#include "history/scrub/paths.h"

#include "history/store/weights.h"

enum { SHORTEST_HEX_DIGITS = 8 };

struct ScrubPaths {
    GHashTable *files, *others; /* path to replacement */
    GHashTable *folders;        /* those of the files, to their numbers */
    GHashTable *divided; /* the added paths and their folders, if prose would seem to end them */
    size_t longest_divided;
};

ScrubPaths *scrub_paths_new(void) {
    ScrubPaths paths = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
    return g_memdup2(&paths, sizeof paths);
}

void scrub_paths_free(ScrubPaths *paths) {
    g_hash_table_unref(paths->files);
    g_hash_table_unref(paths->others);
    g_hash_table_unref(paths->folders);
    g_hash_table_unref(paths->divided);
    g_free(paths);
}

static bool is_in_word(char byte) {
    return (guchar)byte > ' ' && !strchr("\"'`:,;=()[]{}<>|", byte);
}

static const char *skip_word(const char *at, const char *end) {
    while (at < end && is_in_word(*at))
        at++;
    return at;
}

static bool is_separator(char byte) {
    return byte == '/' || byte == '\\';
}

static const char *base_name(const char *start, const char *end) {
    while (end > start && !is_separator(end[-1]))
        end--;
    return end;
}

void scrub_paths_add_folder(ScrubPaths *paths, const char *folder) {
    const char *end = folder + strnlen(folder, PATH_MAX);
    for (const char *at = skip_word(folder, end); at < end;) {
        at++;
        if (at < end && !is_separator(*at))
            continue;
        g_hash_table_add(paths->divided, g_strndup(folder, (size_t)(at - folder)));
        paths->longest_divided = MAX(paths->longest_divided, (size_t)(at - folder));
    }
}

const char *scrub_paths_add_file(ScrubPaths *paths, const char *file) {
    const char *known = scrub_paths_file(paths, file);
    if (known || !*file)
        return known ? known : "";
    const char *base = base_name(file, strchr(file, '\0'));
    char *replacement = g_strdup(base);
    if (base > file) {
        char *folder = g_strndup(file, (size_t)(base - file));
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(paths->folders, folder));
        number = number ? number : g_hash_table_size(paths->folders) + 1;
        g_hash_table_insert(paths->folders, folder, GUINT_TO_POINTER(number));
        g_free(replacement);
        replacement = g_strdup_printf("folder%u/%s", number, base);
        scrub_paths_add_folder(paths, file);
    }
    g_hash_table_insert(paths->files, g_strdup(file), replacement);
    return replacement;
}

const char *scrub_paths_file(const ScrubPaths *paths, const char *text) {
    return g_hash_table_lookup(paths->files, text);
}

GStrv scrub_paths_files(const ScrubPaths *paths) {
    g_autoptr(GList) files =
        g_list_sort(g_hash_table_get_values(paths->files), (GCompareFunc)strcmp);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GList *file = files; file; file = file->next)
        g_strv_builder_add(builder, file->data);
    return g_strv_builder_end(builder);
}

static bool starts_at_root(const char *at, const char *end) {
    static const char *const roots[] = {"/", "~/", "./", "../"};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        size_t size = strlen(roots[i]);
        if ((size_t)(end - at) > size && memcmp(at, roots[i], size) == 0)
            return at[size] != ' ' && at[size] != '/';
    }
    return false;
}

static bool starts_with_drive(const char *at, const char *end) {
    return end - at > 3 && g_ascii_isupper(at[0]) && at[1] == ':' && is_separator(at[2]);
}

/* "and/or" is none, nor is the rest of a name such as JAX's "jit(f)/while/add". */
static bool looks_like_path(const char *start, const char *end, bool follows_bracket) {
    size_t slashes = 0;
    bool has_letter = false;
    bool has_extension = false;
    for (const char *at = start; at < end; at++) {
        slashes += *at == '/';
        has_letter |= g_ascii_isalpha(*at) || (guchar)*at > SCHAR_MAX;
    }
    for (const char *at = base_name(start, end); at + 1 < end; at++)
        has_extension |= *at == '.' && g_ascii_isalpha(at[1]);
    if (!slashes || !has_letter)
        return false;
    return has_extension || (!follows_bracket && (slashes > 1 || starts_at_root(start, end)));
}

/* Where the longest path of `divided` that starts here ends, or `start`. */
static const char *skip_divided(const ScrubPaths *paths, const char *start, const char *end) {
    const char *found = start;
    if (!paths->longest_divided)
        return found;
    size_t room = MIN((size_t)(end - start), paths->longest_divided);
    if (!memchr(start, '/', room) && !memchr(start, '\\', room))
        return found;
    g_autoptr(GString) key = g_string_new("");
    for (const char *at = start; at < start + room;) {
        g_string_append_c(key, *at++);
        if ((at == end || is_separator(*at) || *at == '.' || !is_in_word(*at)) &&
            g_hash_table_contains(paths->divided, key->str))
            found = at;
    }
    return found;
}

static void put_path(ScrubPaths *paths, const char *start, const char *end, GString *out) {
    g_autofree char *path = g_strndup(start, (size_t)(end - start));
    char *replacement = g_hash_table_lookup(paths->files, path);
    replacement = replacement ? replacement : g_hash_table_lookup(paths->others, path);
    if (!replacement) {
        replacement = g_strdup_printf("path%u", g_hash_table_size(paths->others) + 1);
        g_hash_table_insert(paths->others, g_steal_pointer(&path), replacement);
    }
    g_string_append(out, replacement);
}

/* A front end may name a string's global after the string's bytes in hexadecimal, as Flang does. */
static bool put_word(ScrubPaths *paths, const char *start, const char *end, GString *out) {
    const char *digits = end;
    while (digits - start >= 2 && g_ascii_isxdigit(digits[-1]) && g_ascii_isxdigit(digits[-2]))
        digits -= 2;
    g_string_append_len(out, start, end - start);
    if (end - digits < SHORTEST_HEX_DIGITS || digits == start || digits[-1] == 'x')
        return false;
    g_autoptr(GString) plain = g_string_new("");
    for (const char *at = digits; at < end; at += 2)
        g_string_append_c(plain,
                          (char)((g_ascii_xdigit_value(at[0]) << 4) | g_ascii_xdigit_value(at[1])));
    g_autoptr(GString) scrubbed = g_string_new("");
    if (!strchr(plain->str, '/') || strlen(plain->str) + 1 < plain->len ||
        !g_utf8_validate(plain->str, -1, NULL) ||
        !scrub_paths_append(paths, ir_slice(plain->str), true, scrubbed))
        return false;
    g_string_truncate(out, out->len - (size_t)(end - digits));
    history_append_hexadecimal(out, ir_string_slice(scrubbed));
    return true;
}

/* The end of a path that starts at `start` and is known to fill its quotes or all of the text. */
static const char *skip_delimited(IrSlice text, const char *start, bool is_whole) {
    const char *end = text.data + text.size;
    if (!starts_at_root(start, end) && !starts_with_drive(start, end))
        return start;
    char opening = start > text.data ? start[-1] : '\0';
    if (opening ? !strchr("\"'`", opening) : !is_whole)
        return start;
    const char *at = start;
    while (at < end && *at != opening && (guchar)*at >= ' ')
        at++;
    return at;
}

bool scrub_paths_append(ScrubPaths *paths, IrSlice text, bool is_whole, GString *out) {
    bool has_path = false;
    for (const char *at = text.data, *end = at + text.size, *next; at < end; at = next) {
        const char *known = MAX(skip_delimited(text, at, is_whole), skip_divided(paths, at, end));
        if (known == at && starts_with_drive(at, end))
            known = at + strlen("C:");
        const char *word_end = skip_word(known, end);
        for (next = word_end; next > known && next[-1] == '.';)
            next--;
        if (next == at) {
            next = MAX(word_end, at + 1);
            g_string_append_len(out, at, next - at);
            continue;
        }
        g_autofree char *word =
            memchr(at, '/', (size_t)(next - at)) ? g_strndup(at, (size_t)(next - at)) : NULL;
        if (known > at || (word && (scrub_paths_file(paths, word) ||
                                    looks_like_path(at, next, at > text.data && at[-1] == ')')))) {
            put_path(paths, at, next, out);
            has_path = true;
        } else {
            has_path |= put_word(paths, at, next, out);
        }
    }
    return has_path;
}
