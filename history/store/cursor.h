/* A mirror that can be moved to any step of a recording. */
#ifndef HISTORY_STORE_CURSOR_H
#define HISTORY_STORE_CURSOR_H

#include "history/store/history.h"
#include "ir/model.h"
#include "ir/progress.h"

typedef struct HistoryCursor HistoryCursor;

HistoryCursor *history_cursor_new(History *history);
void history_cursor_free(HistoryCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryCursor, history_cursor_free)

/* It hears of each step that a seek replays or a scan reads. If it interrupts, that seek or scan
 * gives up as after a failure, but the history and the cursor stay usable. */
void history_cursor_set_progress(HistoryCursor *cursor, Progress progress);

/* Makes a seek forward cheaper, and each seek back start from a keyframe. */
void history_cursor_forgo_undo(HistoryCursor *cursor);

/* The IR after `step`, until the next seek; HISTORY_NONE gives an empty one. NULL after a failure.
 * A seek to a nearby step, either way, costs what the steps between changed. */
const Ir *history_seek(HistoryCursor *cursor, int64_t step);

/* Returns false to stop the scan. */
typedef bool (*HistoryEditVisitor)(void *context, int64_t step, const IrEdit *edit);

/* Shows each edit of the steps in [first, last] without applying it or moving the cursor. The
 * visitor must not use this cursor. False after a failure. */
bool history_scan_edits(HistoryCursor *cursor, int64_t first, int64_t last,
                        HistoryEditVisitor visitor, void *context);

#endif
