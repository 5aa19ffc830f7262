/* What `set` can change. */
#ifndef VIEWS_PANES_OPTIONS_H
#define VIEWS_PANES_OPTIONS_H

#include <stdbool.h>

typedef struct {
    bool wrap, split, generic, gutter, steps, zoom, auxiliary, mouse;
    int term_limit;
    char *debugger;
} ViewOptions;

#endif
