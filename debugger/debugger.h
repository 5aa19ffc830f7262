/* A debugging session: one recording, live or replayed, and a position in it. It has no terminal
 * and, but for errors, no text for people. A front hears from it through an observer.
 * debugger/move.h has the ways to move that heed breakpoints. */
#ifndef DEBUGGER_DEBUGGER_H
#define DEBUGGER_DEBUGGER_H

#include "debugger/breakpoints.h"
#include "debugger/compiler.h"
#include "history/store/findings.h"

typedef struct Debugger Debugger;

typedef enum {
    DEBUGGER_OPENED,     /* there is a new recording; the old one is closed after this event */
    DEBUGGER_MOVED,      /* a position was set, which may be the same one */
    DEBUGGER_PARTIAL,    /* the recording turns out to lack some of what the command did */
    DEBUGGER_RERAN,      /* a new run has started, and is on its way to the step */
    DEBUGGER_FELL_SHORT, /* that run has not come to the step */
} DebuggerEvent;

typedef struct {
    void *context;
    int wake_file; /* a wait ends early when it can be read; or -1 */
    void (*notify)(void *context, DebuggerEvent event, int64_t step);
    Progress progress;
} DebuggerObserver;

/* `compiler` must outlive it. The observer's `notify` may be NULL. */
Debugger *debugger_new(Compiler *compiler, DebuggerObserver observer);
void debugger_free(Debugger *debugger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Debugger, debugger_free)

/* ---- Opening. After a failure, any old recording and position stay. ---- */

/* Goes to step 0 of a recording, and gives the compiler the command that it holds. */
bool debugger_open(Debugger *debugger, const char *path, GError **error);

/* Starts the compiler with the choices, and goes to step 0 of the new recording. */
bool debugger_start(Debugger *debugger, GError **error);

/* The same, and then to `step`, or as near as the new run comes. After debugger_open this runs a
 * command from the file, so ask the user first. */
bool debugger_rerun(Debugger *debugger, int64_t step, GError **error);

/* Reruns a live compiler to the position, if choices are waiting for that. */
bool debugger_apply_choices(Debugger *debugger, GError **error);

/* ---- What it holds. ---- */

/* NULL until one is open. */
History *debugger_history(const Debugger *debugger);
/* NULL for a recording that was opened from a file. */
Live *debugger_live(const Debugger *debugger);
bool debugger_is_imported(const Debugger *debugger);
bool debugger_is_partial(const Debugger *debugger);

/* HistoryFinding * and HistoryBookmark. They last until the recording grows. */
const GPtrArray *debugger_findings(const Debugger *debugger);
const GArray *debugger_bookmarks(const Debugger *debugger);
/* Reads both again, after a question has stored a finding. */
void debugger_reload(Debugger *debugger);
/* At the position. NULL deletes it. */
bool debugger_set_bookmark(Debugger *debugger, const char *text, GError **error);

/* A cursor for questions. Any call that takes the debugger may move it. */
HistoryCursor *debugger_scratch(Debugger *debugger);

Breakpoints *debugger_breakpoints(Debugger *debugger);
Choices *debugger_choices(Debugger *debugger);
Compiler *debugger_compiler(Debugger *debugger);

/* ---- The position ---- */

const HistoryStep *debugger_step(const Debugger *debugger);
/* The step that it is compared with, or HISTORY_NONE for the one before. */
int64_t debugger_base(const Debugger *debugger);

/* Goes to a step that exists. After false the recording is damaged: see history_failure. */
bool debugger_seek(Debugger *debugger, int64_t step, int64_t base);

/* Whether a finding belongs to the position. */
bool debugger_finding_is_here(const Debugger *debugger, const HistoryFinding *finding);
/* Those that do, or all if none does. The array borrows them. */
GPtrArray *debugger_nearest_findings(const Debugger *debugger);

/* ---- A recording that grows ---- */

/* Tells the observer that a scan has come to the step. False if the scan is to end. */
bool debugger_scan_goes_on(const Debugger *debugger, int64_t step);

/* Whether it may grow with no command given. */
bool debugger_is_running(const Debugger *debugger);

/* Takes in what is new. If nothing is, it waits a moment, or until `wake_file` can be read. */
void debugger_poll(Debugger *debugger, int wake_file);

typedef struct {
    int64_t ahead;         /* how many steps further a live compiler may go */
    bool pause_on_invalid; /* but no further than one that breaks the IR */
    gint64 deadline;       /* of g_get_monotonic_time; 0 for none */
} DebuggerLimits;

/* Waits until `step` exists. False if the run ends first, the time is up, or it is interrupted. */
bool debugger_await(Debugger *debugger, int64_t step, DebuggerLimits limits);

/* Pauses a live compiler after the step that it is in. */
void debugger_pause(Debugger *debugger);

/* Whether a live compiler is inside a pattern or a fold now, and which. */
bool debugger_running_rule(const Debugger *debugger, HistoryRule *rule);

/* Reruns, and pauses the compiler just before the pattern or fold that made `step`, or inside
 * the first call of a rewrite whose C++ lines are known. */
bool debugger_rerun_to_attempt(Debugger *debugger, const HistoryStep *step, GError **error);

/* Reruns, and pauses the compiler in `conversion`, before that first tests whether `op` is legal.
 */
bool debugger_rerun_to_legality(Debugger *debugger, const HistoryFrame *conversion, uint32_t op,
                                GError **error);

#endif
