/* What the handles of a transform script hold at one step. */
#ifndef HISTORY_ASK_HANDLES_H
#define HISTORY_ASK_HANDLES_H

#include "history/report.h"
#include "history/store/cursor.h"
#include "history/store/transforms.h"

/* Its name, or else its place on its op. Raw; the caller frees it. */
char *history_handle_label(History *history, const HistoryHandle *handle);
/* The op that stands for an op or a value that a handle holds, or NULL. */
const IrOp *history_payload_op(const Ir *ir, uint32_t node);

/* Each handle that the script has made or used up to `step`. `cursor` is moved. */
HistoryReport *history_handles_report(History *history, HistoryCursor *cursor, int64_t step,
                                      GError **error);

#endif
