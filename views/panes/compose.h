/* Puts the whole screen together: bars, panes and message. */
#ifndef VIEWS_PANES_COMPOSE_H
#define VIEWS_PANES_COMPOSE_H

#include "views/panes/layout.h"
#include "views/term/console.h"
#include "views/term/keys.h"

/* The screen, as layout->height lines, with `footer` as the last. The caller unrefs the result. */
GPtrArray *view_compose_with_footer(ViewLayout *layout, const GPtrArray *footer);

/* The same with the progress at the foot, or else the message, or else hints on the keys. */
GPtrArray *view_compose(ViewLayout *layout, const ViewProgress *progress,
                        const ViewConsole *console, const ViewKeys *keys);

#endif
