/* Writes the probe's messages into a new recording.
 *
 * A commit leaves a whole, true prefix in the file. After a failure, such as a full disk, every
 * call returns false, the file stays as last committed, and history_failure has the cause. */
#ifndef HISTORY_RECORD_RECORDER_H
#define HISTORY_RECORD_RECORDER_H

#include "history/store/backtraces.h"
#include "history/store/calls.h"
#include "history/store/patterns.h"
#include "history/store/samples.h"
#include "ir/model.h"

typedef struct HistoryRecorder HistoryRecorder;

/* `path` and `is_bulky` are as for history_create. */
HistoryRecorder *history_recorder_create(const char *path, bool is_bulky, GError **error);
/* What was not committed is dropped. This closes its history too. */
void history_recorder_free(HistoryRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryRecorder, history_recorder_free)
/* The same, but the history stays open, and is the caller's. */
History *history_recorder_hand_over(HistoryRecorder *recorder);

/* The recording as of the last commit. Read it, or store through it, only right after one. */
History *history_recorder_history(HistoryRecorder *recorder);

/* Those that are not committed yet count too. */
int64_t history_recorder_step_count(const HistoryRecorder *recorder);

bool history_recorder_feed(HistoryRecorder *recorder, WireMessage kind, IrSlice payload);

/* What the compiler wrote to stderr while it made the coming step. */
bool history_recorder_stderr(HistoryRecorder *recorder, IrSlice text);

/* The last that the control block said of a compiler that died. */
typedef struct {
    int status; /* as a shell gives it, or HISTORY_UNKNOWN_STATUS */
    bool on_other_thread;
    bool is_by_exception; /* that left the compile; the program may have caught it */
    uint32_t rule, op, parent;
    uint64_t attempt;
    const Backtrace *backtrace; /* or NULL */
} HistoryDeath;

/* Adds the step that the compiler died in: its rule, or else its innermost pass or driver. An exit
 * outside any pass or driver is no crash, and adds nothing. */
bool history_recorder_crash(HistoryRecorder *recorder, const HistoryDeath *death);

/* Where the compiler was when irstep stopped it. */
void history_recorder_hang(HistoryRecorder *recorder, const Backtrace *backtrace);

/* The C++ lines behind the coming step: history/store/calls.h. */
void history_recorder_cxx_line(HistoryRecorder *recorder, uint32_t number,
                               const HistoryCxxLine *line);
void history_recorder_calls(HistoryRecorder *recorder, int64_t calls_before, IrSlice calls);

/* The patterns that the innermost frame's driver is given, one by one, and then the probe's name
 * for their set. For a set that has come before, the name is enough. */
void history_recorder_pattern(HistoryRecorder *recorder, const HistoryPattern *pattern,
                              bool is_dropped);
void history_recorder_pattern_set(HistoryRecorder *recorder, uint64_t name);

/* For a profile: history/store/samples.h. A sample is of the innermost open frame, which must be
 * more than a run. */
bool history_recorder_is_in_pass(const HistoryRecorder *recorder);
void history_recorder_function(HistoryRecorder *recorder, uint32_t number, const char *name);
void history_recorder_sample(HistoryRecorder *recorder, const GArray *functions);
void history_recorder_outside(HistoryRecorder *recorder, const HistoryOutside *outside);

bool history_recorder_commit(HistoryRecorder *recorder);

/* Says how the recording ended, and commits. `exit_status` is for HISTORY_FINISHED. Only after
 * HISTORY_UNFINISHED may more be recorded. */
bool history_recorder_finish(HistoryRecorder *recorder, HistoryState state, int exit_status);

typedef struct {
    int64_t number;
    uint32_t frame;
    WireFrameKind frame_kind;
    const char *frame_detail;
    uint32_t caller; /* the innermost frame that is no driver's */
    uint32_t rule;
    WireStepKind kind;
    uint32_t op;
    WireVerdict verdict;
    IrSlice edits;
    IrTerms *terms;
    uint32_t op_count;  /* after the step */
    uint32_t last_node; /* no node so far has a higher number */
} HistoryNewStep;

/* Hears of each step as it arrives, long before a commit makes it readable. */
typedef void (*HistoryWatcher)(void *context, const HistoryNewStep *step);
void history_recorder_watch(HistoryRecorder *recorder, HistoryWatcher watcher, void *context);

#endif
