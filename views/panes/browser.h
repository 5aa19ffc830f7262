/* The IR pane's state: the cursor, the lines in view, the folds and the jump list. */
#ifndef VIEWS_PANES_BROWSER_H
#define VIEWS_PANES_BROWSER_H

#include "history/change.h"
#include "views/listing/document.h"
#include "views/panes/options.h"
#include "views/panes/pane.h"
#include "views/term/progress.h"

typedef struct {
    int64_t step;
    ViewPosition position;
    guint word;
} ViewJump;

typedef struct {
    ViewPane pane;
    const Debugger *debugger;
    const ViewOptions *options;
    ViewProgress *progress;

    HistoryChange *change;    /* the IR at the debugger's position, and at its base */
    IrTally *erased, *others; /* the ops that differ; NULL until out_of_view.c needs them */
    IrStyle style;
    ViewDiagnostics diagnostics;
    ViewDocument document;
    ViewPosition top, cursor;
    guint word;        /* among those of the cursor's row */
    int shift;         /* the columns that are scrolled away, when lines do not wrap */
    int height;        /* the one that `top` was chosen for */
    bool fresh;        /* the cursor is where the step put it */
    IrLocation source; /* the ops of this line are marked, unless its file is 0 */
    GArray *shown;     /* ViewPosition: the lines last on the screen */
    GArray *jumps;     /* ViewJump */
    guint jump;        /* where in `jumps` the user is; its length unless they went back */
} ViewBrowser;

ViewBrowser *view_browser_new(const Debugger *debugger, const ViewOptions *options,
                              ViewProgress *progress);
void view_browser_free(ViewBrowser *browser);

/* Shows the debugger's position. If the recording is damaged, the pane may not be used again. */
void view_browser_follow(ViewBrowser *browser);

/* Call it after a change to the options, the folded ops or the expanded ones. */
void view_browser_restyle(ViewBrowser *browser);

/* Follows a change in the pane's size, which the terminal and the other panes make. */
void view_browser_fit(ViewBrowser *browser);

const ViewSlice *view_browser_slice(ViewBrowser *browser, ViewPosition position);
/* The index of the cursor's row in its paragraph. */
guint view_browser_row_index(ViewBrowser *browser);
/* The word under the cursor, or NULL. */
const ViewWord *view_browser_word(ViewBrowser *browser);
/* Brings that word into view. */
void view_browser_go_to_word(ViewBrowser *browser);
/* Fills browser->shown. */
void view_browser_list_shown(ViewBrowser *browser);

typedef struct {
    const Ir *ir; /* the older mirror for an erased row */
    int64_t step; /* the one whose IR that is */
    const IrOp *op;
    const ViewWord *word; /* NULL for none; it lasts until the pane next changes */
} ViewTarget;

/* What the cursor is on. A block's label stands for the op around it. */
ViewTarget view_browser_target(ViewBrowser *browser);

/* Puts the cursor on the line nearest to `position`, and brings it into view. */
void view_browser_place(ViewBrowser *browser, ViewPosition position, guint word);

/* The same for an op or a block, which it unfolds. The cursor goes to the word that names `name` if
 * that is not 0. False if the node is not in the IR on show, nor among its erased rows. */
bool view_browser_select(ViewBrowser *browser, uint32_t node, uint32_t name);

/* The same for a byte of row `index` of a place, counted with nothing folded. */
void view_browser_select_byte(ViewBrowser *browser, IrPlace place, guint index, size_t byte);

/* Call it before a jump, so that `jump-back` can return. */
void view_browser_remember_jump(ViewBrowser *browser);

#endif
