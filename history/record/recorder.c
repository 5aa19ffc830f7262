#include "history/record/recorder.h"

#include "history/record/writer.h"

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

static guint hash_string(const void *string) {
    return g_string_hash(string);
}

static gboolean equal_strings(const void *left, const void *right) {
    return g_string_equal(left, right);
}

HistoryRecorder *history_recorder_create(const char *path, bool is_bulky, GError **error) {
    g_autoptr(HistoryRecorder) recorder = g_new(HistoryRecorder, 1);
    *recorder = (HistoryRecorder){
        .terms = g_string_new(""),
        .edits = g_string_new(""),
        .first_unsaved_term = 1,
        .is_named = g_byte_array_append(g_byte_array_new(), (const guint8[]){true}, 1),
        .frames = g_array_new(FALSE, FALSE, sizeof(HistoryFrameRow)),
        .rules = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(WriterRule)), 1),
        .unsaved_rules = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .trials = g_hash_table_new_full(hash_string, equal_strings, free_string, NULL),
        .trial = g_string_new(""),
        .visits.later = g_string_new(""),
        .patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .pattern_sets = g_hash_table_new(NULL, NULL),
        .pattern_set = g_string_new(""),
        .diagnostics = g_ptr_array_new_with_free_func(ir_bytes_unref)};
    ir_edit_reader_init(&recorder->edit_reader);
    recorder->history = history_create(path, is_bulky, error);
    return recorder->history ? g_steal_pointer(&recorder) : NULL;
}

History *history_recorder_hand_over(HistoryRecorder *recorder) {
    if (!recorder)
        return NULL;
    ir_edit_reader_clear(&recorder->edit_reader);
    History *history = recorder->history;
    if (history)
        history_seal(history);
    g_string_free(recorder->terms, TRUE);
    g_string_free(recorder->edits, TRUE);
    g_string_free(recorder->trial, TRUE);
    g_string_free(recorder->visits.later, TRUE);
    g_byte_array_unref(recorder->is_named);
    g_array_unref(recorder->frames);
    g_array_unref(recorder->rules);
    g_array_unref(recorder->unsaved_rules);
    g_hash_table_unref(recorder->trials);
    g_hash_table_unref(recorder->patterns);
    g_hash_table_unref(recorder->pattern_sets);
    g_string_free(recorder->pattern_set, TRUE);
    g_clear_pointer(&recorder->faults, g_hash_table_unref);
    g_ptr_array_unref(recorder->diagnostics);
    g_free(recorder);
    return history;
}

void history_recorder_free(HistoryRecorder *recorder) {
    history_close(history_recorder_hand_over(recorder));
}

History *history_recorder_history(HistoryRecorder *recorder) {
    return recorder->history;
}

int64_t history_recorder_step_count(const HistoryRecorder *recorder) {
    return recorder->steps;
}

void history_recorder_watch(HistoryRecorder *recorder, HistoryWatcher watcher, void *context) {
    recorder->watcher = watcher;
    recorder->watcher_context = context;
}

static void add_term(HistoryRecorder *recorder, IrReader *reader) {
    writer_add_term(recorder, ir_read_rest(reader));
}

bool history_recorder_feed(HistoryRecorder *recorder, WireMessage kind, IrSlice payload) {
    static void (*const handlers[])(HistoryRecorder *, IrReader *) = {
        [WIRE_TERM] = add_term,
        [WIRE_WEIGHT_PART] = writer_add_weight_part,
        [WIRE_WEIGHT_TERM] = writer_add_weight_term,
        [WIRE_SOURCE] = writer_add_source,
        [WIRE_RULE] = writer_add_rule,
        [WIRE_FRAME_BEGIN] = writer_begin_frame,
        [WIRE_FRAME_END] = writer_end_frame,
        [WIRE_VISIT] = writer_add_visit,
        [WIRE_DIAGNOSTIC] = writer_hold_diagnostic,
        [WIRE_FAULTS] = writer_set_faults,
        [WIRE_OBSERVATION] = writer_add_observation,
        [WIRE_STEP] = writer_add_step,
        [WIRE_REASON] = writer_add_reason,
        [WIRE_TRANSFORM] = writer_add_transform,
        [WIRE_HANDLE] = writer_add_handle,
        [WIRE_SILENCEABLE] = writer_add_silenceable_failure,
    };
    IrReader reader = ir_reader(payload.data, payload.size);
    if (!history_begin(recorder->history))
        return false;
    if (kind < G_N_ELEMENTS(handlers))
        handlers[kind](recorder, &reader);
    if (kind >= G_N_ELEMENTS(handlers) || reader.failed)
        history_fail(recorder->history, ERROR_RANGE,
                     "cannot record: the probe sent a malformed message of kind %u", kind);
    return !history_failure(recorder->history);
}

bool history_recorder_stderr(HistoryRecorder *recorder, IrSlice text) {
    if (history_begin(recorder->history))
        history_put_stderr(recorder->history, recorder->steps, text);
    return !history_failure(recorder->history);
}

bool history_recorder_crash(HistoryRecorder *recorder, const HistoryDeath *death) {
    if (history_recorder_commit(recorder) && history_begin(recorder->history))
        writer_add_crash(recorder, death);
    return !history_failure(recorder->history);
}

void history_recorder_hang(HistoryRecorder *recorder, const Backtrace *backtrace) {
    if (!history_begin(recorder->history))
        return;
    history_put_backtrace(recorder->history, recorder->steps, backtrace);
    writer_time_open_frames(recorder, backtrace->time);
}

void history_recorder_cxx_line(HistoryRecorder *recorder, uint32_t number,
                               const HistoryCxxLine *line) {
    if (history_begin(recorder->history))
        history_put_cxx_line(recorder->history, number, line);
}

void history_recorder_calls(HistoryRecorder *recorder, int64_t calls_before, IrSlice calls) {
    if (history_begin(recorder->history))
        history_put_calls(recorder->history, recorder->steps, calls_before, calls);
}

bool history_recorder_is_in_pass(const HistoryRecorder *recorder) {
    return recorder->frames->len > 1;
}

void history_recorder_function(HistoryRecorder *recorder, uint32_t number, const char *name) {
    if (history_begin(recorder->history))
        history_put_function(recorder->history, number, name);
}

void history_recorder_sample(HistoryRecorder *recorder, const GArray *functions) {
    if (history_begin(recorder->history))
        history_put_sample(recorder->history, writer_frame(recorder)->id, functions);
}

void history_recorder_outside(HistoryRecorder *recorder, const HistoryOutside *outside) {
    if (history_begin(recorder->history))
        history_put_outside(recorder->history, outside);
}

bool history_recorder_commit(HistoryRecorder *recorder) {
    history_begin(recorder->history);
    writer_save_ir(recorder);
    writer_save_rules(recorder);
    writer_save_steps(recorder);
    history_save_visits(recorder->history, &recorder->visits);
    if (!history_commit(recorder->history))
        return false;
    writer_add_keyframe_if_due(recorder);
    return !history_failure(recorder->history);
}

bool history_recorder_finish(HistoryRecorder *recorder, HistoryState state, int exit_status) {
    History *history = recorder->history;
    int64_t last = MAX(recorder->steps - 1, 0);
    history_begin(recorder->history);
    writer_place_diagnostics(recorder, last);
    history_clamp_stderr(history, last);
    history_put_ending(history, state, exit_status);
    bool committed = history_recorder_commit(recorder);
    if (state == HISTORY_UNFINISHED || !committed)
        history_mark_unfinished(history);
    else
        history_seal(history);
    return committed;
}
