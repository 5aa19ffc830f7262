#include "debugger/native/native.h"

#include "debugger/native/names.h"
#include "debugger/native/patterns.h"
#include "history/store/calls.h"

typedef struct {
    uint64_t bias, start, end;
    NativeBinary *binary;
} Mapping;

struct Native {
    WireControl *control;
    HistoryRecorder *recorder;
    GHashTable *binaries;  /* by their identity */
    GHashTable *processes; /* by number: an array of Mapping */
    GHashTable *stacks;    /* by the probe's name for each: the number of its line */
    GHashTable *lines;     /* by file, line and function: its number */
    GString *calls;
};

static void free_binary(void *binary) {
    native_binary_give_back(binary);
}

static void unref_array(void *array) {
    g_array_unref(array);
}

Native *native_new(WireControl *control, HistoryRecorder *recorder) {
    Native *native = g_new(Native, 1);
    *native =
        (Native){.control = control,
                 .recorder = recorder,
                 .binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_binary),
                 .processes = g_hash_table_new_full(NULL, NULL, NULL, unref_array),
                 .stacks = g_hash_table_new(NULL, NULL),
                 .lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 .calls = g_string_new("")};
    return native;
}

void native_free(Native *native) {
    if (!native)
        return;
    g_hash_table_unref(native->binaries);
    g_hash_table_unref(native->processes);
    g_hash_table_unref(native->stacks);
    g_hash_table_unref(native->lines);
    g_string_free(native->calls, TRUE);
    g_free(native);
}

static void add_binary(Native *native, IrReader *reader) {
    void *process = GUINT_TO_POINTER(ir_read(reader));
    uint32_t index = ir_read(reader);
    Mapping mapping;
    mapping.bias = ir_read_long(reader);
    mapping.start = ir_read_long(reader);
    mapping.end = ir_read_long(reader);
    IrSlice name = ir_read_rest(reader);
    if (reader->failed || index >= WIRE_ANSWER_BYTES)
        return;
    g_autofree char *path = g_strndup(name.data, name.size);
    g_autofree char *identity = native_binary_identity(path);
    mapping.binary = g_hash_table_lookup(native->binaries, identity);
    if (!mapping.binary) {
        mapping.binary = native_binary_take(path);
        g_hash_table_insert(native->binaries, g_steal_pointer(&identity), mapping.binary);
    }
    if (index == 0 || !g_hash_table_contains(native->processes, process))
        g_hash_table_insert(native->processes, process, g_array_new(FALSE, FALSE, sizeof mapping));
    g_array_append_val(g_hash_table_lookup(native->processes, process), mapping);
    native->control->answer[index] = (char)native_binary_has_lines(mapping.binary);
}

static const Mapping *mapping_at(const Native *native, uint32_t process, uint64_t address) {
    const GArray *mappings = g_hash_table_lookup(native->processes, GUINT_TO_POINTER(process));
    for (guint i = 0; mappings && i < mappings->len; i++) {
        const Mapping *mapping = &g_array_index(mappings, Mapping, i);
        if (mapping->start <= address && address < mapping->end)
            return mapping;
    }
    return NULL;
}

NativeBinary *native_binary_at(const Native *native, uint32_t process, uint64_t address,
                               uint64_t *offset) {
    const Mapping *mapping = mapping_at(native, process, address);
    *offset = address - (mapping ? mapping->bias : 0);
    return mapping ? mapping->binary : NULL;
}

char *native_name_at(const Native *native, uint32_t process, uint64_t address) {
    NativeBinary *binary = native_binary_at(native, process, address, &address);
    const char *symbol = binary ? native_binary_symbol(binary, address) : NULL;
    char *name = native_readable_name(symbol ? symbol : "");
    name[strnlen(name, WIRE_ANSWER_BYTES - 1)] = 0;
    return name;
}

static void answer_name(Native *native, IrReader *reader) {
    uint32_t process = ir_read(reader);
    g_autofree char *name = native_name_at(native, process, ir_read_long(reader));
    g_strlcpy(native->control->answer, name, WIRE_ANSWER_BYTES);
}

static uint32_t number_line(Native *native, const BacktraceFrame *frame) {
    g_autofree char *key = g_strdup_printf("%s\n%u\n%s", frame->file, frame->line, frame->function);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(native->lines, key));
    if (number)
        return number;
    number = g_hash_table_size(native->lines) + 1;
    g_hash_table_insert(native->lines, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    history_recorder_cxx_line(native->recorder, number,
                              &(HistoryCxxLine){frame->file, frame->function, frame->line});
    return number;
}

/* The line at `address` that is outside MLIR's builders, or 0. The code of a line that the compiler
 * merged with another has line 0, and its caller must not take the blame: that sets `is_lost`. */
static uint32_t own_line_at(Native *native, uint32_t process, uint64_t address, bool *is_lost) {
    const Mapping *mapping = mapping_at(native, process, address);
    if (!mapping || !native_binary_has_lines(mapping->binary))
        return 0;
    const GArray *frames = native_binary_frames(mapping->binary, address - mapping->bias);
    if (native_is_probe(&g_array_index(frames, BacktraceFrame, frames->len - 1)))
        return 0;
    for (guint i = 0; i < frames->len; i++) {
        const BacktraceFrame *frame = &g_array_index(frames, BacktraceFrame, i);
        if (!*frame->file || native_is_builder(frame))
            continue;
        *is_lost = frame->line == 0;
        return *is_lost ? 0 : number_line(native, frame);
    }
    return 0;
}

/* A return address may belong to the line after the call. */
static void add_stack(Native *native, IrReader *reader) {
    uint32_t process = ir_read(reader);
    uint64_t name = ir_read_long(reader);
    uint32_t line = 0;
    for (bool is_lost = false; !line && !is_lost && ir_reader_left(reader);)
        line = own_line_at(native, process, ir_read_long(reader) - 1, &is_lost);
    g_hash_table_insert(native->stacks, GSIZE_TO_POINTER(name), GUINT_TO_POINTER(line));
}

static void add_calls(Native *native, IrReader *reader) {
    int64_t calls_before = (int64_t)ir_read_long(reader);
    g_string_truncate(native->calls, 0);
    while (ir_reader_left(reader)) {
        HistoryCall call;
        call.kind = (WireCall)ir_read(reader);
        call.op = ir_read(reader);
        call.line = GPOINTER_TO_UINT(
            g_hash_table_lookup(native->stacks, GSIZE_TO_POINTER(ir_read_long(reader))));
        if (call.line)
            history_call_write(native->calls, call);
    }
    if (native->calls->len)
        history_recorder_calls(native->recorder, calls_before, ir_string_slice(native->calls));
}

static void add_patterns(Native *native, IrReader *reader) {
    native_add_patterns(native, native->recorder, reader);
}

bool native_feed(Native *native, WireMessage kind, IrSlice payload) {
    static void (*const handlers[])(Native *, IrReader *) = {[WIRE_BINARY] = add_binary,
                                                             [WIRE_ASK_NAME] = answer_name,
                                                             [WIRE_STACK] = add_stack,
                                                             [WIRE_CALLS] = add_calls,
                                                             [WIRE_PATTERNS] = add_patterns};
    if (kind >= G_N_ELEMENTS(handlers) || !handlers[kind])
        return false;
    IrReader reader = ir_reader(payload.data, payload.size);
    handlers[kind](native, &reader);
    return true;
}

static uint32_t frame_count(const WireSample *sample) {
    return MIN(sample->frame_count, WIRE_SAMPLE_FRAMES);
}

/* The first is where the signal struck, and the others are return addresses. */
static uint64_t code_address(const WireSample *sample, uint32_t frame) {
    return sample->frames[frame] - (frame > 0);
}

static const GArray *frames_of(const Native *native, const WireSample *sample, uint32_t frame) {
    uint64_t address = code_address(sample, frame);
    const Mapping *mapping = mapping_at(native, sample->process, address);
    return mapping ? native_binary_frames(mapping->binary, address - mapping->bias) : NULL;
}

static bool is_probe(const GArray *frames) {
    return frames && native_is_probe(&g_array_index(frames, BacktraceFrame, frames->len - 1));
}

/* How many of the outermost frames are the same in both. */
static uint32_t shared_frames(const WireSample *one, const WireSample *other) {
    uint32_t ours = frame_count(one);
    uint32_t theirs = frame_count(other);
    uint32_t count = 0;
    while (MAX(ours, theirs) < WIRE_SAMPLE_FRAMES && count < MIN(ours, theirs) &&
           one->frames[ours - 1 - count] == other->frames[theirs - 1 - count])
        count++;
    return count;
}

/* Unwinding ends in code that has no tables for it, such as the stubs that lld writes. */
static bool was_unwound(const WireSample *sample) {
    return frame_count(sample) > 1;
}

/* The shortest whole stack, whose frames show least that is accidental. */
static const WireSample *sample_to_show(const WireSample *samples, size_t count) {
    const WireSample *longest = samples;
    for (const WireSample *sample = samples; sample < samples + count; sample++)
        if (frame_count(sample) > frame_count(longest))
            longest = sample;
    bool has_base = frame_count(longest) < WIRE_SAMPLE_FRAMES;
    const WireSample *shown = longest;
    for (const WireSample *sample = samples; sample < samples + count; sample++)
        if (frame_count(sample) < frame_count(shown) && was_unwound(sample) &&
            (!has_base || shared_frames(longest, sample)))
            shown = sample;
    return shown;
}

/* How many of its outermost frames every unwound sample has, if there is another. */
static uint32_t constant_frames(const WireSample *shown, const WireSample *samples, size_t count) {
    uint32_t constant = UINT32_MAX;
    for (const WireSample *sample = samples; sample < samples + count; sample++)
        if (sample != shown && was_unwound(sample))
            constant = MIN(constant, shared_frames(shown, sample));
    return constant == UINT32_MAX ? 0 : constant;
}

static void add_frames(const Native *native, Backtrace *backtrace, const WireSample *sample,
                       uint32_t constant) {
    for (uint32_t i = 0; i < frame_count(sample); i++) {
        const GArray *frames = frames_of(native, sample, i);
        for (guint inner = 0; !is_probe(frames) && inner < (frames ? frames->len : 1); inner++) {
            BacktraceFrame frame = frames ? g_array_index(frames, BacktraceFrame, inner)
                                          : (BacktraceFrame){"", "", 0, "", sample->frames[i], 0};
            frame.function = g_strdup(frame.function);
            frame.file = g_strdup(frame.file);
            frame.binary = g_strdup(frame.binary);
            frame.is_constant = frame_count(sample) - i <= constant;
            g_array_append_val(backtrace->frames, frame);
        }
    }
}

Backtrace *native_backtrace(Native *native, const WireSample *samples, size_t count) {
    Backtrace *backtrace = backtrace_new();
    backtrace->samples = (unsigned)count;
    backtrace->is_verifying = samples->is_verifying;
    backtrace->is_certain = samples->op_is_certain;
    backtrace->time = (int64_t)samples[count - 1].time;
    for (const WireSample *sample = samples; sample < samples + count; sample++) {
        g_autofree char *name = g_strndup(sample->op_name, sizeof sample->op_name);
        g_autofree char *file = g_strndup(sample->file, sizeof sample->file);
        if (*name)
            backtrace_count_op(
                backtrace, (BacktraceOp){sample->op, name, file, sample->line, sample->column, 0});
    }
    const WireSample *shown = sample_to_show(samples, count);
    add_frames(native, backtrace, shown, constant_frames(shown, samples, count));
    return backtrace;
}

void native_record_halt(Native *native, const WireSample *sample, uint32_t op) {
    HistoryCall call = {.kind = WIRE_CALL_HALTED, .op = op};
    bool is_lost = false;
    /* Beyond the probe's frames lies the line that only started the driver or the pass. */
    for (uint32_t i = 0; !call.line && !is_lost && i < frame_count(sample) &&
                         !is_probe(frames_of(native, sample, i));
         i++)
        call.line = own_line_at(native, sample->process, code_address(sample, i), &is_lost);
    if (!call.line)
        return;
    history_call_write(g_string_truncate(native->calls, 0), call);
    history_recorder_calls(native->recorder, (int64_t)native->control->calls,
                           ir_string_slice(native->calls));
}
