/* The rows of the step list. They are never all listed: each is found from its neighbour. */
#ifndef VIEWS_PANES_STEP_TREE_H
#define VIEWS_PANES_STEP_TREE_H

#include "debugger/condition.h"

typedef struct {
    int64_t step;
    uint32_t frame; /* not 0 for the heading of a frame whose first listed step is `step` */
} ViewTreeRow;

typedef struct {
    History *history;
    bool auxiliary;     /* steps on auxiliary IR are listed */
    bool passes_folded; /* so they are unless `toggled_frames` has them */
    GHashTable *toggled_frames, *toggled_steps;
    HistoryCursor *cursor;  /* of `history`; the owner sets both */
    GHashTable *idle_heads; /* a cache: the first step of the idle passes that a step is among */
    GPtrArray *filter;      /* Condition * */
    GArray *matches;        /* int64_t: the steps before `filtered` that meet the filter */
    int64_t filtered;
} ViewTree;

void view_tree_init(ViewTree *tree);
void view_tree_clear(ViewTree *tree);

/* Applies the filter to at most `count` more steps. False once none is left. */
bool view_tree_filter_more(ViewTree *tree, int64_t count);

/* The row that stands for `step`, or else the nearest. False if no step is listed. */
bool view_tree_find(const ViewTree *tree, int64_t step, ViewTreeRow *row);

/* False, with `row` unchanged, at either end. */
bool view_tree_move(const ViewTree *tree, ViewTreeRow *row, int direction);

bool view_tree_is_folded(const ViewTree *tree, const HistoryFrame *frame);
/* Whether a frame has a row of its own. A run has none, nor has a pass that is one step. */
bool view_tree_has_heading(const ViewTree *tree, const HistoryFrame *frame);

/* A step holds those nested in it. Of passes in a row that changed nothing, the first holds the
 * rest. Those and a rolled-back step start out folded. With a filter, no step is folded. */
bool view_tree_has_children(const ViewTree *tree, int64_t step);
bool view_tree_is_step_folded(const ViewTree *tree, int64_t step);
/* The step that holds this one, or HISTORY_NONE. */
int64_t view_tree_holder(const ViewTree *tree, const HistoryStep *step);
/* The first step after `step` that it does not hold. */
int64_t view_tree_step_end(const ViewTree *tree, int64_t step);

/* The step after a frame's last, as far as the recording goes. */
int64_t view_tree_frame_end(const ViewTree *tree, const HistoryFrame *frame);

#endif
