/* Marks what differs inside a changed line. */
#ifndef VIEWS_LISTING_INLINE_DIFF_H
#define VIEWS_LISTING_INLINE_DIFF_H

#include "views/term/line.h"

/* Gives the accent VIEW_CHANGED to the words that only one of the two has. */
void view_inline_diff(ViewLine *before, ViewLine *after);

#endif
