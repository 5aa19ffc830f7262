/* What `set` can change. */
#ifndef VIEWS_PANES_OPTIONS_H
#define VIEWS_PANES_OPTIONS_H

#include <stdbool.h>

typedef enum { VIEW_OFF, VIEW_ON, VIEW_AUTO } ViewShowing;

typedef struct {
    bool wrap, split, generic, gutter, steps, zoom, auxiliary, mouse;
    ViewShowing source;
    int term_limit, alias_limit;
    char *debugger;
} ViewOptions;

#endif
