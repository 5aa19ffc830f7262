/* The inside of a recorder, shared by the files that make it up. */
#ifndef HISTORY_RECORD_WRITER_H
#define HISTORY_RECORD_WRITER_H

#include "history/record/recorder.h"
#include "history/store/file.h"
#include "history/store/rows.h"
#include "history/store/visits.h"

typedef struct {
    HistoryRuleRow row;
    bool unsaved;
} WriterRule;

struct HistoryRecorder {
    History *history;
    int64_t steps;
    uint32_t op_count; /* after the last step */
    HistoryWatcher watcher;
    void *watcher_context;

    /* history/record/ir.c */
    IrEditReader edit_reader;
    GString *terms, *edits;
    IrGuesses guesses; /* for the next step of `edits` */
    uint32_t first_unsaved_term;
    int64_t first_unsaved_step;
    size_t bytes_since_keyframe;
    GByteArray *is_named; /* by term: whether the names table has it */

    /* history/record/steps.c */
    GArray *frames; /* HistoryFrameRow, the open ones */
    uint32_t frame_count, run_count;
    int64_t time;  /* the last that the compiler's clock was seen to show, or HISTORY_NONE */
    GArray *rules; /* WriterRule, by number */
    GArray *unsaved_rules;
    HistoryStepRow unsaved_steps[HISTORY_STEP_BATCH];
    size_t unsaved_step_count;
    GHashTable *trials;
    GString *trial;
    HistoryVisitRun visits;

    /* history/record/patterns.c */
    GHashTable *patterns, *pattern_sets; /* their numbers */
    GString *pattern_set;                /* the coming one */

    /* history/record/diagnostics.c */
    GHashTable *faults;     /* a diagnostic's bytes -> its row, for those that hold now */
    GPtrArray *diagnostics; /* the compiler's, waiting for the step that they belong to */
};

/* Copies a term to the names table if it is not there, and returns it. */
uint32_t writer_name(HistoryRecorder *recorder, uint32_t term);

uint32_t writer_add_term(HistoryRecorder *recorder, IrSlice text);
void writer_add_weight_part(HistoryRecorder *recorder, IrReader *reader);
void writer_add_weight_term(HistoryRecorder *recorder, IrReader *reader);
void writer_add_source(HistoryRecorder *recorder, IrReader *reader);
/* For step recorder->steps. */
void writer_add_edits(HistoryRecorder *recorder, IrSlice edits);
void writer_save_ir(HistoryRecorder *recorder);
/* Right after a commit. The recorder keeps no mirror, so this replays from the last keyframe. */
void writer_add_keyframe_if_due(HistoryRecorder *recorder);

void writer_add_rule(HistoryRecorder *recorder, IrReader *reader);
void writer_begin_frame(HistoryRecorder *recorder, IrReader *reader);
void writer_end_frame(HistoryRecorder *recorder, IrReader *reader);
/* Stores how long the open frames had taken when the compiler died or was interrupted. */
void writer_time_open_frames(HistoryRecorder *recorder, int64_t time);
void writer_add_visit(HistoryRecorder *recorder, IrReader *reader);
void writer_add_step(HistoryRecorder *recorder, IrReader *reader);
/* Right after a commit. */
void writer_add_crash(HistoryRecorder *recorder, const HistoryDeath *death);
void writer_save_rules(HistoryRecorder *recorder);
void writer_save_steps(HistoryRecorder *recorder);

void writer_set_faults(HistoryRecorder *recorder, IrReader *reader);
void writer_hold_diagnostic(HistoryRecorder *recorder, IrReader *reader);
void writer_place_diagnostics(HistoryRecorder *recorder, int64_t step);
void writer_add_observation(HistoryRecorder *recorder, IrReader *reader);
void writer_add_reason(HistoryRecorder *recorder, IrReader *reader);

void writer_add_transform(HistoryRecorder *recorder, IrReader *reader);
void writer_add_handle(HistoryRecorder *recorder, IrReader *reader);
void writer_add_silenceable_failure(HistoryRecorder *recorder, IrReader *reader);

static inline HistoryFrameRow *writer_frame(const HistoryRecorder *recorder) {
    GArray *frames = recorder->frames;
    return frames->len ? &g_array_index(frames, HistoryFrameRow, frames->len - 1) : NULL;
}

#endif
