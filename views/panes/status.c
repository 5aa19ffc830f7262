#include "views/panes/status.h"

#include "history/explain/mid_pass.h"
#include "views/listing/names.h"

#include <inttypes.h>
#include <signal.h>

enum { SHELL_SIGNAL_BASE = 128, LEAST_NAME_BYTES = 10 };

/* The right end is cut last. */
static void join(ViewLine *line, const ViewLine *right, int columns) {
    if (columns)
        view_line_fit(line, MAX(columns - view_line_width(right), columns / 5));
    view_line_copy(line, right, 0, SIZE_MAX);
}

/* From `first` on, and with an ellipsis for those before it. */
static ViewLine *place_from(const GPtrArray *passes, guint first, const char *symbol) {
    ViewLine *place = view_line_new();
    view_line_add(place, VIEW_PLAIN, "%s", first ? " …" : "");
    for (guint i = first; i < passes->len; i++)
        view_line_add(place, VIEW_PLAIN, "%s%s", i ? " › " : " ", (const char *)passes->pdata[i]);
    if (*symbol)
        view_line_add(place, VIEW_PLAIN, "%s@%s", passes->len ? " › " : " ", symbol);
    return place;
}

/* Where room is short, the input's name goes first, then the outer passes, then the function. */
static void add_place(History *history, const HistoryStep *step, ViewLine *line, int columns) {
    g_autoptr(GPtrArray) passes = history_passes(history, step->frame.id);
    g_autoptr(ViewLine) place = place_from(passes, 0, step->symbol);
    for (guint first = 1; first < passes->len && view_line_width(place) > columns; first++) {
        view_line_free(place);
        place = place_from(passes, first, step->symbol);
    }
    const char *innermost = passes->len ? passes->pdata[passes->len - 1] : NULL;
    if (innermost && view_line_width(place) > columns) {
        const char *end = view_name_end(innermost, (size_t)MAX(columns - 2, LEAST_NAME_BYTES));
        view_line_add(line, VIEW_PLAIN, " %s%s", end == innermost ? "" : "…", end);
        if (*step->symbol && end == innermost &&
            columns - view_line_width(line) >= LEAST_NAME_BYTES)
            view_line_add(line, VIEW_PLAIN, " › @%s", step->symbol);
        return;
    }
    HistoryFrame run = step->frame;
    while (run.parent && history_frame(history, run.parent, &run)) {
    }
    const char *input = basename(*run.name ? run.name : history_path(history));
    if (passes->len == 0 || view_line_width(place) + (int)strlen(input) + 2 <= columns)
        view_line_add(line, VIEW_HEADING, " %s ", input);
    view_line_copy(line, place, 0, SIZE_MAX);
}

static void add_verdict(const Debugger *debugger, int64_t since, ViewLine *line) {
    const HistoryStep *step = debugger_step(debugger);
    if (step->result == HISTORY_CRASHED)
        view_line_add(line, VIEW_ERROR, "✗ crashed");
    else if (mid_pass_at(debugger_history(debugger), debugger_findings(debugger), step))
        view_line_add(line, VIEW_PLAIN, "mid-pass");
    else if (step->verdict == WIRE_INVALID && since != HISTORY_NONE)
        view_line_add(line, VIEW_ERROR, "✗ invalid since %" PRId64, since);
    else if (step->verdict == WIRE_INVALID)
        view_line_add(line, VIEW_ERROR, "✗ invalid");
    else
        view_line_add(line, VIEW_PLAIN, "%s", history_verdict_word(step->verdict));
}

char *view_status_ending(const Debugger *debugger) {
    History *history = debugger_history(debugger);
    int status = history_exit_status(history);
    switch (history_state(history)) {
    case HISTORY_GROWING:
        return NULL;
    case HISTORY_UNFINISHED:
        return g_strdup("the recording is unfinished, and ends here");
    case HISTORY_STOPPED:
        return g_strdup("irstep stopped the compiler");
    default:
        if (debugger_is_imported(debugger) || status < 0)
            return g_strdup("the recording ends here");
        if (status > SHELL_SIGNAL_BASE && status < SHELL_SIGNAL_BASE + NSIG)
            return g_strdup_printf("the compiler died of signal %d (%s)",
                                   status - SHELL_SIGNAL_BASE,
                                   g_strsignal(status - SHELL_SIGNAL_BASE));
        return g_strdup_printf("the compiler exited with status %d", status);
    }
}

static void add_state(Debugger *debugger, ViewLine *line) {
    History *history = debugger_history(debugger);
    const Choices *choices = debugger_choices(debugger);
    HistoryState state = history_state(history);
    if (debugger_is_imported(debugger)) {
        view_line_add(line, VIEW_PLAIN, "imported log");
        return;
    }
    view_line_add(line, VIEW_PLAIN, debugger_live(debugger) ? "live, " : "replay, ");
    if (state == HISTORY_FINISHED)
        view_line_add(line, VIEW_PLAIN, "exit %d", history_exit_status(history));
    else if (state != HISTORY_GROWING)
        view_line_add(line, VIEW_PLAIN, state == HISTORY_STOPPED ? "stopped" : "unfinished");
    else if (!debugger_live(debugger))
        view_line_add(line, VIEW_PLAIN, "growing");
    else if (debugger_is_running(debugger))
        view_line_add(line, VIEW_PLAIN, "running");
    else
        view_line_add(line, VIEW_PLAIN, "paused");
    if (choices->skips->len || choices->disabled->len)
        view_line_add(line, VIEW_PLAIN, ", what-if");
    if (debugger_is_partial(debugger))
        view_line_add(line, VIEW_WARNING, ", partial");
}

void view_status_bar(Debugger *debugger, int64_t invalid_since, ViewLine *line, int columns) {
    History *history = debugger_history(debugger);
    const HistoryStep *step = debugger_step(debugger);
    g_autoptr(ViewLine) right = view_line_new();
    view_line_add(right, VIEW_HEADING, "  step %" PRId64 "/%" PRId64 "%s  ", step->number,
                  history_step_count(history) - 1,
                  history_state(history) == HISTORY_GROWING ? "+" : "");
    add_verdict(debugger, invalid_since, right);
    view_line_add(right, VIEW_PLAIN, "  ");
    add_state(debugger, right);
    view_line_add(right, VIEW_PLAIN, " ");
    add_place(history, step, line, columns - view_line_width(right));
    join(line, right, columns);
    view_line_accent(line, 0, SIZE_MAX, VIEW_BAR);
}

void view_status_step(const HistoryStep *step, ViewLine *line, int columns) {
    g_autofree char *title = history_step_title(step);
    g_autofree char *shorter = view_short_name(title);
    view_line_add(line, VIEW_HEADING, "%sstep %" PRId64, columns ? " " : "", step->number);
    bool is_pattern = step->rule.kind == WIRE_STEP_PATTERN;
    if (is_pattern && !*step->rule.name)
        view_line_add(line, VIEW_PLAIN, "  %s", shorter);
    else
        view_line_add(line, VIEW_PLAIN, "  %s %s", history_kind_word(step->rule.kind),
                      is_pattern ? shorter
                                 : (step->rule.kind == WIRE_STEP_LOAD ? basename(title) : title));

    g_autoptr(ViewLine) right = view_line_new();
    if (step->parent != HISTORY_NONE)
        view_line_add(right, VIEW_PLAIN, "  inside %" PRId64, step->parent);
    if (step->undone_by != HISTORY_NONE)
        view_line_add(right, VIEW_HEADING, "  ↩ rolled back at %" PRId64, step->undone_by);
    if (step->location.line && history_step_kind(step->rule.kind)->has_root)
        view_line_add(right->text->len ? line : right, VIEW_PLAIN, "  %s:%u:%u",
                      basename(step->location.file), step->location.line, step->location.column);
    view_line_add(right, VIEW_PLAIN, "%s", columns ? " " : "");
    if (columns && view_line_width(line) + view_line_width(right) > columns &&
        step->parent == HISTORY_NONE && step->undone_by == HISTORY_NONE)
        view_line_fit(right, 0);
    join(line, right, columns);
}

char *view_status_activity(const Debugger *debugger) {
    HistoryRule rule;
    if (!debugger_running_rule(debugger, &rule))
        return NULL;
    g_autofree char *title = history_rule_title(&rule);
    g_autofree char *name = view_short_name(title);
    return g_strdup_printf("running %s on %s", name, rule.op_name);
}
