#include "ir/bytes.h"

void ir_reader_fail(IrReader *reader) {
    reader->failed = true;
    reader->at = reader->end;
}

uint64_t ir_read_long(IrReader *reader) {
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

uint32_t ir_read_count(IrReader *reader) {
    uint32_t count = ir_read(reader);
    if (count <= ir_reader_left(reader))
        return count;
    ir_reader_fail(reader);
    return 0;
}

IrSlice ir_read_name(IrReader *reader) {
    uint32_t size = ir_read_count(reader);
    if (size == 0)
        return (IrSlice){"", 0};
    IrSlice name = {(const char *)reader->at, size};
    reader->at += size;
    return name;
}

IrSlice ir_read_rest(IrReader *reader) {
    IrSlice rest = {(const char *)reader->at, ir_reader_left(reader)};
    reader->at = reader->end;
    return rest;
}

void ir_write(GString *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

void ir_write_name(GString *out, IrSlice name) {
    ir_write(out, name.size);
    g_string_append_len(out, name.data, (gssize)name.size);
}
