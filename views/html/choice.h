/* Which steps a page shows first, when it has no room for all. */
#ifndef VIEWS_HTML_CHOICE_H
#define VIEWS_HTML_CHOICE_H

#include "debugger/questions/data.h"

typedef struct {
    GArray *steps;   /* int64_t, each once, the most needed first. A long run's list lacks some. */
    guint key_count; /* the first so many are those that the findings and the notes name */
} HtmlChoice;

/* The arguments are the rows of `why`, `notes` and `passes`. The caller unrefs `steps`. */
HtmlChoice html_choose_steps(int64_t step_count, const json_t *findings, const json_t *notes,
                             const json_t *passes);

#endif
