/* The commands that move in time. Live or replayed, each one scans the recording's steps. */
#include "history/store/evidence.h"
#include "views/breakpoints.h"
#include "views/panes/browser.h"
#include "views/drive.h"
#include "views/commands/handlers.h"
#include "views/term/keys.h"
#include "views/panes/status.h"

/* How far a live compiler may run ahead of a scan. It doubles, so that a near breakpoint costs
 * little overshoot and a far one few round trips. */
enum { MAX_WINDOW = 1 << 14 };

typedef struct Trip Trip;

struct Trip {
    ViewSession *session;
    int direction;
    HistoryStep at;
    /* Where it ends if nothing stops it: at `step`, or just before if it is `beyond`. */
    bool (*arrives)(const Trip *trip, const HistoryStep *step);
    bool beyond;
    bool heeds_stops;
    HistoryStep origin;
    HistoryFrame frame;
    bool cut_short;

    int64_t window;
    GHashTable *errors; /* the steps at which the compiler emitted one */
    int64_t errors_read;
};

static bool has_error(const Trip *trip, int64_t step) {
    return g_hash_table_contains(trip->errors, GUINT_TO_POINTER((guint)step));
}

/* An error that a pass emits after its last step is put on that step later, so it is read again. */
static void read_errors(Trip *trip) {
    History *history = trip->session->history;
    int64_t last = history_step_count(history) - 1;
    g_autoptr(GArray) found = history_diagnostics(history, trip->errors_read, last);
    for (guint i = 0; i < found->len; i++) {
        const HistoryDiagnostic *diagnostic = &g_array_index(found, HistoryDiagnostic, i);
        if (diagnostic->severity == WIRE_ERROR && !diagnostic->from_verifier)
            g_hash_table_add(trip->errors, GUINT_TO_POINTER((guint)diagnostic->step));
    }
    trip->errors_read = last;
}

/* The verdict of the last step before `number` that has one: a conversion's own steps have none. */
static WireVerdict verdict_before(History *history, int64_t number) {
    HistoryStep step;
    while (history_step(history, --number, &step))
        if (step.verdict != WIRE_PENDING)
            return step.verdict;
    return WIRE_PENDING;
}

static bool stops_at(Trip *trip, const HistoryStep *step) {
    ViewSession *session = trip->session;
    const ViewBreakpoint *hit =
        view_breakpoints_hit(session->breakpoints, session->history, session->spare, step);
    bool breaks = step->verdict == WIRE_INVALID &&
                  (step->rule.kind == WIRE_STEP_LOAD ||
                   verdict_before(session->history, step->number) != WIRE_INVALID);
    /* An error on invalid IR is the verifier's again, unless it ends a conversion. */
    bool fails = has_error(trip, step->number) &&
                 (step->verdict != WIRE_INVALID || step->frame.kind == WIRE_FRAME_CONVERSION);
    if (hit)
        view_say(session, "breakpoint %u: %s", hit->number, hit->text);
    else if (breaks)
        view_say(session, "stopped: the IR is invalid after this step");
    else if (fails)
        view_say(session, "stopped: the compiler reported an error");
    else
        return false;
    return true;
}

static void say_interrupted(ViewSession *session) {
    view_drive_pause(session);
    g_autofree char *activity = view_drive_activity(session);
    if (activity)
        view_say(session, "interrupted; the compiler is still %s. 'gdb' shows where", activity);
    else
        view_say(session, "interrupted");
}

/* A misspelt name would otherwise pass for proof that a pattern is innocent. */
static void say_unused(ViewSession *session) {
    const GPtrArray *all = view_breakpoints_all(session->breakpoints);
    for (guint i = 0; i < all->len; i++) {
        const ViewBreakpoint *breakpoint = all->pdata[i];
        if (breakpoint->enabled && breakpoint->match && !breakpoint->met)
            view_say(session, "no step on the way met breakpoint %u: %s", breakpoint->number,
                     breakpoint->text);
    }
    const GPtrArray *disabled = session->choices.disabled;
    for (guint i = 0; i < disabled->len && !session->choices_pending; i++)
        if (!view_pattern_is_known(session->history, disabled->pdata[i]))
            view_say(session, "this run tried no pattern %s, so disabling it changed nothing",
                     (const char *)disabled->pdata[i]);
}

static void say_ended(const Trip *trip) {
    g_autofree char *ending = view_status_ending(trip->session);
    if (ending && trip->heeds_stops)
        say_unused(trip->session);
    if (ending)
        view_say(trip->session, "last step: %s", ending);
}

/* Reads step `number`, and lets the compiler make it if need be. */
static bool fetch(Trip *trip, int64_t number, HistoryStep *step) {
    ViewSession *session = trip->session;
    if (number >= history_step_count(session->history)) {
        view_drive_reach(session, number, number + trip->window - 1, trip->heeds_stops);
        trip->window = MIN(trip->window * 2, MAX_WINDOW);
        bool known = has_error(trip, trip->at.number);
        if (trip->heeds_stops)
            read_errors(trip);
        if (!known && trip->at.number != trip->origin.number && has_error(trip, trip->at.number) &&
            number < history_step_count(session->history) && stops_at(trip, &trip->at))
            return false;
    }
    if (!view_pulse(session, "step %" PRId64, number))
        say_interrupted(session);
    else if (history_step(session->history, number, step))
        return true;
    else if (number < 0)
        view_say(session, "first step");
    else
        say_ended(trip);
    return false;
}

static void run_leg(Trip *trip) {
    trip->origin = trip->at;
    HistoryStep step;
    for (int64_t number = trip->at.number + trip->direction; fetch(trip, number, &step);
         number += trip->direction) {
        if (step.frame.auxiliary && !trip->session->options.auxiliary)
            continue;
        bool arrives = trip->arrives && trip->arrives(trip, &step);
        if (arrives && trip->beyond)
            return;
        trip->at = step;
        if (arrives)
            return;
        if (trip->heeds_stops && stops_at(trip, &step)) {
            trip->cut_short = trip->arrives != NULL;
            return;
        }
    }
    trip->cut_short = true;
}

static void point_at_findings(ViewSession *session) {
    g_autoptr(GPtrArray) findings = view_findings_to_explain(session);
    guint errors = 0;
    for (guint i = 0; i < findings->len; i++)
        errors += ((const HistoryFinding *)findings->pdata[i])->is_error;
    guint warnings = findings->len - errors;
    const char *key = view_keys_first(session->keys, "why");
    if (errors + warnings == 0 || session->message->len == 0 ||
        (session->step.verdict != WIRE_INVALID && !view_browser_has_error(session) &&
         session->step.number != history_step_count(session->history) - 1))
        return;
    g_string_append_printf(session->message, "; '%s' explains %u %s%s",
                           key && session->front ? key : "why", errors ? errors : warnings,
                           errors ? "error" : "warning",
                           (errors ? errors : warnings) > 1 ? "s" : "");
}

/* `prepare` (or NULL) sets up each leg from where the last one ended. */
static bool travel(ViewSession *session, Trip trip, int legs, void (*prepare)(Trip *trip),
                   GError **error) {
    if (trip.direction > 0 && !view_apply_choices(session, error))
        return false;
    g_autoptr(GHashTable) errors = g_hash_table_new(NULL, NULL);
    trip.session = session;
    trip.at = session->step;
    trip.errors = errors;
    trip.window = 1;
    if (trip.heeds_stops)
        read_errors(&trip);
    size_t said = session->message->len;
    for (; legs > 0 && !trip.cut_short; legs--) {
        g_string_truncate(session->message, said);
        if (prepare)
            prepare(&trip);
        if (!trip.heeds_stops)
            trip.window = MIN(legs, MAX_WINDOW);
        if (!trip.cut_short)
            run_leg(&trip);
    }
    /* A failure is explained only once its pass has ended. */
    if (trip.direction > 0 && has_error(&trip, trip.at.number) && !session->interrupted)
        view_drive_reach(session, trip.at.number + 1, trip.at.number + 1, false);
    view_drive_pause(session);
    if (!trip.arrives)
        view_browser_remember_jump(session);
    if (view_show(session, trip.at.number, HISTORY_NONE))
        point_at_findings(session);
    return true;
}

static bool any_step(const Trip *trip, const HistoryStep *step) {
    (void)trip;
    (void)step;
    return true;
}

bool view_do_step(ViewSession *session, const ViewCall *call, GError **error) {
    return travel(session, (Trip){.direction = call->command->variant, .arrives = any_step},
                  call->count, NULL, error);
}

/* The steps nested in one follow it without a gap, so a parent's number tells the depth. */
static bool is_not_deeper(const Trip *trip, const HistoryStep *step) {
    return step->parent <= trip->origin.parent;
}

bool view_do_next(ViewSession *session, const ViewCall *call, GError **error) {
    Trip trip = {
        .direction = call->command->variant, .arrives = is_not_deeper, .heeds_stops = true};
    return travel(session, trip, call->count, NULL, error);
}

bool view_do_continue(ViewSession *session, const ViewCall *call, GError **error) {
    return travel(session, (Trip){.direction = call->command->variant, .heeds_stops = true},
                  call->count, NULL, error);
}

static bool is_outside(const Trip *trip, const HistoryStep *step) {
    HistoryFrame frame = step->frame;
    while (frame.id > trip->frame.id && frame.parent &&
           history_frame(trip->session->history, frame.parent, &frame)) {
    }
    return frame.id != trip->frame.id;
}

/* Going on, it is the frame of the coming step: at a driver's last step, `finish` has work left. */
static void choose_frame(Trip *trip, bool pass_only) {
    HistoryStep step = trip->at;
    trip->origin = trip->at;
    if (trip->direction > 0 && !fetch(trip, trip->at.number + 1, &step)) {
        trip->cut_short = true;
        return;
    }
    trip->frame = step.frame;
    while (trip->frame.parent && pass_only && trip->frame.kind != WIRE_FRAME_PASS &&
           history_frame(trip->session->history, trip->frame.parent, &trip->frame)) {
    }
}

static void choose_innermost(Trip *trip) {
    choose_frame(trip, false);
}

static void choose_pass(Trip *trip) {
    choose_frame(trip, true);
}

bool view_do_finish(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool pass_only = view_take_flag(&rest, "pass");
    gint64 count = 1;
    if (*rest && !g_ascii_string_to_signed(rest, 10, 1, G_MAXINT, &count, NULL))
        return view_fail_usage(call, error);
    int direction = call->command->variant;
    Trip trip = {.direction = direction,
                 .arrives = is_outside,
                 .beyond = direction > 0,
                 .heeds_stops = true};
    view_browser_remember_jump(session);
    return travel(session, trip, (int)count, pass_only ? choose_pass : choose_innermost, error);
}

/* Reads a step's number or "last", and lets the compiler run that far. */
static bool reach_step(ViewSession *session, const char *word, int64_t *number, GError **error) {
    gint64 wanted = INT64_MAX;
    if (g_str_equal(word, "last") ||
        g_ascii_string_to_signed(word, 10, 0, INT64_MAX, &wanted, NULL))
        view_drive_reach(session, wanted, wanted, false);
    if (session->interrupted) {
        say_interrupted(session);
        *number = history_last_step(session->history);
        return true;
    }
    return history_parse_step(session->history, word, number, error);
}

bool view_do_goto(ViewSession *session, const ViewCall *call, GError **error) {
    int64_t number =
        g_str_equal(call->rest, "last") ? INT64_MAX : g_ascii_strtoll(call->rest, NULL, 10);
    if ((number > session->step.number && !view_apply_choices(session, error)) ||
        !reach_step(session, call->rest, &number, error))
        return false;
    view_browser_remember_jump(session);
    return view_show(session, number, HISTORY_NONE);
}

bool view_do_diff(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    g_autofree char *first = view_take_word(&rest);
    int64_t from = HISTORY_NONE;
    int64_t to = session->step.number;
    return (!*first || reach_step(session, first, &from, error)) &&
           (!*rest || reach_step(session, rest, &to, error)) && view_show(session, to, from);
}
