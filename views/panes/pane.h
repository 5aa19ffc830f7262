/* What every pane can do, and where each one lies. */
#ifndef VIEWS_PANES_PANE_H
#define VIEWS_PANES_PANE_H

#include "views/session.h"

typedef struct {
    /* Fills both ends of the title row. */
    void (*title)(ViewSession *session, ViewLine *left, ViewLine *right);
    void (*draw)(ViewSession *session, GPtrArray *canvas, ViewRect body);
    /* These three take a signed count: of items, of screen lines, and of steps sideways. */
    void (*move)(ViewSession *session, int count);
    void (*scroll)(ViewSession *session, int count);
    void (*shift)(ViewSession *session, int count);
    /* Goes to the start (-1) or the end (1). */
    void (*edge)(ViewSession *session, int direction);
    /* The position is inside the body. */
    void (*click)(ViewSession *session, int column, int row);
    /* Goes to the next match of session->search, around the end. False if there is none. */
    bool (*search)(ViewSession *session, int direction);
    bool (*open)(ViewSession *session, GError **error);
} ViewPane;

extern const ViewPane view_pane_steps, view_pane_ir, view_pane_report;

const ViewPane *view_pane(ViewPaneId id);

/* Sets session->rects for the size, the options and the focus. */
void view_arrange(ViewSession *session);

/* A pane without its title row. A hidden one has a size too, so that its cursor can move. */
ViewRect view_body(const ViewSession *session, ViewPaneId id);

/* The whole screen, as session->height lines. `footer` (or NULL) holds lines that take the place
 * of the message. The caller unrefs the result. */
GPtrArray *view_compose(ViewSession *session, const GPtrArray *footer);

/* Appends the lines of raw `text`, wrapped to `columns`. */
void view_wrap(GPtrArray *lines, ViewRole role, const char *text, int columns);

#endif
