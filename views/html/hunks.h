/* The parts of a step's listing that a page shows. They cost what they hold, whatever the size of
 * the IR. */
#ifndef VIEWS_HTML_HUNKS_H
#define VIEWS_HTML_HUNKS_H

#include "views/listing/document.h"

typedef struct {
    const char *symbol;                /* around its first row; "" for none */
    GPtrArray *rows;                   /* const ViewRow *, which are the document's */
    bool is_first, is_last;            /* no IR comes before it, or after it */
    GArray *position;                  /* guint: compared in order, it sorts the hunks */
    const ViewParagraph *start, *next; /* its first, and the one after its last */
} HtmlHunk;

typedef struct {
    guint context; /* the unchanged rows on each side of a change */
    guint most_rows;
} HtmlHunkLimits;

/* The hunks (HtmlHunk), in the order of the IR, around the diagnostics and then around `nodes`
 * (uint32_t), which may have been erased. With neither it is one around `fallback`, an op.
 * `*is_cut` says whether the limit of rows left some out. */
GArray *html_hunks(ViewDocument *document, const GArray *nodes, uint32_t fallback,
                   HtmlHunkLimits limits, bool *is_cut);

#endif
