#include "ir/bytes.h"

void ir_reader_fail(IrReader *reader) {
    reader->failed = true;
    reader->at = reader->end;
}

uint64_t ir_read_bytewise(IrReader *reader) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && reader->at != reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    ir_reader_fail(reader);
    return 0;
}

IrSlice ir_read_name(IrReader *reader) {
    return ir_read_bytes(reader, ir_read(reader));
}

IrSlice ir_read_rest(IrReader *reader) {
    IrSlice rest = {(const char *)reader->at, ir_reader_left(reader)};
    reader->at = reader->end;
    return rest;
}

void ir_write_name(GString *out, IrSlice name) {
    ir_write(out, name.size);
    g_string_append_len(out, name.data, (gssize)name.size);
}

void ir_end_name(GString *out, size_t start) {
    size_t end = out->len;
    ir_write(out, end - start);
    size_t length_bytes = out->len - end;
    g_string_insert_len(out, (gssize)start, out->str + end, (gssize)length_bytes);
    g_string_truncate(out, end + length_bytes);
}
