/* Moving in time. Live or replayed, a move scans the recording's steps. */
#ifndef DEBUGGER_MOVE_H
#define DEBUGGER_MOVE_H

#include "debugger/debugger.h"

/* All but the first two also stop at a breakpoint, at a step that breaks the IR, and at an error.
 */
typedef enum {
    DEBUGGER_STEP,
    DEBUGGER_GREP,   /* to a step that history_grep hits; if there is none, the position stays */
    DEBUGGER_NEXT,   /* over the steps nested in this one, or in a transform op */
    DEBUGGER_FINISH, /* to the last step of the driver or pass; backwards, to before it */
    DEBUGGER_FINISH_PASS, /* the same for the pass */
    DEBUGGER_UNTIL, /* to `step`, to one that meets `condition`, or else to one of another rule */
    DEBUGGER_CONTINUE,
} DebuggerMotion;

typedef struct {
    DebuggerMotion motion;
    int direction; /* 1 or -1 */
    int count;
    bool auxiliary;             /* steps on auxiliary IR count too */
    const GRegex *regex;        /* for DEBUGGER_GREP */
    int64_t step;               /* for DEBUGGER_UNTIL, or 0 */
    const Condition *condition; /* for DEBUGGER_UNTIL, or NULL */
} DebuggerMove;

typedef enum {
    DEBUGGER_ARRIVED,
    DEBUGGER_AT_BREAKPOINT,
    DEBUGGER_AT_INVALID_IR,
    DEBUGGER_AT_ERROR, /* one that the compiler emitted */
    DEBUGGER_AT_START,
    DEBUGGER_AT_END,
    DEBUGGER_INTERRUPTED,
} DebuggerReason;

typedef enum {
    DEBUGGER_NEVER_HEALS, /* as far as the recording goes, which will not grow */
    DEBUGGER_HEALS,
    DEBUGGER_MAY_HEAL, /* the compile has not come far enough to tell */
} DebuggerHealing;

typedef struct {
    DebuggerReason reason;
    const Breakpoint *breakpoint; /* at a breakpoint */
    DebuggerHealing healing;      /* at invalid IR */
    int64_t healed_at;            /* if it heals: the first step with valid IR */
} DebuggerStop;

/* Going forward it first applies any pending choices, and fails only if that does. To learn whether
 * invalid IR heals, it lets a live compiler run on for some seconds. If the IR does heal, the move
 * stops there only for a finding. */
bool debugger_move(Debugger *debugger, DebuggerMove move, DebuggerStop *stop, GError **error);

/* The first pattern or fold after the position, which stays. A live compiler runs that far. */
bool debugger_coming_rewrite(Debugger *debugger, HistoryStep *step);

#endif
