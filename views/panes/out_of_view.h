/* How many of a step's changed ops lie above and below the lines in view. */
#ifndef VIEWS_PANES_OUT_OF_VIEW_H
#define VIEWS_PANES_OUT_OF_VIEW_H

#include "views/panes/browser.h"

typedef struct {
    size_t above, below;
} ViewOutOfView;

ViewOutOfView view_out_of_view(ViewBrowser *browser);

#endif
