/* Stores terms, sources, edits and keyframes. */
#include "history/credentials.h"
#include "history/record/writer.h"
#include "history/store/cursor.h"
#include "history/store/schema.h"
#include "history/store/weights.h"
#include "ir/keyframe.h"

enum {
    CHUNK_BYTES = 1 << 18,
    /* An op takes about 25 bytes of a keyframe. So a seek replays at most about four keyframes'
     * worth of edits, and keyframes add about a quarter to the edits' room. */
    EDIT_BYTES_PER_KEYFRAME_OP = 100,
    MIN_BYTES_BETWEEN_KEYFRAMES = 1 << 19,
};

uint32_t writer_name(HistoryRecorder *recorder, uint32_t term) {
    if (term >= recorder->is_named->len)
        return 0;
    if (!recorder->is_named->data[term]) {
        recorder->is_named->data[term] = true;
        history_put_name(recorder->history, term, ir_term(history_terms(recorder->history), term));
    }
    return term;
}

/* `size` is 0 if `start` is the whole term. */
static uint32_t list_term(HistoryRecorder *recorder, IrSlice start, size_t size) {
    uint32_t term = ir_terms_add(history_terms(recorder->history), start, size);
    g_byte_array_append(recorder->is_named, (const guint8[]){false}, 1);
    if (term > HISTORY_MAX_TERMS)
        history_fail(recorder->history, ERROR_RANGE,
                     "the types, attributes and names pass the limit of %d", HISTORY_MAX_TERMS);
    ir_write(recorder->terms, size);
    ir_write_name(recorder->terms, start);
    return term;
}

/* Whether it is a pass with its options: "name{key=value}". */
static bool has_options(IrSlice text) {
    size_t at = 0;
    while (at < text.size &&
           (g_ascii_isalnum(text.data[at]) || text.data[at] == '-' || text.data[at] == '_'))
        at++;
    return at > 1 && at < text.size && text.data[at] == '{' && text.data[text.size - 1] == '}' &&
           !memchr(text.data, 0, text.size);
}

uint32_t writer_add_term(HistoryRecorder *recorder, IrSlice text) {
    g_autofree char *pass = has_options(text) ? g_strndup(text.data, text.size) : NULL;
    g_autofree char *hidden = pass ? credentials_hide_text(pass) : NULL;
    text = hidden ? ir_slice(hidden) : text;
    if (text.size <= HISTORY_LARGE_TERM)
        return list_term(recorder, text, 0);
    uint32_t term = list_term(recorder, (IrSlice){text.data, HISTORY_LARGE_TERM_START}, text.size);
    history_put_large_term(recorder->history, term, text);
    return term;
}

void writer_add_weight_part(HistoryRecorder *recorder, IrReader *reader) {
    uint64_t hash[WIRE_HASH_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < G_N_ELEMENTS(hash); i++)
        hash[i] = ir_read_long(reader);
    uint32_t index = ir_read(reader);
    history_put_weight_part(recorder->history, (IrSlice){(const char *)hash, sizeof hash}, index,
                            ir_read_rest(reader));
}

void writer_add_weight_term(HistoryRecorder *recorder, IrReader *reader) {
    HistoryWeightTerm weight = {.hash = ir_read_name(reader)};
    IrSlice first_bytes = ir_read_name(reader);
    weight.before = ir_read_name(reader);
    weight.size = ir_read_long(reader);
    weight.after = ir_read_rest(reader);
    g_autoptr(GString) start = g_string_new_len(weight.before.data, (gssize)weight.before.size);
    history_append_hexadecimal(start, first_bytes);
    size_t size = weight.before.size + (2 * weight.size) + weight.after.size;
    history_put_weight_term(recorder->history, list_term(recorder, ir_string_slice(start), size),
                            &weight);
}

void writer_add_source(HistoryRecorder *recorder, IrReader *reader) {
    IrSlice name = ir_term(history_terms(recorder->history), ir_read(reader));
    IrSlice text = ir_read_rest(reader);
    g_autoptr(GString) hidden = credentials_hide_comments(text);
    history_put_source(recorder->history, name, hidden ? ir_string_slice(hidden) : text);
}

static void save_edits(HistoryRecorder *recorder, int64_t next_step) {
    if (recorder->edits->len)
        history_put_edits(recorder->history, recorder->first_unsaved_step,
                          ir_string_slice(recorder->edits));
    /* A new buffer, since one step may have stretched it to the size of the IR. */
    g_string_free(recorder->edits, TRUE);
    recorder->edits = g_string_new("");
    recorder->guesses = (IrGuesses){0};
    recorder->first_unsaved_step = next_step;
}

void writer_save_ir(HistoryRecorder *recorder) {
    save_edits(recorder, recorder->steps);
    if (recorder->terms->len)
        history_put_terms(recorder->history, recorder->first_unsaved_term,
                          ir_string_slice(recorder->terms));
    g_string_truncate(recorder->terms, 0);
    recorder->first_unsaved_term = ir_terms_count(history_terms(recorder->history)) + 1;
}

void writer_add_edits(HistoryRecorder *recorder, IrSlice edits) {
    /* The first step of a row can be read again without rewriting the row. */
    if (edits.size >= CHUNK_BYTES)
        save_edits(recorder, recorder->steps);
    ir_edit_reader_start(&recorder->edit_reader, edits);
    if (!ir_edits_copy(&recorder->edit_reader, recorder->edits, &recorder->guesses)) {
        history_fail(recorder->history, ERROR_RANGE,
                     "cannot record: step %" G_GINT64_FORMAT " has a malformed edit",
                     recorder->steps);
        return;
    }
    if (recorder->edits->len >= CHUNK_BYTES)
        save_edits(recorder, recorder->steps + 1);
    recorder->bytes_since_keyframe += edits.size + 1;
}

void writer_add_keyframe_if_due(HistoryRecorder *recorder) {
    if (recorder->bytes_since_keyframe <=
        MIN_BYTES_BETWEEN_KEYFRAMES + ((size_t)recorder->op_count * EDIT_BYTES_PER_KEYFRAME_OP))
        return;
    int64_t last = recorder->steps - 1;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(recorder->history);
    const Ir *ir = history_seek(cursor, last);
    if (!ir)
        return;
    g_autoptr(GString) keyframe = g_string_new("");
    ir_keyframe_write(ir, keyframe);
    history_put_keyframe(recorder->history, last, ir_string_slice(keyframe));
    recorder->bytes_since_keyframe = 0;
}
