#include "history/import/plain.h"

#include "history/import/stream.h"

enum { BELL = '\a', SHIFT_OUT = 0x0E, SHIFT_IN = 0x0F, ESCAPE = 0x1B };

static const char BLANKS[] = " \t";

static const char *skip_range(const char *at, char first, char last) {
    while (*at >= first && *at <= last)
        at++;
    return at;
}

/* `at` is past an ESC. The three forms are those of ECMA-48. */
static const char *skip_escape(const char *at) {
    if (*at && strchr("]P^_X", *at)) {
        at += strcspn(at, "\a\33\n");
        return at + (*at == BELL);
    }
    at = skip_range(*at == '[' ? skip_range(at + 1, '0', '?') : at, ' ', '/');
    return at + (*at >= '0' && *at <= '~');
}

/* MLIR prints only ASCII. */
static const char *put_wide(const char *at, GString *plain) {
    gunichar character = g_utf8_get_char(at);
    const char *next = g_utf8_next_char(at);
    if (g_unichar_isspace(character))
        g_string_append_c(plain, ' ');
    else if (g_unichar_type(character) != G_UNICODE_FORMAT)
        g_string_append_len(plain, at, next - at);
    return next;
}

/* Other control bytes could end a string or open a hole in a term, and are written as MLIR writes
 * them. */
void import_plain_line(IrSlice line, GString *plain) {
    g_string_truncate(plain, 0);
    for (const char *at = line.data, *end = at + line.size; at < end;) {
        const char *special = skip_range(at, ' ', '~');
        g_string_append_len(plain, at, special - at);
        if (special == end)
            break;
        unsigned char byte = (unsigned char)*special;
        at = special + 1;
        if (byte == ESCAPE)
            at = skip_escape(at);
        else if (byte > SCHAR_MAX)
            at = put_wide(special, plain);
        else if (g_ascii_isspace(byte))
            g_string_append_c(plain, (char)byte);
        else if (byte != BELL && byte != SHIFT_OUT && byte != SHIFT_IN)
            g_string_append_printf(plain, "\\%02X", byte);
    }
    while (plain->len && g_ascii_isspace(plain->str[plain->len - 1]))
        g_string_truncate(plain, plain->len - 1);
}

char *import_plain_file(const char *path, GError **error) {
    g_autoptr(ImportStream) stream =
        import_stream_open(g_str_equal(path, "-") ? "./-" : path, error);
    if (!stream)
        return NULL;
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GString) raw = g_string_new("");
    g_autoptr(GString) plain = g_string_new("");
    while (import_stream_line(stream, raw)) {
        import_plain_line(ir_string_slice(raw), plain);
        g_string_append_c(g_string_append(text, plain->str), '\n');
    }
    const IrDecoder *decoder = import_stream_decoder(stream);
    if (import_stream_problem(stream))
        error_set(error, ERROR_FOREIGN, "%s: %s", path, import_stream_problem(stream));
    else if (decoder->stray_count)
        error_set(error, ERROR_FOREIGN,
                  "%s:%" G_GUINT64_FORMAT ": this line is not valid %s: save the file as UTF-8",
                  path, decoder->first_stray_line, decoder->encoding);
    else
        return g_string_free(g_steal_pointer(&text), FALSE);
    return NULL;
}

static const char *skip_word(const char *at) {
    while (g_ascii_isalnum(*at) || *at == '.' || *at == '_')
        at++;
    return at;
}

/* Moves both past a word or a sign, if they are alike. */
static bool skip_like(const char **margin, const char **line) {
    char wanted = **margin;
    char found = **line;
    const char *word_end = skip_word(*margin);
    if (g_ascii_isalnum(wanted) && *word_end) {
        *margin = word_end;
        *line = skip_word(*line);
        return g_ascii_isdigit(wanted) ? g_ascii_isdigit(found) : g_ascii_isalnum(found);
    }
    ++*margin;
    *line += found != '\0';
    /* grep -n has ":" after the number of a match, and "-" after the others. */
    return wanted == found || (g_ascii_isdigit(wanted) && g_ascii_isdigit(found)) ||
           (wanted == ':' && found == '-' && !**margin);
}

const char *import_skip_margin(const char *margin, const char *line) {
    const char *rest = margin;
    const char *at = line;
    bool varies = strpbrk(margin, G_CSET_DIGITS);
    while (rest[strspn(rest, BLANKS)]) {
        if (varies) {
            rest += strspn(rest, BLANKS);
            at += strspn(at, BLANKS);
        }
        if (varies ? !skip_like(&rest, &at) : *rest++ != *at++)
            return NULL;
    }
    size_t blanks = strspn(at, BLANKS);
    size_t gap = strlen(rest);
    if (gap && !blanks && *at)
        return NULL;
    /* The gap is of one width, or else fills the margin up to one. MLIR indents by twos. */
    ptrdiff_t filling = (ptrdiff_t)strlen(margin) - (at - line);
    if (gap > 1 && filling > 0 && (size_t)filling <= blanks && (blanks < gap || (blanks - gap) % 2))
        return at + filling;
    return at + MIN(gap, blanks);
}
