#include "views/panes/steps.h"

#include "history/store/bookmarks.h"
#include "views/panes/browser.h"
#include "views/panes/step_tree.h"

enum { FILTER_BATCH = 4096, MAX_NESTING_SHOWN = 8 };

struct ViewSteps {
    ViewTree tree;
    ViewTreeRow selected;
    bool on_heading; /* the user chose `selected`; otherwise it follows the step on show */
    ViewTreeRow top; /* of the last drawing */
};

ViewSteps *view_steps_new(void) {
    ViewSteps *pane = g_new0(ViewSteps, 1);
    view_tree_init(&pane->tree);
    return pane;
}

void view_steps_free(ViewSteps *pane) {
    view_tree_clear(&pane->tree);
    g_free(pane);
}

static void refilter(ViewTree *tree) {
    g_array_set_size(tree->matches, 0);
    tree->filtered = 0;
}

void view_steps_reset(ViewSteps *pane) {
    g_hash_table_remove_all(pane->tree.toggled_frames);
    g_hash_table_remove_all(pane->tree.folded_steps);
    refilter(&pane->tree);
}

void view_steps_follow(ViewSession *session) {
    session->steps->on_heading = false;
}

/* Catches up with the recording and the options. False if no step is listed. */
static bool update(ViewSession *session) {
    ViewSteps *pane = session->steps;
    ViewTree *tree = &pane->tree;
    tree->history = session->history;
    if (tree->auxiliary != session->options.auxiliary)
        refilter(tree);
    tree->auxiliary = session->options.auxiliary;
    view_tree_filter_more(tree, INT64_MAX);
    return pane->on_heading || view_tree_find(tree, session->step.number, &pane->selected);
}

int64_t view_steps_filter(ViewSession *session, ViewMatch *match) {
    ViewTree *tree = &session->steps->tree;
    update(session);
    view_steps_follow(session);
    /* The screen may be drawn meanwhile, so the work is done on a copy. */
    ViewTree next = *tree;
    next.filter = g_ptr_array_new();
    next.matches = g_array_new(FALSE, FALSE, sizeof(int64_t));
    next.filtered = 0;
    if (match) {
        g_ptr_array_extend(next.filter, tree->filter, NULL, NULL);
        g_ptr_array_add(next.filter, match);
    }
    while (view_tree_filter_more(&next, FILTER_BATCH) &&
           view_pulse(session, "filtering step %" PRId64, next.filtered)) {
    }
    g_ptr_array_unref(next.filter);
    g_array_unref(tree->matches);
    tree->matches = next.matches;
    tree->filtered = next.filtered;
    if (match)
        g_ptr_array_add(tree->filter, match);
    if (!match || session->interrupted)
        g_ptr_array_set_size(tree->filter, 0);
    return tree->filter->len ? tree->matches->len : history_step_count(session->history);
}

static bool same_row(ViewTreeRow a, ViewTreeRow b) {
    return a.step == b.step && a.frame == b.frame;
}

static int headings_above(const ViewTree *tree, uint32_t id) {
    int count = 0;
    for (HistoryFrame frame = {.parent = id};
         frame.parent && history_frame(tree->history, frame.parent, &frame);)
        count += view_tree_has_heading(tree, &frame);
    return count;
}

/* The gravest sign that the steps in [first, end) have earned. */
static void add_sign(ViewSession *session, int64_t first, int64_t end, const HistoryStep *step,
                     ViewLine *line) {
    bool error = step && (step->verdict == WIRE_INVALID || step->result == HISTORY_CRASHED);
    bool warning = false;
    bool noted = false;
    for (guint i = 0; i < session->findings->len; i++) {
        const HistoryFinding *finding = session->findings->pdata[i];
        int64_t anchor = history_finding_anchor(finding);
        *(finding->is_error ? &error : &warning) |= anchor >= first && anchor < end;
    }
    for (guint i = 0; i < session->bookmarks->len; i++) {
        int64_t at = g_array_index(session->bookmarks, HistoryBookmark, i).step;
        noted |= at >= first && at < end;
    }
    if (error || warning)
        view_line_add(line, error ? VIEW_ERROR : VIEW_WARNING, error ? "✗" : "!");
    else if (step && step->result == HISTORY_ROLLED_BACK)
        view_line_add(line, VIEW_MARKED, "↩");
    else
        view_line_add(line, VIEW_NOTE, noted ? "•" : " ");
}

static int number_columns(const ViewSession *session) {
    return g_snprintf(NULL, 0, "%" PRId64, history_step_count(session->history) - 1);
}

static void describe_heading(ViewSession *session, const HistoryFrame *frame, ViewLine *line) {
    static const char *const words[] = {[WIRE_FRAME_AUXILIARY] = "auxiliary run",
                                        [WIRE_FRAME_GREEDY] = "greedy driver",
                                        [WIRE_FRAME_CONVERSION] = "conversion",
                                        [WIRE_FRAME_WALK] = "walk driver"};
    const ViewTree *tree = &session->steps->tree;
    bool folded = view_tree_is_folded(tree, frame);
    int64_t end = view_tree_frame_end(tree, frame);
    add_sign(session, frame->first_step, folded ? end : 0, NULL, line);
    view_line_repeat(line, VIEW_PLAIN, " ",
                     number_columns(session) + 1 + headings_above(tree, frame->parent));
    view_line_add(line, VIEW_DIM, folded ? "▸ " : "▾ ");
    if (frame->kind == WIRE_FRAME_PASS)
        view_line_add(line, VIEW_HEADING, "%s", frame->name);
    else
        view_line_add(line, VIEW_DIM, "%s%s%s",
                      frame->kind == WIRE_FRAME_CONVERSION ? frame->name : "",
                      frame->kind == WIRE_FRAME_CONVERSION ? " " : "", words[frame->kind]);
    if (*frame->symbol)
        view_line_add(line, VIEW_SYMBOL, " @%s", frame->symbol);
    if (frame->outcome == WIRE_OUTCOME_FAILURE)
        view_line_add(line, VIEW_ERROR,
                      frame->kind == WIRE_FRAME_GREEDY ? ", not converged" : ", failed");
    if (folded)
        view_line_add(line, VIEW_DIM, " (%" PRId64 ")", end - frame->first_step);
}

static void describe_rule(const HistoryStep *step, ViewLine *line, int columns) {
    const HistoryRule *rule = &step->rule;
    ViewRole role = step->result == HISTORY_ROLLED_BACK ? VIEW_DIM : VIEW_PLAIN;
    if (rule->kind == WIRE_STEP_PATTERN) {
        g_autofree char *name = view_short_name(*rule->name ? rule->name : rule->cxx_symbol);
        /* Where room is short, the op says more than a template's arguments. */
        char *arguments = strchr(name, '<');
        bool cut = arguments &&
                   view_line_width(line) + (int)(strlen(name) + strlen(rule->op_name)) >= columns;
        if (cut)
            *arguments = '\0';
        view_line_add(line, role, "%s%s", *name ? name : "unnamed pattern", cut ? "<…>" : "");
        view_line_add(line, VIEW_DIM, " %s", rule->op_name);
        return;
    }
    if (rule->kind != WIRE_STEP_DRIVER)
        view_line_add(line, role, "%s ", history_kind_word(rule->kind));
    g_autofree char *title = history_step_title(step);
    const char *slash = rule->kind == WIRE_STEP_LOAD ? strrchr(title, '/') : NULL;
    if (rule->kind == WIRE_STEP_DRIVER)
        view_line_add(line, VIEW_NOTE, "%s", title);
    else
        view_line_add(line, rule->kind == WIRE_STEP_PASS ? VIEW_HEADING : VIEW_DIM, "%s",
                      slash ? slash + 1 : title);
    if (rule->kind == WIRE_STEP_LOAD && step->frame.run > 0)
        view_line_add(line, VIEW_DIM, ", run %u", step->frame.run);
    if (rule->kind == WIRE_STEP_PASS && *step->symbol)
        view_line_add(line, VIEW_SYMBOL, " @%s", step->symbol);
}

static void describe_step(ViewSession *session, const HistoryStep *step, ViewLine *line,
                          int columns) {
    const ViewTree *tree = &session->steps->tree;
    add_sign(session, step->number, step->number + 1, step, line);
    view_line_add(line, VIEW_DIM, "%*" PRId64 " ", number_columns(session), step->number);
    view_line_repeat(line, VIEW_PLAIN, " ", headings_above(tree, step->frame.id));
    HistoryStep outer = *step;
    for (int depth = 0;
         depth < MAX_NESTING_SHOWN && history_step(tree->history, outer.parent, &outer); depth++)
        view_line_add(line, VIEW_DIM, "│ ");
    if (view_tree_has_children(tree, step->number))
        view_line_add(line, VIEW_DIM,
                      ir_set_has(tree->folded_steps, (uint32_t)step->number) ? "▸ " : "▾ ");
    if (step->result == HISTORY_CRASHED)
        view_line_add(line, VIEW_ERROR, "crash: ");
    describe_rule(step, line, columns);
    for (guint i = 0; i < session->bookmarks->len; i++) {
        const HistoryBookmark *note = &g_array_index(session->bookmarks, HistoryBookmark, i);
        if (note->step == step->number)
            view_line_add(line, VIEW_NOTE, " • %s", note->text);
    }
}

static void describe(ViewSession *session, ViewTreeRow row, ViewLine *line, int columns) {
    HistoryFrame frame;
    HistoryStep step;
    if (row.frame && history_frame(session->history, row.frame, &frame))
        describe_heading(session, &frame, line);
    else if (history_step(session->history, row.step, &step))
        describe_step(session, &step, line, columns);
}

/* The rows in view: as last time if the selection is among them with a row to spare. */
static GArray *window(ViewSession *session, int height) {
    ViewSteps *pane = session->steps;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ViewTreeRow));
    if (!update(session))
        return rows;
    int above = -1;
    int wanted = -1;
    ViewTreeRow row = pane->selected;
    do {
        g_array_prepend_val(rows, row);
        above++;
        wanted = same_row(row, pane->top) ? above : wanted;
    } while (above < height && view_tree_move(&pane->tree, &row, -1));
    int below = 0;
    for (row = pane->selected; below < height && view_tree_move(&pane->tree, &row, 1); below++)
        g_array_append_val(rows, row);
    int margin = height >= 3;
    wanted = wanted < 0 ? height / 2 : CLAMP(wanted, margin, height - 1 - margin);
    wanted = MIN(above, MAX(wanted, height - 1 - below));
    g_array_remove_range(rows, 0, (guint)(above - wanted));
    g_array_set_size(rows, MIN(rows->len, (guint)height));
    pane->top = g_array_index(rows, ViewTreeRow, 0);
    return rows;
}

static void title(ViewSession *session, ViewLine *left, ViewLine *right) {
    const ViewTree *tree = &session->steps->tree;
    view_line_add(left, VIEW_HEADING, "Steps");
    for (guint i = 0; i < tree->filter->len; i++)
        view_line_add(left, VIEW_WARNING, "%s %s", i ? "," : ":",
                      ((const ViewMatch *)tree->filter->pdata[i])->text);
    if (session->findings->len)
        view_line_add(right, VIEW_WARNING, "%u finding%s", session->findings->len,
                      session->findings->len == 1 ? "" : "s");
}

static void draw(ViewSession *session, GPtrArray *canvas, ViewRect body) {
    g_autoptr(GArray) rows = window(session, body.height);
    for (guint i = 0; i < rows->len; i++) {
        ViewTreeRow row = g_array_index(rows, ViewTreeRow, i);
        bool selected = same_row(row, session->steps->selected) &&
                        (session->focus == VIEW_PANE_STEPS || row.frame ||
                         !session->steps->tree.filter->len || row.step == session->step.number);
        g_autoptr(ViewLine) line = view_line_new();
        view_line_add(line, VIEW_HEADING, selected ? "▌" : " ");
        describe(session, row, line, body.width);
        view_line_fit(line, body.width);
        if (selected)
            view_line_accent(line, 0, SIZE_MAX,
                             session->focus == VIEW_PANE_STEPS ? VIEW_SELECTED : VIEW_HEADING);
        if (session->focus == VIEW_PANE_STEPS)
            view_line_accent_matches(line, session->search);
        view_canvas_put(canvas, body, (int)i, line);
    }
}

static void select_row(ViewSession *session, ViewTreeRow row) {
    if (!row.frame && row.step != session->step.number)
        view_show(session, row.step, HISTORY_NONE);
    session->steps->selected = row;
    session->steps->on_heading = row.frame != 0;
}

static void move(ViewSession *session, int count) {
    if (!update(session))
        return;
    ViewTreeRow row = session->steps->selected;
    for (int left = ABS(count); left > 0 && view_pulse(session, "moving") &&
                                view_tree_move(&session->steps->tree, &row, count > 0 ? 1 : -1);)
        left--;
    select_row(session, row);
}

static bool find_edge(ViewSession *session, int direction, ViewTreeRow *row) {
    const ViewTree *tree = &session->steps->tree;
    if (!update(session) ||
        !view_tree_find(tree, direction < 0 ? 0 : history_step_count(session->history) - 1, row))
        return false;
    while (direction < 0 && view_tree_move(tree, row, -1)) {
    }
    return true;
}

static void edge(ViewSession *session, int direction) {
    ViewTreeRow row;
    if (find_edge(session, direction, &row))
        select_row(session, row);
}

static void click(ViewSession *session, int column, int row) {
    (void)column;
    g_autoptr(GArray) rows = window(session, view_body(session, VIEW_PANE_STEPS).height);
    if ((guint)row < rows->len)
        select_row(session, g_array_index(rows, ViewTreeRow, row));
}

static bool search(ViewSession *session, int direction) {
    if (!update(session))
        return false;
    ViewTreeRow row = session->steps->selected;
    for (int turns = 0; turns < 2 && view_pulse(session, "searching step %" PRId64, row.step);) {
        if (!view_tree_move(&session->steps->tree, &row, direction))
            turns += find_edge(session, -direction, &row) ? 1 : 2;
        g_autoptr(ViewLine) line = view_line_new();
        describe(session, row, line, G_MAXINT);
        if (g_regex_match(session->search, line->text->str, 0, NULL)) {
            select_row(session, row);
            return true;
        }
    }
    return false;
}

static void toggle(GHashTable *set, uint32_t key) {
    if (!g_hash_table_remove(set, GUINT_TO_POINTER(key)))
        g_hash_table_add(set, GUINT_TO_POINTER(key));
}

/* A step with nothing nested in it folds what it lies in. */
static bool fold_selected(ViewSession *session) {
    ViewSteps *pane = session->steps;
    ViewTree *tree = &pane->tree;
    HistoryStep step;
    if (!history_step(session->history, pane->selected.step, &step))
        return false;
    bool is_parent = view_tree_has_children(tree, step.number);
    if (!pane->selected.frame && !tree->filter->len && (is_parent || step.parent != HISTORY_NONE)) {
        toggle(tree->folded_steps, (uint32_t)(is_parent ? step.number : step.parent));
        return true;
    }
    HistoryFrame frame = {.parent = pane->selected.frame ? pane->selected.frame : step.frame.id};
    do
        if (!frame.parent || !history_frame(session->history, frame.parent, &frame))
            return false;
    while (!view_tree_has_heading(tree, &frame));
    toggle(tree->toggled_frames, frame.id);
    return true;
}

bool view_steps_fold(ViewSession *session, bool all, GError **error) {
    ViewTree *tree = &session->steps->tree;
    if (!all)
        return (update(session) && fold_selected(session)) ||
               error_fail(error, "nothing here can be folded");
    tree->passes_folded = !tree->passes_folded;
    g_hash_table_remove_all(tree->toggled_frames);
    g_hash_table_remove_all(tree->folded_steps);
    view_steps_follow(session);
    return true;
}

/* As in a file tree, left folds and right unfolds. */
static void shift(ViewSession *session, int count) {
    ViewSteps *pane = session->steps;
    HistoryFrame frame;
    if (!update(session))
        return;
    bool folded = pane->selected.frame
                      ? history_frame(session->history, pane->selected.frame, &frame) &&
                            view_tree_is_folded(&pane->tree, &frame)
                      : ir_set_has(pane->tree.folded_steps, (uint32_t)pane->selected.step);
    if (folded == (count > 0))
        fold_selected(session);
}

/* A heading opens as all that its frame changed. */
static bool open_row(ViewSession *session, GError **error) {
    (void)error;
    ViewSteps *pane = session->steps;
    HistoryFrame frame;
    if (!update(session))
        return true;
    if (!pane->selected.frame || !history_frame(session->history, pane->selected.frame, &frame)) {
        select_row(session, pane->selected);
        session->focus = VIEW_PANE_IR;
        return true;
    }
    view_browser_remember_jump(session);
    view_show(session, view_tree_frame_end(&pane->tree, &frame) - 1, MAX(frame.first_step - 1, 0));
    pane->on_heading = true;
    return true;
}

const ViewPane view_pane_steps = {title, draw, move, move, shift, edge, click, search, open_row};
