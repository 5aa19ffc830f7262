#include "debugger/move.h"

#include "history/ask/grep.h"
#include "history/explain/mid_pass.h"
#include "history/store/evidence.h"

enum {
    /* How far a live compiler may run ahead of a scan. It doubles, so that a near breakpoint costs
     * little overshoot and a far one few round trips. */
    MAX_WINDOW = 1 << 14,
    /* A compiler may hang on invalid IR, and the user must still get to see that IR. */
    HEALING_MICROSECONDS = 5 * G_USEC_PER_SEC,
};

typedef struct {
    Debugger *debugger;
    History *history;
    DebuggerMove move;
    HistoryStep at;
    DebuggerStop stop;

    HistoryStep origin; /* where this one of the move's `count` began */
    HistoryFrame frame; /* the one to finish */

    int64_t window;
    GHashTable *errors; /* the steps at which the compiler emitted one */
    int64_t errors_read;
    bool is_impatient; /* it has waited in vain for a pass to end */
} Scan;

static bool heeds_stops(const Scan *scan) {
    return scan->move.motion != DEBUGGER_STEP && scan->move.motion != DEBUGGER_GREP;
}

static bool is_finish(const Scan *scan) {
    return scan->move.motion == DEBUGGER_FINISH || scan->move.motion == DEBUGGER_FINISH_PASS;
}

static bool has_error(const Scan *scan, int64_t step) {
    return g_hash_table_contains(scan->errors, GUINT_TO_POINTER((guint)step));
}

/* An error that a pass emits after its last step is put on that step later, so it is read again. */
static void read_errors(Scan *scan) {
    if (!heeds_stops(scan))
        return;
    int64_t last = history_step_count(scan->history) - 1;
    g_autoptr(GArray) found = history_diagnostics(scan->history, scan->errors_read, last);
    for (guint i = 0; i < found->len; i++) {
        const HistoryDiagnostic *diagnostic = &g_array_index(found, HistoryDiagnostic, i);
        if (diagnostic->severity == WIRE_ERROR && !diagnostic->from_verifier)
            g_hash_table_add(scan->errors, GUINT_TO_POINTER((guint)diagnostic->step));
    }
    scan->errors_read = last;
}

/* The verdict of the last step before `number` that has one: a conversion's own steps have none. */
static WireVerdict verdict_before(History *history, int64_t number) {
    HistoryStep step;
    while (history_step(history, --number, &step))
        if (step.verdict != WIRE_PENDING)
            return step.verdict;
    return WIRE_PENDING;
}

static bool breaks_ir(History *history, const HistoryStep *step) {
    return step->verdict == WIRE_INVALID && (step->rule.kind == WIRE_STEP_LOAD ||
                                             verdict_before(history, step->number) != WIRE_INVALID);
}

/* Only a move forward lets the compiler run. */
static DebuggerHealing find_healing(Scan *scan, const HistoryStep *broken, int64_t *healed_at) {
    DebuggerLimits limits = {.ahead = 1, .deadline = g_get_monotonic_time() + HEALING_MICROSECONDS};
    HistoryStep step;
    for (int64_t number = broken->number + 1;; number++) {
        if (number >= history_step_count(scan->history) && scan->move.direction > 0) {
            debugger_await(scan->debugger, number, limits);
            limits.ahead = MIN(limits.ahead * 2, MAX_WINDOW);
        }
        if (!debugger_scan_goes_on(scan->debugger, number))
            return DEBUGGER_MAY_HEAL;
        if (!history_step(scan->history, number, &step))
            return history_state(scan->history) == HISTORY_GROWING ? DEBUGGER_MAY_HEAL
                                                                   : DEBUGGER_NEVER_HEALS;
        if (step.frame.auxiliary && !broken->frame.auxiliary)
            continue;
        if (step.frame.root != broken->frame.root)
            return DEBUGGER_NEVER_HEALS;
        if (step.verdict == WIRE_VALID && step.result != HISTORY_CRASHED) {
            *healed_at = number;
            return DEBUGGER_HEALS;
        }
    }
}

/* A pass may leave the IR invalid while it works. That gets no finding, and a pattern that does so
 * gets one only the first time. */
static bool has_finding(const Scan *scan, int64_t step) {
    const GPtrArray *findings = debugger_findings(scan->debugger);
    for (guint i = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        if (finding->kind == HISTORY_FINDING_INVALID_IR && finding->last_step == step)
            return true;
    }
    return false;
}

/* It lets a live compiler run on, for as long as it makes a step every few seconds. */
static bool has_ended(Scan *scan, HistoryFrame pass) {
    DebuggerLimits limits = {.ahead = 1};
    while (history_frame(scan->history, pass.id, &pass) && pass.end_step == HISTORY_NONE &&
           history_state(scan->history) == HISTORY_GROWING) {
        limits.deadline = g_get_monotonic_time() + HEALING_MICROSECONDS;
        if (scan->move.direction < 0 || scan->is_impatient ||
            (!debugger_await(scan->debugger, history_step_count(scan->history), limits) &&
             history_state(scan->history) == HISTORY_GROWING)) {
            scan->is_impatient = true;
            return false;
        }
        limits.ahead = MIN(limits.ahead * 2, MAX_WINDOW);
        read_errors(scan);
    }
    return true;
}

static bool is_mid_pass(const Scan *scan, int64_t number) {
    HistoryStep step;
    return history_step(scan->history, number, &step) &&
           mid_pass_at(scan->history, debugger_findings(scan->debugger), &step);
}

/* Invalid IR is normal in the middle of a pass, and only its end tells which step is to blame. */
static bool is_to_blame(Scan *scan, const HistoryStep *step) {
    HistoryFrame pass;
    if (step->verdict == WIRE_VALID || step->verdict == WIRE_PENDING)
        return false;
    bool may_be_mended = mid_pass_allows_invalid(scan->history, step, &pass) &&
                         (step->rule.kind == WIRE_STEP_REWRITE || step->verdict == WIRE_INVALID);
    if (may_be_mended && has_ended(scan, pass))
        return has_finding(scan, step->number);
    return breaks_ir(scan->history, step) ||
           (has_finding(scan, step->number) && is_mid_pass(scan, step->number - 1));
}

/* The user of a compiler from a package cannot mend its patterns. */
static bool stops_for_warnings(const Scan *scan) {
    g_autofree char *patched = history_meta(scan->history, "patched");
    return !patched;
}

static bool stops_at(Scan *scan, const HistoryStep *step) {
    DebuggerStop stop = {.breakpoint =
                             breakpoints_hit(debugger_breakpoints(scan->debugger), scan->history,
                                             debugger_scratch(scan->debugger), step)};
    bool breaks = is_to_blame(scan, step);
    if (breaks) {
        int64_t count = history_step_count(scan->history);
        stop.healing = find_healing(scan, step, &stop.healed_at);
        if (count != history_step_count(scan->history))
            read_errors(scan);
    }
    /* An error on invalid IR is the verifier's again, unless it ends a conversion or the pass
     * had not finished. */
    bool fails = has_error(scan, step->number) &&
                 (step->verdict != WIRE_INVALID || step->frame.kind == WIRE_FRAME_CONVERSION ||
                  is_mid_pass(scan, step->number));
    if (stop.breakpoint)
        stop.reason = DEBUGGER_AT_BREAKPOINT;
    else if (breaks && (stop.healing != DEBUGGER_HEALS ||
                        (has_finding(scan, step->number) && stops_for_warnings(scan))))
        stop.reason = DEBUGGER_AT_INVALID_IR;
    else if (fails)
        stop.reason = DEBUGGER_AT_ERROR;
    else
        return false;
    scan->stop = stop;
    return true;
}

/* Reads step `number`, and lets the compiler make it if need be. If it cannot, it says why. */
static bool fetch(Scan *scan, int64_t number, HistoryStep *step) {
    if (number >= history_step_count(scan->history)) {
        debugger_await(scan->debugger, number,
                       (DebuggerLimits){scan->window - 1, heeds_stops(scan), 0});
        scan->window = MIN(scan->window * 2, MAX_WINDOW);
        bool known = has_error(scan, scan->at.number);
        read_errors(scan);
        if (!known && scan->at.number != scan->origin.number && has_error(scan, scan->at.number) &&
            number < history_step_count(scan->history) && stops_at(scan, &scan->at))
            return false;
    }
    if (!debugger_scan_goes_on(scan->debugger, number))
        scan->stop.reason = DEBUGGER_INTERRUPTED;
    else if (history_step(scan->history, number, step))
        return true;
    else
        scan->stop.reason = number < 0 ? DEBUGGER_AT_START : DEBUGGER_AT_END;
    return false;
}

/* Going on, it is the frame of the coming step: at a driver's last step, `finish` has work left. */
static bool choose_frame(Scan *scan) {
    HistoryStep step = scan->at;
    if (scan->move.direction > 0 && !fetch(scan, scan->at.number + 1, &step))
        return false;
    scan->frame = step.frame;
    while (scan->move.motion == DEBUGGER_FINISH_PASS && scan->frame.parent &&
           scan->frame.kind != WIRE_FRAME_PASS &&
           history_frame(scan->history, scan->frame.parent, &scan->frame)) {
    }
    return true;
}

static bool is_outside(const Scan *scan, const HistoryStep *step) {
    HistoryFrame frame = step->frame;
    while (frame.id > scan->frame.id && frame.parent &&
           history_frame(scan->history, frame.parent, &frame)) {
    }
    return frame.id != scan->frame.id;
}

/* A transform op ends with a step of its own, which stands for all of it. */
static bool ends_transform(const HistoryStep *step) {
    return step->frame.kind == WIRE_FRAME_TRANSFORM && step->rule.kind == WIRE_STEP_DRIVER;
}

static bool is_inside_other_transform(const Scan *scan, const HistoryStep *step) {
    HistoryFrame transform;
    const HistoryStep *origin = &scan->origin;
    return history_enclosing(scan->history,
                             ends_transform(step) ? step->frame.parent : step->frame.id,
                             WIRE_FRAME_TRANSFORM, &transform) &&
           !history_frame_holds(scan->history, transform.id,
                                ends_transform(origin) ? origin->frame.parent : origin->frame.id);
}

static bool ends_until(const Scan *scan, const HistoryStep *step) {
    if (scan->move.condition)
        return condition_holds(scan->move.condition, scan->history,
                               debugger_scratch(scan->debugger), step, true);
    if (scan->move.step)
        return step->number >= scan->move.step;
    return step->rule.id != scan->origin.rule.id && step->parent <= scan->origin.parent;
}

static bool arrives(const Scan *scan, const HistoryStep *step) {
    if (is_finish(scan))
        return is_outside(scan, step);
    /* The steps nested in one follow it without a gap, so a parent's number tells the depth. */
    if (scan->move.motion == DEBUGGER_NEXT)
        return step->parent <= scan->origin.parent && !is_inside_other_transform(scan, step);
    if (scan->move.motion == DEBUGGER_UNTIL)
        return ends_until(scan, step);
    if (scan->move.motion == DEBUGGER_GREP)
        return history_grep_hits(scan->history, debugger_scratch(scan->debugger), step->number,
                                 scan->move.regex);
    return scan->move.motion == DEBUGGER_STEP;
}

/* False if what is left of the count is void. `continue N` goes on to the Nth stop. */
static bool move_once(Scan *scan) {
    int direction = scan->move.direction;
    scan->stop = (DebuggerStop){.reason = DEBUGGER_ARRIVED};
    scan->origin = scan->at;
    if (is_finish(scan) && !choose_frame(scan))
        return false;
    HistoryStep step;
    for (int64_t number = scan->at.number + direction; fetch(scan, number, &step);
         number += direction) {
        if (step.frame.auxiliary && !scan->move.auxiliary)
            continue;
        bool arrived = arrives(scan, &step);
        if (!arrived || !is_finish(scan) || direction < 0)
            scan->at = step;
        if (arrived)
            return true;
        if (heeds_stops(scan) && stops_at(scan, &step))
            return scan->move.motion == DEBUGGER_CONTINUE;
    }
    if (scan->move.motion == DEBUGGER_GREP)
        scan->at = scan->origin;
    return false;
}

bool debugger_move(Debugger *debugger, DebuggerMove move, DebuggerStop *stop, GError **error) {
    if (move.direction > 0 && !debugger_apply_choices(debugger, error))
        return false;
    g_autoptr(GHashTable) errors = g_hash_table_new(NULL, NULL);
    Scan scan = {.debugger = debugger,
                 .history = debugger_history(debugger),
                 .move = move,
                 .at = *debugger_step(debugger),
                 .window = 1,
                 .errors = errors};
    read_errors(&scan);
    for (int left = move.count; left > 0; left--) {
        if (!heeds_stops(&scan))
            scan.window = MIN(left, MAX_WINDOW);
        if (!move_once(&scan))
            break;
    }
    /* A failure is explained only once its pass has ended. */
    if (move.direction > 0 && has_error(&scan, scan.at.number) &&
        scan.stop.reason != DEBUGGER_INTERRUPTED)
        debugger_await(debugger, scan.at.number + 1, (DebuggerLimits){0});
    debugger_pause(debugger);
    debugger_seek(debugger, scan.at.number, HISTORY_NONE);
    *stop = scan.stop;
    return true;
}

bool debugger_coming_rewrite(Debugger *debugger, HistoryStep *step) {
    for (int64_t number = debugger_step(debugger)->number + 1;
         debugger_await(debugger, number, (DebuggerLimits){0}) &&
         history_step(debugger_history(debugger), number, step);
         number++)
        if (step->attempt != HISTORY_NONE && !step->frame.auxiliary)
            return true;
    debugger_pause(debugger);
    return false;
}
