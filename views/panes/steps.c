#include "views/panes/steps.h"

#include "views/panes/step_row.h"

#include <inttypes.h>

enum { FILTER_BATCH = 256 };

struct ViewSteps {
    ViewPane pane;
    Debugger *debugger;
    const ViewOptions *options;
    ViewProgress *progress;
    ViewTree tree;
    ViewTreeRow selected;
    bool on_heading; /* the user chose `selected`; otherwise it follows the step on show */
    ViewTreeRow top; /* of the last drawing */
};

static void refilter(ViewTree *tree) {
    g_array_set_size(tree->matches, 0);
    tree->filtered = 0;
}

/* It keeps only the filter. */
static void reset(ViewPane *pane) {
    ViewSteps *steps = (ViewSteps *)pane;
    steps->on_heading = false;
    g_hash_table_remove_all(steps->tree.toggled_frames);
    g_hash_table_remove_all(steps->tree.toggled_steps);
    g_hash_table_remove_all(steps->tree.idle_heads);
    history_cursor_free(steps->tree.cursor);
    steps->tree.history = debugger_history(steps->debugger);
    steps->tree.cursor = history_cursor_new(steps->tree.history);
    refilter(&steps->tree);
}

void view_steps_select_current(ViewSteps *steps) {
    steps->on_heading = false;
}

/* Catches up with the recording and the options. False if no step is listed. */
static bool update(ViewSteps *steps) {
    ViewTree *tree = &steps->tree;
    if (tree->auxiliary != steps->options->auxiliary)
        refilter(tree);
    tree->auxiliary = steps->options->auxiliary;
    view_tree_filter_more(tree, INT64_MAX);
    return steps->on_heading ||
           view_tree_find(tree, debugger_step(steps->debugger)->number, &steps->selected);
}

int64_t view_steps_filter(ViewSteps *steps, Condition *condition) {
    ViewTree *tree = &steps->tree;
    update(steps);
    view_steps_select_current(steps);
    /* The screen may be drawn meanwhile, so the work is done on a copy. */
    ViewTree next = *tree;
    next.filter = g_ptr_array_new();
    next.matches = g_array_new(FALSE, FALSE, sizeof(int64_t));
    next.filtered = 0;
    if (condition) {
        g_ptr_array_extend(next.filter, tree->filter, NULL, NULL);
        g_ptr_array_add(next.filter, condition);
    }
    while (view_tree_filter_more(&next, FILTER_BATCH) &&
           view_progress(steps->progress, "filtering step %" PRId64, next.filtered)) {
    }
    g_ptr_array_unref(next.filter);
    g_array_unref(tree->matches);
    tree->matches = next.matches;
    tree->filtered = next.filtered;
    if (condition)
        g_ptr_array_add(tree->filter, condition);
    if (!condition || view_is_interrupted(steps->progress))
        g_ptr_array_set_size(tree->filter, 0);
    return tree->filter->len ? tree->matches->len
                             : history_step_count(debugger_history(steps->debugger));
}

static bool same_row(ViewTreeRow a, ViewTreeRow b) {
    return a.step == b.step && a.frame == b.frame;
}

/* The rows in view: as last time if the selection is among them with a row to spare. */
static GArray *window(ViewSteps *steps, int height) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ViewTreeRow));
    if (!update(steps))
        return rows;
    int above = -1;
    int wanted = -1;
    ViewTreeRow row = steps->selected;
    do {
        g_array_prepend_val(rows, row);
        above++;
        wanted = same_row(row, steps->top) ? above : wanted;
    } while (above < height && view_tree_move(&steps->tree, &row, -1));
    int below = 0;
    for (row = steps->selected; below < height && view_tree_move(&steps->tree, &row, 1); below++)
        g_array_append_val(rows, row);
    int margin = height >= 3;
    wanted = wanted < 0 ? height / 2 : CLAMP(wanted, margin, height - 1 - margin);
    wanted = MIN(above, MAX(wanted, height - 1 - below));
    g_array_remove_range(rows, 0, (guint)(above - wanted));
    g_array_set_size(rows, MIN(rows->len, (guint)height));
    steps->top = g_array_index(rows, ViewTreeRow, 0);
    return rows;
}

static void title(ViewPane *pane, ViewLine *left, ViewLine *right) {
    ViewSteps *steps = (ViewSteps *)pane;
    const ViewTree *tree = &steps->tree;
    view_line_add(left, VIEW_HEADING, "Steps");
    for (guint i = 0; i < tree->filter->len; i++)
        view_line_add(left, VIEW_WARNING, "%s %s", i ? "," : ":",
                      ((const Condition *)tree->filter->pdata[i])->text);
    guint findings = debugger_findings(steps->debugger)->len;
    if (findings)
        view_line_add(right, VIEW_WARNING, "%u finding%s", findings, findings == 1 ? "" : "s");
}

static void draw(ViewPane *pane, GPtrArray *canvas, const GRegex *regex) {
    ViewSteps *steps = (ViewSteps *)pane;
    g_autoptr(GArray) rows = window(steps, pane->body.height);
    for (guint i = 0; i < rows->len; i++) {
        ViewTreeRow row = g_array_index(rows, ViewTreeRow, i);
        bool selected = same_row(row, steps->selected) &&
                        (pane->focused || row.frame || !steps->tree.filter->len ||
                         row.step == debugger_step(steps->debugger)->number);
        g_autoptr(ViewLine) line = view_line_new();
        view_line_add(line, VIEW_HEADING, selected ? "▌" : " ");
        view_step_row_describe(steps->debugger, &steps->tree, row, line, pane->body.width);
        view_line_fit(line, pane->body.width);
        if (selected)
            view_line_accent(line, 0, SIZE_MAX, pane->focused ? VIEW_SELECTED : VIEW_HEADING);
        if (pane->focused)
            view_line_accent_matches(line, regex);
        view_canvas_put(canvas, pane->body, (int)i, line);
    }
}

static void select_row(ViewSteps *steps, ViewTreeRow row) {
    if (!row.frame && row.step != debugger_step(steps->debugger)->number)
        debugger_seek(steps->debugger, row.step, HISTORY_NONE);
    steps->selected = row;
    steps->on_heading = row.frame != 0;
}

static void move(ViewPane *pane, int count) {
    ViewSteps *steps = (ViewSteps *)pane;
    if (!update(steps))
        return;
    ViewTreeRow row = steps->selected;
    for (int left = ABS(count); left > 0 && view_progress(steps->progress, "moving") &&
                                view_tree_move(&steps->tree, &row, count > 0 ? 1 : -1);)
        left--;
    select_row(steps, row);
}

static bool find_edge(ViewSteps *steps, int direction, ViewTreeRow *row) {
    const ViewTree *tree = &steps->tree;
    if (!update(steps) ||
        !view_tree_find(
            tree, direction < 0 ? 0 : history_step_count(debugger_history(steps->debugger)) - 1,
            row))
        return false;
    while (direction < 0 && view_tree_move(tree, row, -1)) {
    }
    return true;
}

static void edge(ViewPane *pane, int direction) {
    ViewSteps *steps = (ViewSteps *)pane;
    ViewTreeRow row;
    if (find_edge(steps, direction, &row))
        select_row(steps, row);
}

static ViewLink click(ViewPane *pane, int column, int row) {
    ViewSteps *steps = (ViewSteps *)pane;
    (void)column;
    g_autoptr(GArray) rows = window(steps, pane->body.height);
    if ((guint)row < rows->len)
        select_row(steps, g_array_index(rows, ViewTreeRow, row));
    return (ViewLink){.kind = VIEW_LINK_NONE};
}

static bool search(ViewPane *pane, const GRegex *regex, int direction) {
    ViewSteps *steps = (ViewSteps *)pane;
    if (!update(steps))
        return false;
    ViewTreeRow row = steps->selected;
    for (int turns = 0;
         turns < 2 && view_progress(steps->progress, "searching step %" PRId64, row.step);) {
        if (!view_tree_move(&steps->tree, &row, direction))
            turns += find_edge(steps, -direction, &row) ? 1 : 2;
        g_autoptr(ViewLine) line = view_line_new();
        view_step_row_describe(steps->debugger, &steps->tree, row, line, G_MAXINT);
        if (g_regex_match(regex, line->text->str, 0, NULL)) {
            select_row(steps, row);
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
static bool fold_selected(ViewSteps *steps) {
    ViewTree *tree = &steps->tree;
    HistoryStep step;
    if (!history_step(debugger_history(steps->debugger), steps->selected.step, &step))
        return false;
    bool is_parent = view_tree_has_children(tree, step.number);
    int64_t holder = is_parent ? step.number : view_tree_holder(tree, &step);
    if (!steps->selected.frame && !tree->filter->len && holder != HISTORY_NONE) {
        toggle(tree->toggled_steps, (uint32_t)holder);
        return true;
    }
    HistoryFrame frame = {.parent = steps->selected.frame ? steps->selected.frame : step.frame.id};
    do
        if (!frame.parent ||
            !history_frame(debugger_history(steps->debugger), frame.parent, &frame))
            return false;
    while (!view_tree_has_heading(tree, &frame));
    toggle(tree->toggled_frames, frame.id);
    return true;
}

bool view_steps_fold(ViewSteps *steps, bool all, GError **error) {
    ViewTree *tree = &steps->tree;
    if (!all)
        return (update(steps) && fold_selected(steps)) ||
               error_fail(error, "nothing here can be folded");
    tree->passes_folded = !tree->passes_folded;
    g_hash_table_remove_all(tree->toggled_frames);
    g_hash_table_remove_all(tree->toggled_steps);
    view_steps_select_current(steps);
    return true;
}

/* As in a file tree, left folds and right unfolds. */
static void shift(ViewPane *pane, int count) {
    ViewSteps *steps = (ViewSteps *)pane;
    HistoryFrame frame;
    if (!update(steps))
        return;
    bool folded =
        steps->selected.frame
            ? history_frame(debugger_history(steps->debugger), steps->selected.frame, &frame) &&
                  view_tree_is_folded(&steps->tree, &frame)
            : view_tree_is_step_folded(&steps->tree, steps->selected.step);
    if (folded == (count > 0))
        fold_selected(steps);
}

/* A heading opens as all that its frame changed. */
static ViewLink heading_link(const ViewSteps *steps) {
    HistoryFrame frame;
    if (!steps->selected.frame ||
        !history_frame(debugger_history(steps->debugger), steps->selected.frame, &frame))
        return (ViewLink){.kind = VIEW_LINK_NONE};
    return (ViewLink){VIEW_LINK_DIFF, view_tree_frame_end(&steps->tree, &frame) - 1,
                      MAX(frame.first_step - 1, 0), 0};
}

static ViewLink open_row(ViewPane *pane) {
    ViewSteps *steps = (ViewSteps *)pane;
    if (!update(steps))
        return (ViewLink){.kind = VIEW_LINK_NONE};
    if (!steps->selected.frame && view_tree_is_step_folded(&steps->tree, steps->selected.step)) {
        fold_selected(steps);
        return (ViewLink){.kind = VIEW_LINK_NONE};
    }
    ViewLink link = heading_link(steps);
    select_row(steps, steps->selected);
    return link.kind == VIEW_LINK_NONE ? (ViewLink){.kind = VIEW_LINK_IR} : link;
}

/* To step into what was rolled back opens it. */
static void open_rolled_back(ViewTree *tree, HistoryStep step) {
    while (history_step(tree->history, step.parent, &step) && step.result == HISTORY_ROLLED_BACK)
        if (view_tree_is_step_folded(tree, step.number))
            toggle(tree->toggled_steps, (uint32_t)step.number);
}

/* A heading stays selected while it is its frame that is on show. */
static void follow(ViewPane *pane) {
    ViewSteps *steps = (ViewSteps *)pane;
    open_rolled_back(&steps->tree, *debugger_step(steps->debugger));
    ViewLink link = steps->on_heading ? heading_link(steps) : (ViewLink){.kind = VIEW_LINK_NONE};
    steps->on_heading = link.kind == VIEW_LINK_DIFF &&
                        link.base == debugger_base(steps->debugger) &&
                        link.step == debugger_step(steps->debugger)->number;
}

static void free_pane(ViewPane *pane) {
    ViewSteps *steps = (ViewSteps *)pane;
    view_tree_clear(&steps->tree);
    g_free(steps);
}

ViewPane *view_steps_new(Debugger *debugger, const ViewOptions *options, ViewProgress *progress) {
    static const char *const hints[] = {"help", "open",     "fold",  "focus", "step",
                                        "back", "continue", "close", NULL};
    static const ViewPaneOps ops = {"steps", hints, free_pane, reset, follow, title,  draw,
                                    move,    move,  shift,     edge,  click,  search, open_row};
    ViewSteps *steps = g_new(ViewSteps, 1);
    *steps = (ViewSteps){
        .pane.ops = &ops, .debugger = debugger, .options = options, .progress = progress};
    view_tree_init(&steps->tree);
    return &steps->pane;
}
