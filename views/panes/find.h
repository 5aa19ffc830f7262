/* Finds rows in the IR pane: changes, diagnostics and text. */
#ifndef VIEWS_PANES_FIND_H
#define VIEWS_PANES_FIND_H

#include "views/panes/browser.h"

/* Printing is the costly part of looking for changes. This is a set that lets
 * view_find_is_candidate rule most places out, or NULL if too much changed. The caller unrefs it.
 */
GHashTable *view_find_candidates(const ViewBrowser *browser);
bool view_find_is_candidate(const ViewBrowser *browser, GHashTable *candidates, IrPlace place);

/* Goes to the next row that matches, around the end. With no `search` that is a change or a
 * diagnostic, past the run of them that the cursor is in. False if there is none, or if the user
 * interrupts. */
bool view_find_row(ViewBrowser *browser, const GRegex *search, int direction);

#endif
