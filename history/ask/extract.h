/* The input and the pipeline that it takes to meet one step again. */
#ifndef HISTORY_ASK_EXTRACT_H
#define HISTORY_ASK_EXTRACT_H

#include "history/store/findings.h"

/* How much of the IR is kept. Each holds all that the one before it holds. */
typedef enum {
    HISTORY_KEEP_NEEDED, /* the symbols that the step and its finding touch, and all they name */
    HISTORY_KEEP_USERS,  /* also the symbols that name one of those */
    HISTORY_KEEP_ALL,
} HistoryKeep;

typedef struct {
    GString *text;  /* the IR before the step's outermost pass */
    char *pipeline; /* that pass alone, as --pass-pipeline takes it. Raw */
    bool generic;
    unsigned kept_symbols, symbols;
} HistoryExtract;

/* `finding` may be NULL. It fails for a step that is in no pass. */
HistoryExtract *history_extract(History *history, int64_t number, const HistoryFinding *finding,
                                HistoryKeep keep, bool generic, GError **error);
void history_extract_free(HistoryExtract *extract);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryExtract, history_extract_free)

#endif
