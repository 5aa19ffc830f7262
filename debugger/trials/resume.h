/* The IR and the passes that it takes to run the rest of a recorded pipeline. */
#ifndef DEBUGGER_TRIALS_RESUME_H
#define DEBUGGER_TRIALS_RESUME_H

#include "debugger/trials/tool.h"
#include "debugger/trials/trial.h"
#include "history/store/steps.h"

typedef struct {
    HistoryFrame pass; /* it starts from the IR before this one */
    /* That is an earlier one than was asked for. A nest of passes runs on one op after another, so
     * the rest of it is no pipeline. */
    bool is_earlier;
    bool is_whole; /* the compiler listed its passes; else only those that ran are known */
    char *
        lacking; /* the pass before which it stops, since the tool has none of that name; or NULL */
    GStrv command; /* it has TOOL_INPUT */
} Resumption;

/* From the outermost pass of `step`, or if it is in none from the next. It runs the recorded
 * command on an empty input, so ask the user first. */
bool resumption_init(Resumption *resumption, History *history, const Tool *tool, int64_t step,
                     Progress progress, GError **error);
void resumption_clear(Resumption *resumption);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resumption, resumption_clear)

#endif
