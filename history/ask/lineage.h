/* What an op or a source line became: blame, run forwards. */
#ifndef HISTORY_ASK_LINEAGE_H
#define HISTORY_ASK_LINEAGE_H

#include "history/ask/resolve.h"

/* What a new op is to an earlier one. */
typedef enum {
    HISTORY_HEIR_ITSELF,
    HISTORY_HEIR_CLONE,
    HISTORY_HEIR_REPLACES,
    HISTORY_HEIR_MERGED,    /* it was there already, and took the uses of its twin */
    HISTORY_HEIR_MADE_FROM, /* a rewrite of an heir made it */
    HISTORY_HEIR_LOCATION,
} HistoryKinship;

typedef struct {
    uint32_t op;
    HistoryKinship kinship;
    int64_t since;
    bool is_guess; /* its kinship is, or one on the way to it */
} HistoryHeir;

typedef struct {
    GArray *heirs; /* HistoryHeir: the ops that are left after `step`, in the order of the text */
    int64_t step;  /* the last of the last run that had one; HISTORY_NONE if no op ever was one */
    /* If none is left: the last one's text, the step that erased it, and the values that took its
     * place, or "". */
    uint32_t last_op;
    char *last_text, *replacements;
    int64_t ended_at;
} HistoryLineage;

/* Follows the ops that are or come to be at `place`, or with NULL the op of `target`. It moves
 * `cursor`, and gives NULL if a seek gave up. */
HistoryLineage *history_lineage(History *history, HistoryCursor *cursor,
                                const HistoryLocation *place, HistoryTarget target);
void history_lineage_free(HistoryLineage *lineage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryLineage, history_lineage_free)

const char *history_kinship_word(HistoryKinship kinship);

/* Whether it is only a guess for an op that `step` made. */
bool history_kinship_is_guess(HistoryKinship kinship, const HistoryStep *step);

/* Ranks the ops that a new op shares its location with: the higher, the likelier that it was made
 * from or for `old`. `erased` holds the ops that its step erased by name. */
int history_likeness(const IrOp *old, const IrForm *new_form, const uint32_t *new_operands,
                     GHashTable *erased);

#endif
