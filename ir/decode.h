/* Turns a file's bytes into text. A file is UTF-8, unless its byte order mark says UTF-16. Nothing
 * is guessed from its contents. */
#ifndef IR_DECODE_H
#define IR_DECODE_H

#include "ir/bytes.h"

#include <gio/gio.h>

/* Moves `bytes` past their byte order mark, if they have one, and returns their encoding. */
const char *ir_take_encoding(IrSlice *bytes);

/* It starts zeroed. */
typedef struct {
    const char *encoding; /* NULL until the first bytes are seen */
    /* Bytes that are not valid in the encoding. The text has \XX for each, as MLIR's strings do. */
    uint64_t stray_count, first_stray_line;

    GCharsetConverter *converter;
    GString *waiting; /* the start of a character that the last block divided */
    uint64_t line_ends;
} IrDecoder;

/* Appends the file's next block to `text`, as UTF-8. */
void ir_decode(IrDecoder *decoder, IrSlice block, bool is_last, GString *text);

void ir_decoder_clear(IrDecoder *decoder);

#endif
