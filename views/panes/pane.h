/* What every pane can do. A pane knows nothing of the others: its own struct starts with a
 * ViewPane, and holds only its state and what it shows. */
#ifndef VIEWS_PANES_PANE_H
#define VIEWS_PANES_PANE_H

#include "views/term/line.h"

typedef enum {
    VIEW_LINK_NONE,
    VIEW_LINK_IR,   /* the IR pane gets the keys */
    VIEW_LINK_OP,   /* `step` unless that is HISTORY_NONE, and there `op` unless that is 0 */
    VIEW_LINK_DIFF, /* `step` against `base` */
} ViewLinkKind;

/* Where a line leads. The layout follows it. */
typedef struct {
    ViewLinkKind kind;
    int64_t step, base;
    uint32_t op;
} ViewLink;

typedef struct ViewPane ViewPane;

typedef struct {
    const char *name;         /* for `focus` */
    const char *const *hints; /* the commands whose keys are most use here, up to a NULL */
    void (*free)(ViewPane *pane);
    /* The debugger has a new recording, and no position in it yet. */
    void (*reset)(ViewPane *pane);
    /* The debugger has set its position. NULL if the pane does not care. */
    void (*follow)(ViewPane *pane);
    /* Fills both ends of the title row. */
    void (*title)(ViewPane *pane, ViewLine *left, ViewLine *right);
    /* Fills pane->body. `search` may be NULL. */
    void (*draw)(ViewPane *pane, GPtrArray *canvas, const GRegex *search);
    /* These three take a signed count: of items, of screen lines, and of steps sideways. */
    void (*move)(ViewPane *pane, int count);
    void (*scroll)(ViewPane *pane, int count);
    void (*shift)(ViewPane *pane, int count);
    /* Goes to the start (-1) or the end (1). */
    void (*edge)(ViewPane *pane, int direction);
    /* The position is inside the body. */
    ViewLink (*click)(ViewPane *pane, int column, int row);
    /* Goes to the next match, around the end. False if there is none. */
    bool (*search)(ViewPane *pane, const GRegex *search, int direction);
    /* Where the selected line leads. NULL for the IR, whose names `definition` follows. */
    ViewLink (*open)(ViewPane *pane);
} ViewPaneOps;

/* The layout sets all but `ops`. */
struct ViewPane {
    const ViewPaneOps *ops;
    ViewRect rect; /* with its title row; empty if it is hidden */
    ViewRect body; /* a hidden pane has one too, so that its cursor can move */
    bool focused;
};

#endif
