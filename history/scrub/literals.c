#include "history/scrub/literals.h"

/* A pair may be one complex number, or the two ends of a range. */
enum { MOST_LOOSE_FLOATS = 2, LONGEST_TYPE_START = 256 };

/* MLIR's own stand-in for a constant. It fits every type, but not every op takes it. */
static const char ELIDED[] = "dense_resource<__elided__>";

typedef struct {
    const ScrubLiterals *literals;
    const char *start, *end;
    const char *copied; /* the text up to here is in `out` */
    GString *out;
    bool is_prose;
} Scanner;

static bool is_in_name(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte == '.';
}

static bool starts_with(const Scanner *scanner, const char *at, const char *prefix) {
    return (size_t)(scanner->end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static const char *skip_any(const Scanner *scanner, const char *at, const char *bytes) {
    while (at < scanner->end && *at && strchr(bytes, *at))
        at++;
    return at;
}

/* The caller appends what stands for [from, to). */
static GString *replace(Scanner *scanner, const char *from, const char *to) {
    scrub_paths_append(scanner->literals->paths,
                       (IrSlice){scanner->copied, (size_t)(from - scanner->copied)}, false,
                       scanner->out);
    scanner->copied = to;
    return scanner->out;
}

/* Where the closing quote is. A message may have cut the string, and then it ends with its line. */
static const char *string_end(const Scanner *scanner, const char *quote) {
    const char *at = quote + 1;
    for (; at < scanner->end && *at != '"' && *at != '\n'; at++)
        at += *at == '\\' && at + 1 < scanner->end;
    return at;
}

static bool is_at(const Scanner *scanner, const char *at, char byte) {
    return at < scanner->end && *at == byte;
}

/* ---- Strings ---- */

static GString *unquote(const char *at, const char *end) {
    GString *bytes = g_string_sized_new((size_t)(end - at));
    for (; at < end; at++) {
        if (*at == '\\' && end - at > 2 && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            g_string_append_c(
                bytes, (char)((g_ascii_xdigit_value(at[1]) << 4) | g_ascii_xdigit_value(at[2])));
            at += 2;
        } else {
            at += *at == '\\' && end - at > 1 && (at[1] == '\\' || at[1] == '"');
            g_string_append_c(bytes, *at);
        }
    }
    return bytes;
}

static void quote(const GString *bytes, GString *out) {
    for (size_t i = 0; i < bytes->len; i++) {
        guchar byte = (guchar)bytes->str[i];
        if (g_ascii_isprint(byte) && byte != '"' && byte != '\\')
            g_string_append_c(out, (char)byte);
        else
            g_string_append_printf(out, "\\%02X", byte);
    }
}

static bool is_text(IrSlice bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        if (g_ascii_iscntrl(bytes.data[i]) && !g_ascii_isspace(bytes.data[i]))
            return false;
    return g_utf8_validate_len(bytes.data, bytes.size, NULL);
}

static void resize(GString *bytes, size_t size, size_t kept, char filler) {
    g_string_set_size(bytes, size);
    memset(bytes->str + MIN(kept, size), filler, size - MIN(kept, size));
}

/* A string of C is an array, whose type has its length. So that length stays. */
static const char *take_string(Scanner *scanner, const char *opening) {
    const char *closing = string_end(scanner, opening);
    const char *next = closing + is_at(scanner, closing, '"');
    g_autoptr(GString) bytes = unquote(opening + 1, closing);
    bool is_terminated = bytes->len && !bytes->str[bytes->len - 1];
    IrSlice text = {bytes->str, bytes->len - is_terminated};
    bool is_hex = g_str_has_prefix(bytes->str, "0x") && text.size > 2 + (2 * SCRUB_MOST_INTEGERS);
    bool is_data = is_hex || text.size > (is_text(text) ? SCRUB_MOST_STRING_BYTES
                                                        : (size_t)SCRUB_MOST_INTEGERS);
    g_autoptr(GString) kept = g_string_new("");
    if (is_data && g_hash_table_contains(scanner->literals->symbols, bytes->str))
        is_data = false;
    if (!is_data) {
        const char *file = scrub_paths_file(scanner->literals->paths, bytes->str);
        bool has_path = file ? g_string_append(kept, file) != NULL
                             : scrub_paths_append(scanner->literals->paths, text, true, kept);
        /* Several lines with a path are a traceback, which quotes source. */
        is_data = has_path && text.size && memchr(text.data, '\n', text.size - 1);
        if (!has_path) {
            g_string_append_len(replace(scanner, opening, next), opening, next - opening);
            return next;
        }
    }
    if (is_data && scanner->is_prose)
        g_string_assign(kept, "...");
    else if (is_data)
        resize(g_string_assign(kept, "0x"), text.size, is_hex ? 2 : 0, is_hex ? '0' : '_');
    if (is_terminated && !scanner->is_prose)
        resize(kept, bytes->len, MIN(kept->len, text.size), '\0');
    quote(kept, g_string_append_c(replace(scanner, opening, next), '"'));
    g_string_append_len(scanner->out, closing, next - closing);
    return next;
}

/* ---- Numbers ---- */

/* The end of the number that starts here, or `at`. */
static const char *skip_number(const Scanner *scanner, const char *at, bool *is_float) {
    const char *digits = at + is_at(scanner, at, '-');
    const char *end = skip_any(scanner, digits, G_CSET_DIGITS);
    if (end == digits)
        return at;
    if (starts_with(scanner, digits, "0x"))
        return skip_any(scanner, digits + 2, G_CSET_DIGITS "ABCDEFabcdef");
    if (!is_at(scanner, end, '.'))
        return end;
    *is_float = true;
    end = skip_any(scanner, end + 1, G_CSET_DIGITS);
    if (is_at(scanner, end, 'e') || is_at(scanner, end, 'E'))
        end = skip_any(scanner, skip_any(scanner, end + 1, "+-"), G_CSET_DIGITS);
    return end;
}

typedef struct {
    const char *end;
    size_t count;
    bool has_floats, has_strings, has_list, is_complex;
    bool is_encoded; /* it has a string of hexadecimal digits */
} Elements;

static Elements read_elements(const Scanner *scanner, const char *at) {
    Elements found = {0};
    for (const char *next; at < scanner->end; at = next) {
        next = skip_number(scanner, at, &found.has_floats);
        if (*at == '"') {
            found.is_encoded |= starts_with(scanner, at, "\"0x");
            found.has_strings = true;
            next = string_end(scanner, at);
            next += is_at(scanner, next, '"');
        } else if (*at == 't' || *at == 'f') {
            next = skip_any(scanner, at, "truefals");
        }
        found.count += next > at;
        if (next == at && (!*at || !strchr("[](), -", *at)))
            break;
        found.has_list |= *at == '[';
        found.is_complex |= *at == '(';
        next += next == at;
    }
    found.end = at;
    return found;
}

static const char *splat(bool is_complex, bool is_float) {
    if (is_complex)
        return is_float ? "dense<(0.0,0.0)>" : "dense<(0,0)>";
    return is_float ? "dense<0.0>" : "dense<0>";
}

/* Hexadecimal does not say what its elements are. The type does, if it follows. */
static const char *splat_for_type(const Scanner *scanner, const char *at) {
    g_autofree char *type = g_strndup(at, MIN((size_t)(scanner->end - at), LONGEST_TYPE_START));
    if (!g_str_has_prefix(type, " : ") || !strchr(type, '<'))
        return ELIDED;
    const char *element = strchr(type, '<') + 1;
    element += strspn(element, G_CSET_DIGITS "x[]");
    bool is_complex = g_str_has_prefix(element, "complex<");
    element += is_complex ? strlen("complex<") : 0;
    return g_ascii_islower(*element) ? splat(is_complex, !strchr("isu", *element)) : ELIDED;
}

/* `start` is at "dense<" or "sparse<". */
static const char *take_elements(Scanner *scanner, const char *start, const char *keyword) {
    const char *inside = start + strlen(keyword);
    Elements found = read_elements(scanner, inside);
    bool is_closed = is_at(scanner, found.end, '>');
    bool is_small = found.count <= SCRUB_MOST_INTEGERS && !found.has_floats && is_closed;
    if (!found.is_encoded && (!found.has_list || is_small))
        return found.has_strings ? inside : found.end;
    const char *end = found.end + is_closed;
    const char *zeros = splat(found.is_complex, found.has_floats);
    if (scanner->is_prose)
        zeros = *keyword == 's' ? "sparse<...>" : "dense<...>";
    else if (*keyword == 's')
        zeros = "sparse<>";
    else if (found.is_encoded && !found.has_list)
        zeros = splat_for_type(scanner, end);
    else if (found.has_strings)
        zeros = "dense<\"\">";
    g_string_append(replace(scanner, start, end), zeros);
    return end;
}

/* Past what separates two numbers of a list, as in "1.0 : f32, 2.0" or "0.5:3,0.25:1". NULL at the
 * list's end. */
static const char *skip_separator(const Scanner *scanner, const char *at, bool *is_nested) {
    if (starts_with(scanner, at, " : "))
        for (at += strlen(" : "); at < scanner->end && is_in_name(*at);)
            at++;
    const char *next = skip_any(scanner, at, "[](){}, :");
    size_t size = (size_t)(next - at);
    bool unused = false;
    if (!size || !(memchr(at, ',', size) || *at == ':') ||
        skip_number(scanner, next, &unused) == next)
        return NULL;
    *is_nested |= skip_any(scanner, at, ", ") < next;
    return next;
}

/* Dialects print weights and scales in lists of their own. Nested lists of integers stay: they are
 * layouts, which would no longer be valid. Floats become ones, since a scale cannot be zero. */
static const char *take_numbers(Scanner *scanner, const char *start, size_t most_integers) {
    size_t count = 0;
    size_t floats = 0;
    bool is_nested = false;
    const char *end = start;
    for (const char *at = start; at; at = skip_separator(scanner, end, &is_nested), count++) {
        bool is_float = false;
        end = skip_number(scanner, at, &is_float);
        floats += is_float;
    }
    bool drops_integers = !floats && !is_nested && count > most_integers;
    bool is_array = most_integers == SCRUB_MOST_INTEGERS;
    if (floats <= (is_array ? 1 : MOST_LOOSE_FLOATS) && !drops_integers)
        return end;
    if (scanner->is_prose) {
        g_string_append(replace(scanner, start, end), "...");
        return end;
    }
    for (const char *at = start; at; at = skip_separator(scanner, end, &is_nested)) {
        bool is_float = false;
        end = skip_number(scanner, at, &is_float);
        if (is_float || drops_integers)
            g_string_append(replace(scanner, at, end), is_float ? "1.0" : "0");
    }
    return end;
}

static const char *take_token(Scanner *scanner, const char *at) {
    bool unused = false;
    if (*at == '"')
        return take_string(scanner, at);
    if (at > scanner->start && (is_in_name(at[-1]) || at[-1] == '/'))
        return at + 1;
    if (starts_with(scanner, at, "dense<"))
        return take_elements(scanner, at, "dense<");
    if (starts_with(scanner, at, "sparse<"))
        return take_elements(scanner, at, "sparse<");
    if (starts_with(scanner, at, "array<")) {
        const char *first =
            skip_any(scanner, at + strlen("array<"), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
        if (starts_with(scanner, first, ": ") &&
            skip_number(scanner, first + 2, &unused) > first + 2)
            return take_numbers(scanner, first + 2, SCRUB_MOST_INTEGERS);
    }
    if (skip_number(scanner, at, &unused) > at)
        return take_numbers(scanner, at, SCRUB_MOST_LISTED_INTEGERS);
    return at + 1;
}

void scrub_literals_append(const ScrubLiterals *literals, IrSlice text, bool is_prose,
                           GString *out) {
    Scanner scanner = {literals, text.data, text.data + text.size, text.data, out, is_prose};
    for (const char *at = scanner.start; at < scanner.end;)
        at = take_token(&scanner, at);
    replace(&scanner, scanner.end, scanner.end);
}
