/* Where the user is in the IR: the cursor, the lines in view, the folds and the jump list. */
#ifndef VIEWS_PANES_BROWSER_H
#define VIEWS_PANES_BROWSER_H

#include "views/listing/document.h"
#include "views/panes/pane.h"

typedef struct {
    int64_t step;
    ViewSpot spot;
    guint word;
} ViewJump;

typedef struct ViewBrowser {
    IrStyle style;
    ViewRemarks remarks;
    ViewDocument document;
    ViewSpot top, cursor;
    guint word;    /* among those of the cursor's row */
    int shift;     /* the columns that are scrolled away, when lines do not wrap */
    int height;    /* the one that `top` was chosen for */
    bool fresh;    /* the cursor is where the step put it */
    GArray *shown; /* ViewSpot: the lines last on the screen */
    GArray *jumps; /* ViewJump */
    guint jump;    /* where in `jumps` the user is; its length unless they went back */
} ViewBrowser;

ViewBrowser *view_browser_new(void);
void view_browser_free(ViewBrowser *browser);

/* For view_show. The first returns the style to seek with. */
const IrStyle *view_browser_before_seek(ViewSession *session);
void view_browser_after_seek(ViewSession *session);

/* Call it after a change to the options, the folded ops or the expanded ones. */
void view_browser_restyle(ViewSession *session);

/* session->browser, after it has followed the layout, which the terminal and the other panes
 * change. */
ViewBrowser *view_browser_fitted(ViewSession *session);

const ViewSlice *view_browser_slice(ViewBrowser *browser, ViewSpot spot);
/* The word under the cursor, or NULL. */
const ViewWord *view_browser_word(ViewBrowser *browser);
/* Brings that word into view. */
void view_browser_go_to_word(ViewBrowser *browser);
/* Fills browser->shown. */
void view_browser_list_shown(ViewBrowser *browser);

int64_t view_browser_invalid_since(const ViewSession *session);
bool view_browser_has_error(const ViewSession *session);

typedef struct {
    const Ir *ir; /* the older mirror for an erased row */
    int64_t step; /* the one whose IR that is */
    const IrOp *op;
    const ViewWord *word; /* NULL for none; it lasts until the pane next changes */
} ViewTarget;

/* What the cursor is on. A block's label stands for the op around it. */
ViewTarget view_browser_target(ViewSession *session);

/* The op that `text` names as history_resolve reads it, or the cursor's for "". */
bool view_browser_resolve(ViewSession *session, const char *text, ViewTarget *target,
                          GError **error);

/* Puts the cursor on a spot that need not be settled, and brings it into view. */
void view_browser_place(ViewSession *session, ViewSpot spot, guint word);

/* The same for an op or a block, which it unfolds. The cursor goes to the word that names `name` if
 * that is not 0. False if the node is not in the IR on show, nor among its erased rows. */
bool view_browser_select(ViewSession *session, uint32_t node, uint32_t name);

/* Call it before a jump, so that `jump-back` can return. */
void view_browser_remember_jump(ViewSession *session);

/* Printing is the costly part of looking for changes. This is a set that lets
 * view_browser_is_suspect rule most places out, or NULL if too much changed. The caller unrefs it.
 */
GHashTable *view_browser_suspects(ViewSession *session);
bool view_browser_is_suspect(const ViewBrowser *browser, GHashTable *suspects, IrPlace place);

/* Goes to the next row for which `wanted` holds, around the end. `wanted` may set the byte at
 * which the cursor should stand. With `changes` it looks only at suspects, and first leaves the run
 * of wanted rows that the cursor is in. False if there is none, or the user interrupts. */
typedef bool ViewRowTest(ViewSession *session, const ViewRow *row, size_t *byte);
bool view_browser_find(ViewSession *session, int direction, ViewRowTest *wanted, bool changes);

#endif
