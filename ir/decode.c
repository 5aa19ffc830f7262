#include "ir/decode.h"

enum { LONGEST_MARK = 3, BUFFER_BYTES = 1 << 14 };

const char *ir_take_encoding(IrSlice *bytes) {
    static const struct {
        const char *mark, *encoding;
    } marks[] = {{"\xEF\xBB\xBF", "UTF-8"}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        size_t size = strlen(marks[i].mark);
        if (bytes->size >= size && memcmp(bytes->data, marks[i].mark, size) == 0) {
            *bytes = (IrSlice){bytes->data + size, bytes->size - size};
            return marks[i].encoding;
        }
    }
    return "UTF-8";
}

static void count_strays(IrDecoder *decoder, IrSlice text, uint64_t count) {
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        decoder->line_ends++;
    if (count && !decoder->stray_count)
        decoder->first_stray_line = decoder->line_ends + 1;
    decoder->stray_count = count;
}

void ir_decode(IrDecoder *decoder, IrSlice block, bool is_last, GString *text) {
    if (!decoder->waiting)
        decoder->waiting = g_string_new("");
    GString *waiting = g_string_append_len(decoder->waiting, block.data, (gssize)block.size);
    IrSlice rest = ir_string_slice(waiting);
    if (!decoder->encoding && rest.size < LONGEST_MARK && !is_last)
        return;
    if (!decoder->encoding) {
        decoder->encoding = ir_take_encoding(&rest);
        decoder->converter = g_charset_converter_new("UTF-8", decoder->encoding, NULL);
        g_charset_converter_set_use_fallback(decoder->converter, TRUE);
    }
    char buffer[BUFFER_BYTES];
    gsize read;
    gsize written;
    while (rest.size && g_converter_convert(G_CONVERTER(decoder->converter), rest.data, rest.size,
                                            buffer, sizeof buffer, G_CONVERTER_NO_FLAGS, &read,
                                            &written, NULL) != G_CONVERTER_ERROR) {
        g_string_append_len(text, buffer, (gssize)written);
        count_strays(decoder, (IrSlice){buffer, written},
                     g_charset_converter_get_num_fallbacks(decoder->converter));
        rest = (IrSlice){rest.data + read, rest.size - read};
    }
    if (is_last)
        count_strays(decoder, ir_slice(""), decoder->stray_count + rest.size);
    g_string_erase(waiting, 0, (gssize)(waiting->len - rest.size));
}

void ir_decoder_clear(IrDecoder *decoder) {
    g_clear_object(&decoder->converter);
    if (decoder->waiting)
        g_string_free(decoder->waiting, TRUE);
}
