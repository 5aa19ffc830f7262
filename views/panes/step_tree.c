#include "views/panes/step_tree.h"

#include "history/ask/passes.h"
#include "ir/print/place.h"

void view_tree_init(ViewTree *tree) {
    *tree = (ViewTree){.toggled_frames = g_hash_table_new(NULL, NULL),
                       .toggled_steps = g_hash_table_new(NULL, NULL),
                       .idle_heads = g_hash_table_new(NULL, NULL),
                       .filter = g_ptr_array_new_with_free_func(condition_free),
                       .matches = g_array_new(FALSE, FALSE, sizeof(int64_t))};
}

void view_tree_clear(ViewTree *tree) {
    g_hash_table_unref(tree->toggled_frames);
    g_hash_table_unref(tree->toggled_steps);
    g_hash_table_unref(tree->idle_heads);
    history_cursor_free(tree->cursor);
    g_ptr_array_unref(tree->filter);
    g_array_unref(tree->matches);
}

bool view_tree_filter_more(ViewTree *tree, int64_t count) {
    HistoryStep step;
    for (; count > 0; count--, tree->filtered++) {
        if (tree->filter->len == 0 || !history_step(tree->history, tree->filtered, &step))
            return false;
        bool meets = tree->auxiliary || !step.frame.auxiliary;
        for (guint i = 0; meets && i < tree->filter->len; i++)
            meets =
                condition_holds(tree->filter->pdata[i], tree->history, tree->cursor, &step, false);
        if (meets)
            g_array_append_val(tree->matches, step.number);
    }
    return true;
}

int64_t view_tree_frame_end(const ViewTree *tree, const HistoryFrame *frame) {
    return frame->end_step == HISTORY_NONE ? history_step_count(tree->history) : frame->end_step;
}

bool view_tree_is_folded(const ViewTree *tree, const HistoryFrame *frame) {
    return (tree->passes_folded && frame->kind == WIRE_FRAME_PASS) !=
           ir_set_has(tree->toggled_frames, frame->id);
}

bool view_tree_has_heading(const ViewTree *tree, const HistoryFrame *frame) {
    HistoryStep first;
    return frame->kind != WIRE_FRAME_RUN &&
           !((frame->kind == WIRE_FRAME_PASS || frame->kind == WIRE_FRAME_TRANSFORM) &&
             view_tree_frame_end(tree, frame) == frame->first_step + 1 &&
             history_step(tree->history, frame->first_step, &first) && first.frame.id == frame->id);
}

/* HISTORY_NONE unless the step is idle. A step that is idle stays so, as the recording grows. */
static int64_t idle_head(const ViewTree *tree, int64_t number) {
    HistoryStep step;
    if (!history_step(tree->history, number, &step) || step.rule.kind != WIRE_STEP_PASS)
        return HISTORY_NONE;
    uint32_t parent = step.frame.parent;
    int64_t first = number + 1;
    void *known = NULL;
    while (!known && history_step(tree->history, first - 1, &step) && step.frame.parent == parent &&
           ((known = g_hash_table_lookup(tree->idle_heads, GUINT_TO_POINTER((guint)first - 1))) ||
            history_step_is_idle(tree->cursor, &step)))
        first--;
    if (first > number)
        return HISTORY_NONE;
    int64_t head = known ? GPOINTER_TO_UINT(known) - 1 : first;
    for (; first <= number; first++)
        g_hash_table_insert(tree->idle_heads, GUINT_TO_POINTER((guint)first),
                            GUINT_TO_POINTER((guint)head + 1));
    return head;
}

int64_t view_tree_holder(const ViewTree *tree, const HistoryStep *step) {
    int64_t head = tree->filter->len ? HISTORY_NONE : idle_head(tree, step->number);
    return head == HISTORY_NONE || head == step->number ? step->parent : head;
}

bool view_tree_has_children(const ViewTree *tree, int64_t step) {
    HistoryStep next;
    return history_step(tree->history, step + 1, &next) && view_tree_holder(tree, &next) == step;
}

bool view_tree_is_step_folded(const ViewTree *tree, int64_t step) {
    HistoryStep row;
    if (tree->filter->len || !view_tree_has_children(tree, step) ||
        !history_step(tree->history, step, &row))
        return false;
    HistoryStep outer;
    bool starts_folded =
        row.rule.kind == WIRE_STEP_PASS ||
        (row.result == HISTORY_ROLLED_BACK &&
         !(history_step(tree->history, row.parent, &outer) && outer.result == HISTORY_ROLLED_BACK));
    return starts_folded != ir_set_has(tree->toggled_steps, (uint32_t)step);
}

int64_t view_tree_step_end(const ViewTree *tree, int64_t step) {
    int64_t end = step + 1;
    for (HistoryStep next;
         history_step(tree->history, end, &next) && view_tree_holder(tree, &next) >= step;)
        end++;
    return end;
}

/* The nearest step from `number` on, in a direction, that the filter lets through. */
static bool listed_from(const ViewTree *tree, int64_t number, int direction, HistoryStep *step) {
    if (tree->filter->len == 0) {
        while (history_step(tree->history, number, step) && step->frame.auxiliary &&
               !tree->auxiliary)
            number += direction;
        return history_step(tree->history, number, step);
    }
    const int64_t *matches = (const void *)tree->matches->data;
    int64_t low = 0;
    for (int64_t high = tree->matches->len; low < high;) {
        int64_t middle = (low + high) / 2;
        if (matches[middle] < number + (direction < 0))
            low = middle + 1;
        else
            high = middle;
    }
    low -= direction < 0;
    return low >= 0 && low < tree->matches->len && history_step(tree->history, matches[low], step);
}

/* The frames with a heading around a step, outermost first, up to one that is folded. */
static GArray *headings_around(const ViewTree *tree, const HistoryStep *step, bool *folded) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(HistoryFrame));
    *folded = false;
    HistoryFrame frame = step->frame;
    do {
        if (!view_tree_has_heading(tree, &frame))
            continue;
        if (view_tree_is_folded(tree, &frame)) {
            g_array_set_size(frames, 0);
            *folded = true;
        }
        g_array_prepend_val(frames, frame);
    } while (frame.parent && history_frame(tree->history, frame.parent, &frame));
    return frames;
}

/* The row that shows a listed step: its own, or that of what it is folded into. */
static ViewTreeRow row_for(const ViewTree *tree, const HistoryStep *step) {
    bool folded;
    g_autoptr(GArray) frames = headings_around(tree, step, &folded);
    HistoryStep outer = *step;
    if (folded) {
        const HistoryFrame *frame = &g_array_index(frames, HistoryFrame, frames->len - 1);
        listed_from(tree, frame->first_step, 1, &outer);
        return (ViewTreeRow){MIN(outer.number, step->number), frame->id};
    }
    ViewTreeRow row = {step->number, 0};
    while (tree->filter->len == 0 &&
           history_step(tree->history, view_tree_holder(tree, &outer), &outer))
        if (view_tree_is_step_folded(tree, outer.number))
            row.step = outer.number;
    return row;
}

bool view_tree_find(const ViewTree *tree, int64_t step, ViewTreeRow *row) {
    HistoryStep listed;
    if (!listed_from(tree, step, -1, &listed) && !listed_from(tree, step, 1, &listed))
        return false;
    *row = row_for(tree, &listed);
    return true;
}

/* The rows that belong to a listed step: the headings of the frames that it opens, then its own. */
static GArray *rows_of(const ViewTree *tree, const HistoryStep *step) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ViewTreeRow));
    bool folded;
    g_autoptr(GArray) frames = headings_around(tree, step, &folded);
    HistoryStep before;
    bool is_first = !listed_from(tree, step->number - 1, -1, &before);
    for (guint i = 0; i < frames->len; i++) {
        const HistoryFrame *frame = &g_array_index(frames, HistoryFrame, i);
        ViewTreeRow heading = {step->number, frame->id};
        if (is_first || before.number < frame->first_step)
            g_array_append_val(rows, heading);
    }
    ViewTreeRow own = {step->number, 0};
    if (!folded || rows->len == 0)
        g_array_append_val(rows, own);
    return rows;
}

/* The first step that the row does not stand for. */
static int64_t row_end(const ViewTree *tree, ViewTreeRow row) {
    HistoryFrame frame;
    if (row.frame && history_frame(tree->history, row.frame, &frame))
        return MAX(view_tree_frame_end(tree, &frame), row.step + 1);
    return view_tree_is_step_folded(tree, row.step) ? view_tree_step_end(tree, row.step)
                                                    : row.step + 1;
}

bool view_tree_move(const ViewTree *tree, ViewTreeRow *row, int direction) {
    HistoryStep step;
    if (!history_step(tree->history, row->step, &step))
        return false;
    g_autoptr(GArray) rows = rows_of(tree, &step);
    int index = 0;
    while (index + 1 < (int)rows->len &&
           g_array_index(rows, ViewTreeRow, index).frame != row->frame)
        index++;
    index += direction;
    if (index >= 0 && index < (int)rows->len) {
        *row = g_array_index(rows, ViewTreeRow, index);
        return true;
    }
    if (!listed_from(tree, direction > 0 ? row_end(tree, *row) : row->step - 1, direction, &step))
        return false;
    g_autoptr(GArray) next = direction > 0 ? rows_of(tree, &step) : NULL;
    *row = next ? g_array_index(next, ViewTreeRow, 0) : row_for(tree, &step);
    return true;
}
