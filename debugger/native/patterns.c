#include "debugger/native/patterns.h"

#include "debugger/native/names.h"

static char *read_text(IrReader *reader) {
    IrSlice text = ir_read_name(reader);
    return g_strndup(text.data, text.size);
}

/* Keeps the addresses that lie in the same file as the first, which is that of the class. */
static NativeBinary *read_code(const Native *native, uint32_t process, IrReader *reader,
                               GString *code) {
    uint64_t offset;
    uint64_t address = ir_read_long(reader);
    NativeBinary *own = address ? native_binary_at(native, process, address, &offset) : NULL;
    own = own && native_binary_has_lines(own) ? own : NULL;
    for (; address; address = ir_read_long(reader))
        if (own && native_binary_at(native, process, address, &offset) == own)
            ir_write(code, offset);
    return own;
}

void native_add_patterns(const Native *native, HistoryRecorder *recorder, IrReader *reader) {
    uint32_t process = ir_read(reader);
    uint64_t set = ir_read_long(reader);
    g_autoptr(GString) code = g_string_new("");
    while (ir_reader_left(reader)) {
        g_autofree char *name = read_text(reader);
        g_autofree char *symbol = read_text(reader);
        g_autofree char *ops = read_text(reader);
        uint32_t benefit = ir_read(reader);
        bool is_dropped = ir_read(reader);
        g_autofree char *function = native_name_at(native, process, ir_read_long(reader));
        NativeBinary *binary = read_code(native, process, reader, g_string_truncate(code, 0));
        HistoryPattern pattern = {name,
                                  *function ? function : symbol,
                                  ops,
                                  benefit,
                                  binary ? native_binary_path(binary) : "",
                                  binary ? native_binary_build(binary) : "",
                                  ir_string_slice(code)};
        history_recorder_pattern(recorder, &pattern, is_dropped);
    }
    history_recorder_pattern_set(recorder, set);
}

static void free_binary(void *binary) {
    native_binary_free(binary);
}

GHashTable *native_binaries_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary);
}

/* A recording may name any file. Only one that was made here can name its build. */
static NativeBinary *find_binary(GHashTable *binaries, const HistoryPattern *pattern) {
    NativeBinary *binary = g_hash_table_lookup(binaries, pattern->build);
    if (binary || !g_file_test(pattern->binary, G_FILE_TEST_IS_REGULAR))
        return binary;
    g_autofree char *build = native_binary_identity(pattern->binary);
    if (!g_str_equal(build, pattern->build))
        return NULL;
    binary = native_binary_new(pattern->binary);
    g_hash_table_insert(binaries, g_steal_pointer(&build), binary);
    return binary;
}

bool native_pattern_line(GHashTable *binaries, const HistoryPattern *pattern,
                         HistoryCxxLine *line) {
    NativeBinary *binary = *pattern->binary ? find_binary(binaries, pattern) : NULL;
    const BacktraceFrame *found = NULL;
    IrReader reader = ir_reader(pattern->code.data, pattern->code.size);
    /* The first is a table of methods, or the function that is the whole pattern. A class's own
     * method comes after those of its bases that only pass the call on. */
    for (bool is_first = true; binary && ir_reader_left(&reader); is_first = false) {
        const GArray *frames = native_binary_frames(binary, ir_read_long(&reader));
        const BacktraceFrame *frame = &g_array_index(frames, BacktraceFrame, frames->len - 1);
        if (frame->line && !native_is_library(frame) &&
            (is_first || native_is_matcher(frame->function)))
            found = frame;
    }
    if (found)
        *line = (HistoryCxxLine){g_strdup(found->file), g_strdup(found->function), found->line};
    return found != NULL;
}
