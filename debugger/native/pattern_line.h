/* The C++ line for a pattern that made no call that the probe sees: it declined, did
 * nothing, or used a bare setter, which is inline code. */
#ifndef DEBUGGER_NATIVE_PATTERN_LINE_H
#define DEBUGGER_NATIVE_PATTERN_LINE_H

#include "history/store/findings.h"

typedef enum {
    PATTERN_LINE_UNKNOWN,
    PATTERN_LINE_START,  /* of its matchAndRewrite */
    PATTERN_LINE_SETTER, /* after a silent change: the only one there that calls a bare setter */
} PatternLineKind;

PatternLineKind pattern_line_of(History *history, const HistoryFinding *finding,
                                HistoryCxxLine *line);

/* Whether the step is a pattern's that changed an op behind the rewriter's back. */
bool pattern_was_silent(History *history, const HistoryStep *step);

/* The line of such a pattern's only bare setter. It reads line tables, which is slow. */
bool pattern_setter_line(History *history, const HistoryRule *rule, HistoryCxxLine *line);

#endif
