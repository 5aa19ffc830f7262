/* Runs commands with no screen, and prints what they have to say. */
#ifndef VIEWS_BATCH_H
#define VIEWS_BATCH_H

#include "history/report.h"
#include "views/session.h"

/* Runs `commands` up to the first that fails. */
bool view_batch_run(ViewSession *session, char *const *commands, GError **error);

/* Prints the message and a new report; with `travelled`, also the step on show and its change. */
void view_batch_flush(ViewSession *session, bool travelled);

/* `lines` holds ViewLine *. */
void view_batch_print(const GPtrArray *lines);

typedef enum { VIEW_LIST_CURSOR, VIEW_LIST_CHANGES, VIEW_LIST_ALL } ViewListing;

/* Rows of the IR pane, with their signs and diagnostics, and with none cut off or wrapped. */
HistoryReport *view_batch_listing(ViewSession *session, ViewListing listing);

#endif
