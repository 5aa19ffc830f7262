#include "views/panes/status.h"

#include "views/match.h"
#include "views/panes/browser.h"
#include "views/panes/report.h"
#include "views/term/keys.h"

enum { SHELL_SIGNAL_BASE = 128 };

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The right end is cut last. */
static void join(ViewLine *line, const ViewLine *right, int columns) {
    if (columns)
        view_line_fit(line, MAX(columns - view_line_width(right), columns / 5));
    view_line_copy(line, right, 0, SIZE_MAX);
}

/* Where room is short, the passes matter more than the input's name. */
static void add_place(ViewSession *session, ViewLine *line, int columns) {
    g_autoptr(ViewLine) place = view_line_new();
    g_autoptr(GPtrArray) passes = history_passes(session->history, session->step.frame.id);
    for (guint i = 0; i < passes->len; i++)
        view_line_add(place, VIEW_PLAIN, "%s%s", i ? " › " : " ", (const char *)passes->pdata[i]);
    if (*session->step.symbol)
        view_line_add(place, VIEW_PLAIN, "%s@%s", passes->len ? " › " : " ", session->step.symbol);
    HistoryFrame run = session->step.frame;
    while (run.parent && history_frame(session->history, run.parent, &run)) {
    }
    const char *input = base_name(*run.name ? run.name : history_path(session->history));
    if (passes->len == 0 || view_line_width(place) + (int)strlen(input) + 2 <= columns)
        view_line_add(line, VIEW_HEADING, " %s ", input);
    view_line_copy(line, place, 0, SIZE_MAX);
}

static void add_verdict(ViewSession *session, ViewLine *line) {
    const HistoryStep *step = &session->step;
    int64_t since = view_browser_invalid_since(session);
    if (step->result == HISTORY_CRASHED)
        view_line_add(line, VIEW_ERROR, "✗ crashed");
    else if (step->verdict == WIRE_INVALID && since != HISTORY_NONE)
        view_line_add(line, VIEW_ERROR, "✗ invalid since %" PRId64, since);
    else if (step->verdict == WIRE_INVALID)
        view_line_add(line, VIEW_ERROR, "✗ invalid");
    else
        view_line_add(line, VIEW_PLAIN, "%s", history_verdict_word(step->verdict));
}

char *view_status_ending(ViewSession *session) {
    int status = history_exit_status(session->history);
    switch (history_state(session->history)) {
    case HISTORY_GROWING:
        return NULL;
    case HISTORY_UNFINISHED:
        return g_strdup("the recording is unfinished, and ends here");
    case HISTORY_STOPPED:
        return g_strdup("irstep stopped the compiler");
    default:
        if (session->imported || status < 0)
            return g_strdup("the recording ends here");
        if (status > SHELL_SIGNAL_BASE && status < SHELL_SIGNAL_BASE + NSIG)
            return g_strdup_printf("the compiler died of signal %d (%s)",
                                   status - SHELL_SIGNAL_BASE,
                                   g_strsignal(status - SHELL_SIGNAL_BASE));
        return g_strdup_printf("the compiler exited with status %d", status);
    }
}

static void add_state(ViewSession *session, ViewLine *line) {
    HistoryState state = history_state(session->history);
    if (session->imported) {
        view_line_add(line, VIEW_PLAIN, "imported log");
        return;
    }
    view_line_add(line, VIEW_PLAIN, session->run ? "live, " : "replay, ");
    if (state == HISTORY_FINISHED)
        view_line_add(line, VIEW_PLAIN, "exit %d", history_exit_status(session->history));
    else if (state != HISTORY_GROWING)
        view_line_add(line, VIEW_PLAIN, state == HISTORY_STOPPED ? "stopped" : "unfinished");
    else if (!session->run)
        view_line_add(line, VIEW_PLAIN, "growing");
    else if (session->compiler->status(session->run).state == VIEW_RUNNING)
        view_line_add(line, VIEW_PLAIN, "running");
    else
        view_line_add(line, VIEW_PLAIN, "paused");
    if (session->choices.skips->len || session->choices.disabled->len)
        view_line_add(line, VIEW_PLAIN, ", what-if");
    if (session->partial)
        view_line_add(line, VIEW_WARNING, ", partial");
}

void view_status_bar(ViewSession *session, ViewLine *line) {
    g_autoptr(ViewLine) right = view_line_new();
    view_line_add(right, VIEW_HEADING, "  step %" PRId64 "/%" PRId64 "%s  ", session->step.number,
                  history_step_count(session->history) - 1,
                  history_state(session->history) == HISTORY_GROWING ? "+" : "");
    add_verdict(session, right);
    view_line_add(right, VIEW_PLAIN, "  ");
    add_state(session, right);
    view_line_add(right, VIEW_PLAIN, " ");
    add_place(session, line, session->width - view_line_width(right));
    join(line, right, session->width);
    view_line_accent(line, 0, SIZE_MAX, VIEW_BAR);
}

void view_status_step(ViewSession *session, ViewLine *line, int columns) {
    const HistoryStep *step = &session->step;
    g_autofree char *title = history_step_title(step);
    g_autofree char *shorter = view_short_name(title);
    view_line_add(line, VIEW_HEADING, "%sstep %" PRId64, columns ? " " : "", step->number);
    bool is_pattern = step->rule.kind == WIRE_STEP_PATTERN;
    if (is_pattern && !*step->rule.name)
        view_line_add(line, VIEW_PLAIN, "  %s", shorter);
    else
        view_line_add(line, VIEW_PLAIN, "  %s %s", history_kind_word(step->rule.kind),
                      is_pattern ? shorter
                                 : (step->rule.kind == WIRE_STEP_LOAD ? base_name(title) : title));

    g_autoptr(ViewLine) right = view_line_new();
    if (step->parent != HISTORY_NONE)
        view_line_add(right, VIEW_PLAIN, "  inside %" PRId64, step->parent);
    if (step->undone_by != HISTORY_NONE)
        view_line_add(right, VIEW_HEADING, "  ↩ rolled back at %" PRId64, step->undone_by);
    if (step->location.line && history_step_kind(step->rule.kind)->has_root)
        view_line_add(right->text->len ? line : right, VIEW_PLAIN, "  %s:%u:%u",
                      base_name(step->location.file), step->location.line, step->location.column);
    view_line_add(right, VIEW_PLAIN, "%s", columns ? " " : "");
    if (columns && view_line_width(line) + view_line_width(right) > columns &&
        step->parent == HISTORY_NONE && step->undone_by == HISTORY_NONE)
        view_line_fit(right, 0);
    join(line, right, columns);
}

void view_status_hints(ViewSession *session, ViewLine *line) {
    static const char *const hints[VIEW_PANE_COUNT][13] = {
        [VIEW_PANE_STEPS] = {"help", "open", "fold", "focus", "step", "back", "continue", "close"},
        [VIEW_PANE_IR] = {"help", "step", "back", "continue", "why", "focus", "prompt", "close",
                          "blame", "details", "definition", "toggle split"},
        [VIEW_PANE_REPORT] = {"help", "open", "close", "focus", "toggle zoom"},
    };
    for (const char *const *command = hints[session->focus]; *command; command++) {
        const char *key = view_keys_first(session->keys, *command);
        const char *space = strrchr(*command, ' ');
        bool quits = !view_report_is_open(session) && g_str_equal(*command, "close");
        const char *word = space ? space + 1 : *command;
        word = quits ? "quit" : word;
        if (!key || view_line_width(line) + (int)(strlen(key) + strlen(word)) + 3 > session->width)
            continue;
        view_line_add(line, VIEW_HEADING, " %s", key);
        view_line_add(line, VIEW_DIM, " %s ", word);
    }
}
