#include "ir/escape.h"

/* The length of the harmless non-ASCII character at `at`, or 0. */
static size_t harmless_character(const char *at, const char *end) {
    gunichar character = g_utf8_get_char_validated(at, MIN(end - at, 4));
    if (character < 0x80 || character >= (gunichar)-2 || !g_unichar_isprint(character))
        return 0;
    return (size_t)(g_utf8_next_char(at) - at);
}

static void append(GString *out, IrSlice text, bool keep_lines) {
    if (text.size == 0)
        return;
    const char *end = text.data + text.size;
    const char *clean = text.data;
    for (const char *at = text.data; at < end;) {
        if (ir_is_plain(*at) || (keep_lines && (*at == '\n' || *at == '\t'))) {
            at++;
            continue;
        }
        size_t length = harmless_character(at, end);
        if (length) {
            at += length;
            continue;
        }
        g_string_append_len(out, clean, at - clean);
        if (!(keep_lines && *at == '\r' && at + 1 < end && at[1] == '\n'))
            g_string_append_printf(out, "\\%02X", (unsigned char)*at);
        clean = ++at;
    }
    g_string_append_len(out, clean, end - clean);
}

/* Printed IR is millions of short pieces of ASCII, which are copied as they are checked. */
void ir_escape_append(GString *out, IrSlice text) {
    size_t copied = 0;
    if (out->len + text.size < out->allocated_len) {
        char *end = out->str + out->len;
        for (; copied < text.size && ir_is_plain(text.data[copied]); copied++)
            end[copied] = text.data[copied];
        end[copied] = '\0';
        out->len += copied;
    }
    if (copied < text.size)
        append(out, (IrSlice){text.data + copied, text.size - copied}, false);
}

void ir_escape_append_lines(GString *out, IrSlice text) {
    append(out, text, true);
}

char *ir_escape(const char *text) {
    GString *out = g_string_new("");
    if (text)
        ir_escape_append(out, ir_slice(text));
    return g_string_free(out, FALSE);
}
