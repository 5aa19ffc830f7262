/* The numbers and names of the wire format. */
#ifndef IR_BYTES_H
#define IR_BYTES_H

#include "ir/error.h"

#include <stdint.h>

typedef struct {
    const char *data; /* not terminated */
    size_t size;
} IrSlice;

/* Reading past the end, or a number that is too large, sets `failed` and gives zeros from then on,
 * so a caller checks once, after its last read. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} IrReader;

static inline IrReader ir_reader(const void *data, size_t size) {
    return (IrReader){data, size ? (const uint8_t *)data + size : data, false};
}

static inline size_t ir_reader_left(const IrReader *reader) {
    return (size_t)(reader->end - reader->at);
}

void ir_reader_fail(IrReader *reader);
/* For ir_read_long alone. */
uint64_t ir_read_bytewise(IrReader *reader);

/* Most numbers have one byte or two. */
static inline uint64_t ir_read_long(IrReader *reader) {
    const uint8_t *at = reader->at;
    if (at != reader->end && at[0] < 0x80)
        return *reader->at++;
    if (ir_reader_left(reader) < 2 || at[1] >= 0x80)
        return ir_read_bytewise(reader);
    reader->at += 2;
    return (at[0] & 0x7fU) | ((uint32_t)at[1] << 7);
}

static inline uint32_t ir_read(IrReader *reader) {
    uint64_t number = ir_read_long(reader);
    if (number <= UINT32_MAX)
        return (uint32_t)number;
    ir_reader_fail(reader);
    return 0;
}

/* The count of items that follow, each of at least one byte. */
static inline uint32_t ir_read_count(IrReader *reader) {
    uint32_t count = ir_read(reader);
    if (count <= ir_reader_left(reader))
        return count;
    ir_reader_fail(reader);
    return 0;
}

static inline IrSlice ir_read_bytes(IrReader *reader, size_t size) {
    if (size > ir_reader_left(reader))
        ir_reader_fail(reader);
    if (size == 0 || reader->failed)
        return (IrSlice){"", 0};
    reader->at += size;
    return (IrSlice){(const char *)reader->at - size, size};
}

IrSlice ir_read_name(IrReader *reader);
IrSlice ir_read_rest(IrReader *reader);

static inline void ir_write(GString *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

void ir_write_name(GString *out, IrSlice name);
/* Makes a name of the bytes from `start` to the end. */
void ir_end_name(GString *out, size_t start);

static inline IrSlice ir_slice(const char *text) {
    return (IrSlice){text, strlen(text)};
}

static inline IrSlice ir_string_slice(const GString *string) {
    return (IrSlice){string->str, string->len};
}

static inline IrSlice ir_bytes_slice(GBytes *bytes) {
    return (IrSlice){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* g_bytes_unref, with the type of a GDestroyNotify. */
static inline void ir_bytes_unref(void *bytes) {
    g_bytes_unref(bytes);
}

#endif
