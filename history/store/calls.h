/* The C++ lines behind a step's changes. Only a compiler with line tables gives them. */
#ifndef HISTORY_STORE_CALLS_H
#define HISTORY_STORE_CALLS_H

#include "history/store/steps.h"
#include "ir/bytes.h"

typedef struct {
    char *file, *function; /* raw; the function may be "" */
    uint32_t line;
} HistoryCxxLine;

void history_cxx_line_clear(HistoryCxxLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HistoryCxxLine, history_cxx_line_clear)

/* False if there is none with that number. */
bool history_cxx_line(History *history, uint32_t number, HistoryCxxLine *line);

typedef struct {
    WireCall kind;
    uint32_t op;
    uint32_t line; /* the number of a HistoryCxxLine */
} HistoryCall;

/* "created", "erased" and so on; NULL for no such kind. */
const char *history_call_word(WireCall kind);

/* Those (HistoryCall) of a step, in the order in which they were made. The caller unrefs it. */
GArray *history_calls(History *history, int64_t step);

/* That of the step's first call on `op`, or with 0 on any. */
bool history_line_behind(History *history, int64_t step, uint32_t op, HistoryCxxLine *line);
/* "FILE:LINE, in FUNCTION". Raw; the caller frees it. */
char *history_cxx_line_text(const HistoryCxxLine *line);
/* The probe's count of calls before the step's first, to find it in a rerun; or HISTORY_NONE. */
int64_t history_calls_before(History *history, int64_t step);

/* ---- For the recorder. ---- */

void history_call_write(GString *calls, HistoryCall call);
void history_put_calls(History *history, int64_t step, int64_t calls_before, IrSlice calls);
void history_put_cxx_line(History *history, uint32_t number, const HistoryCxxLine *line);

#endif
