/* The C++ line for a finding whose pattern made no call that the probe sees: it declined, did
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

#endif
