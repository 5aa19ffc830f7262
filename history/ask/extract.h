/* The input and the pipeline that it takes to meet one step again. */
#ifndef HISTORY_ASK_EXTRACT_H
#define HISTORY_ASK_EXTRACT_H

#include "history/store/findings.h"

typedef enum {
    HISTORY_FROM_PASS,       /* the IR before the step's outermost pass */
    HISTORY_FROM_INNER_PASS, /* before its innermost, which another pass may have run */
    HISTORY_FROM_LOAD,       /* the IR that its run began with */
    HISTORY_FROM_SOURCE, /* that as the user wrote it, with its locations and comments; never cut */
} HistoryStart;

/* How much of the IR is kept. Each holds all that the one before it holds. */
typedef enum {
    /* The symbols that the step and its finding touch, the scripts that a pass interprets, and all
     * that those name. */
    HISTORY_KEEP_NEEDED,
    HISTORY_KEEP_USERS, /* also the symbols that name one of those */
    HISTORY_KEEP_ALL,
} HistoryKeep;

typedef struct {
    HistoryStart start;
    GString *text;
    char *pipeline; /* From a pass: that one alone, as --pass-pipeline takes it. Raw */
    bool generic;
    unsigned kept_symbols, symbols;
} HistoryExtract;

/* `finding` may be NULL. It fails if the recording lacks that start. */
HistoryExtract *history_extract(History *history, int64_t number, const HistoryFinding *finding,
                                HistoryStart start, HistoryKeep keep, bool generic, GError **error);
void history_extract_free(HistoryExtract *extract);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryExtract, history_extract_free)

#endif
