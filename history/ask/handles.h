/* What the handles of a transform script hold at one step. */
#ifndef HISTORY_ASK_HANDLES_H
#define HISTORY_ASK_HANDLES_H

#include "history/store/transforms.h"
#include "ir/model.h"

/* Its name, or else its place on its op. Raw; the caller frees it. */
char *history_handle_label(History *history, const HistoryHandle *handle);
/* The op that stands for an op or a value that a handle holds, or NULL. */
const IrOp *history_payload_op(const Ir *ir, uint32_t node);

#endif
