/* One row of the edits table at a time, from which any step's edits can be read. */
#ifndef HISTORY_STORE_EDIT_ROW_H
#define HISTORY_STORE_EDIT_ROW_H

#include "history/store/history.h"
#include "ir/edit.h"

typedef struct HistoryEditRow HistoryEditRow;

HistoryEditRow *history_edit_row_new(History *history);
void history_edit_row_free(HistoryEditRow *row);

/* The step's edits, which last until the next call. False after a failure. Steps are quickest in
 * their order, if history_edit_row_was_read follows each. */
bool history_edit_row_find(HistoryEditRow *row, int64_t step, IrEdits *edits);

/* Says that the edits that were found last have been read to their end, once. */
void history_edit_row_was_read(HistoryEditRow *row);

#endif
