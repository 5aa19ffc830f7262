/* The phrases that the answers share. Each is raw text, and the caller frees it. */
#ifndef HISTORY_ASK_WORDS_H
#define HISTORY_ASK_WORDS_H

#include "history/store/steps.h"
#include "ir/model.h"

/* "AddIAddConstant on arith.addi", "fold of arith.addi", "pass cse". */
char *history_words_step(const HistoryStep *step);

/* "inline > canonicalize", or "" outside any pass. */
char *history_words_passes(History *history, uint32_t frame);

/* A type or an attribute, shortened to fit a line. */
char *history_words_term(IrTerms *terms, uint32_t term);

/* "op 12 in @main". */
char *history_words_place(const IrOp *op);

/* The nearest symbol around `op`, without "@"; "" for none. It is the mirror's. */
const char *history_symbol_around(const IrOp *op);

/* The strings last as long as the mirror's terms. */
HistoryLocation history_op_location(IrTerms *terms, IrLocation location);

/* Such a recording has the text of its ops, but no types, traits or attempts. */
bool history_is_imported(History *history);

static inline const char *history_plural(int64_t count) {
    return count == 1 ? "" : "s";
}

#endif
