/* The bytes of large constants. Each is stored once, and becomes text only when it is shown. */
#ifndef HISTORY_STORE_WEIGHTS_H
#define HISTORY_STORE_WEIGHTS_H

#include "history/store/history.h"

/* A term whose text is `before`, a weight in hexadecimal, and `after`. */
typedef struct {
    IrSlice hash, before, after;
    uint64_t size; /* of the weight */
} HistoryWeightTerm;

/* A part that is there already stays. */
void history_put_weight_part(History *history, IrSlice hash, uint32_t index, IrSlice bytes);
void history_put_weight_term(History *history, uint32_t term, const HistoryWeightTerm *weight);

/* The whole text of a term that is longer than HISTORY_LARGE_TERM. NULL on a failure. */
GBytes *history_large_term(History *history, uint32_t term);

/* A term's text, with nothing where its weight would be. Unlike ir_term, it keeps no large text in
 * memory. NULL on a failure. */
GBytes *history_term_without_weight(History *history, uint32_t term);

/* In upper case, as MLIR prints them. */
void history_append_hexadecimal(GString *out, IrSlice bytes);

#endif
