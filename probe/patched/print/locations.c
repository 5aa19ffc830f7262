/* Of the files that a location names, the first that is no part of an installed package. */
#include "probe/patched/print/terms.h"

enum { LONGEST_LOCATION_TEXT = 400 };

typedef struct {
    GString *file;
    uint32_t line, column;
    bool is_plain; /* that is all there is to it */
} Place;

static bool is_installed(const char *file) {
    return strstr(file, "/site-packages/") || strstr(file, "/dist-packages/");
}

/* MLIR escapes a byte as two hexadecimal digits. */
static void unquote(const char *at, const char *end, GString *out) {
    g_string_truncate(out, 0);
    for (at++; at < end - 1; at++) {
        bool is_code = *at == '\\' && g_ascii_isxdigit(at[1]);
        at += *at == '\\';
        g_string_append_c(out, is_code ? (char)text_hex_byte(at) : *at);
        at += is_code;
    }
}

/* Its file lasts until the next call. */
static Place read_place(const GString *text) {
    static GString *kept;
    Place place = {.file = kept = kept ? g_string_truncate(kept, 0) : g_string_new("")};
    g_autoptr(GString) file = g_string_new("");
    const char *start = text ? text->str : "";
    for (const char *at = start, *end; (at = strchr(at, '"')); at = end) {
        end = text_after_string(at);
        if (*end != ':' || !g_ascii_isdigit(end[1]))
            continue;
        unquote(at, end, file);
        if (kept->len && is_installed(file->str))
            continue;
        char *rest;
        g_string_assign(kept, file->str);
        place.line = (uint32_t)strtoul(end + 1, &rest, 10);
        place.column = *rest == ':' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
        place.is_plain = at == start + strlen("loc(");
        if (!is_installed(file->str))
            break;
    }
    return place;
}

Text location_file(Uniqued location, uint32_t *line, uint32_t *column) {
    Place place = read_place(location ? text_of_location(location) : NULL);
    *line = place.line;
    *column = place.column;
    return text_at(place.file->str, place.file->len);
}

/* An attribute starts with a pointer to what all of its kind share. */
static const void *kind_of(Uniqued location) {
    return *(const void *const *)location;
}

/* A parsed file has another location for each op, and these need no printing. */
static Position read_plainly(Terms *terms, Uniqued location) {
    Uniqued file = CALL(fileOf, Uniqued, (Uniqued *))(&location);
    if (file != terms->last_file)
        terms->last_file_term =
            channel_term(terms->channel, CALL(stringOf, Text, (Uniqued *))(&file));
    terms->last_file = file;
    return (Position){terms->last_file_term, CALL(lineOf, uint32_t, (Uniqued *))(&location),
                      CALL(columnOf, uint32_t, (Uniqued *))(&location), 0};
}

Position terms_position(Terms *terms, Uniqued location) {
    if (!location)
        return (Position){0};
    if (kind_of(location) == terms->plain_kind)
        return read_plainly(terms, location);
    const Position *known = map_get(&terms->positions, (uintptr_t)location);
    if (known)
        return *known;
    const GString *text = text_of_location(location);
    Place place = read_place(text);
    Position *at = arena_take(&terms->arena, sizeof *at);
    *at = (Position){channel_word(terms->channel, place.file->str), place.line, place.column, 0};
    if (place.is_plain && HAS(fileOf) && HAS(lineOf) && HAS(columnOf))
        terms->plain_kind = kind_of(location);
    if (text && !place.is_plain && !g_str_equal(text->str, "loc(unknown)")) {
        g_autofree char *start = g_strdup_printf("%.*s%s", LONGEST_LOCATION_TEXT, text->str,
                                                 text->len > LONGEST_LOCATION_TEXT ? "...)" : "");
        at->text = channel_word(terms->channel, start);
    }
    map_put(&terms->positions, (uintptr_t)location)->pointer = at;
    return *at;
}
