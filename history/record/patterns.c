/* Stores the patterns that drivers are given. Each pattern and each set is stored once. */
#include "history/record/writer.h"

void history_recorder_pattern(HistoryRecorder *recorder, const HistoryPattern *pattern,
                              bool is_dropped) {
    g_autofree char *key = g_strdup_printf("%u\n%s\n%s\n%s", pattern->benefit, pattern->ops,
                                           pattern->cxx_symbol, pattern->name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->patterns, key));
    if (!number && history_begin(recorder->history)) {
        number = g_hash_table_size(recorder->patterns) + 1;
        g_hash_table_insert(recorder->patterns, g_steal_pointer(&key), GUINT_TO_POINTER(number));
        history_put_pattern(recorder->history, number, pattern);
    }
    history_given_write(recorder->pattern_set, (HistoryGiven){number - 1, is_dropped});
}

void history_recorder_pattern_set(HistoryRecorder *recorder, uint64_t name) {
    const HistoryFrameRow *frame = writer_frame(recorder);
    uint32_t number =
        GPOINTER_TO_UINT(g_hash_table_lookup(recorder->pattern_sets, GSIZE_TO_POINTER(name)));
    if (!history_begin(recorder->history))
        return;
    if (!number) {
        number = g_hash_table_size(recorder->pattern_sets) + 1;
        g_hash_table_insert(recorder->pattern_sets, GSIZE_TO_POINTER(name),
                            GUINT_TO_POINTER(number));
        history_put_pattern_set(recorder->history, number, ir_string_slice(recorder->pattern_set));
    }
    g_string_truncate(recorder->pattern_set, 0);
    if (frame)
        history_put_given(recorder->history, frame->id, number);
}
