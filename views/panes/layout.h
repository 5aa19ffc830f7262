/* The panes together: which there are, where each lies, and which has the keys. */
#ifndef VIEWS_PANES_LAYOUT_H
#define VIEWS_PANES_LAYOUT_H

#include "views/panes/browser.h"
#include "views/panes/report.h"
#include "views/panes/source.h"
#include "views/panes/steps.h"

/* In the order in which they are drawn, from left to right, and in which Tab visits them. */
typedef enum {
    VIEW_PANE_STEPS,
    VIEW_PANE_IR,
    VIEW_PANE_SOURCE,
    VIEW_PANE_REPORT,
    VIEW_PANE_COUNT
} ViewPaneId;

typedef struct {
    Debugger *debugger;
    ViewOptions *options;
    ViewPane *panes[VIEW_PANE_COUNT];
    ViewPaneId focus;
    int width, height;
    int message_rows; /* those past the first, which the panes give up */
    GRegex *search;   /* the last one, or NULL */
} ViewLayout;

ViewLayout *view_layout_new(Debugger *debugger, ViewOptions *options, ViewProgress *progress);
void view_layout_free(ViewLayout *layout);

static inline ViewSteps *view_layout_steps(const ViewLayout *layout) {
    return (ViewSteps *)layout->panes[VIEW_PANE_STEPS];
}

static inline ViewBrowser *view_layout_browser(const ViewLayout *layout) {
    return (ViewBrowser *)layout->panes[VIEW_PANE_IR];
}

static inline ViewReport *view_layout_report(const ViewLayout *layout) {
    return (ViewReport *)layout->panes[VIEW_PANE_REPORT];
}

/* For DEBUGGER_OPENED and DEBUGGER_MOVED. */
void view_layout_reset(ViewLayout *layout);
void view_layout_follow(ViewLayout *layout);

/* Places the panes for the size, the options and the focus. */
void view_layout_arrange(ViewLayout *layout);

/* Brings the IR's cursor and the source's line together, and then arranges. Call it after either
 * may have moved. */
void view_layout_link_source(ViewLayout *layout);

/* Whether a pane may have the keys. */
bool view_layout_is_open(const ViewLayout *layout, ViewPaneId id);

void view_layout_close_report(ViewLayout *layout);

bool view_layout_go_to(ViewLayout *layout, ViewLink link, GError **error);

#endif
