/* What commands print when there is no screen. */
#ifndef VIEWS_COMMANDS_OUTPUT_H
#define VIEWS_COMMANDS_OUTPUT_H

#include "views/commands/context.h"

/* Prints the message and a new report; with `travelled`, also the step on show and its change. */
void view_output_flush(ViewContext *context, bool travelled);

/* `lines` holds ViewLine *. */
void view_output_lines(const GPtrArray *lines);

typedef enum { VIEW_LIST_CURSOR, VIEW_LIST_CHANGES, VIEW_LIST_ALL } ViewListing;

/* Rows of the IR pane, with their signs and diagnostics, and with none cut off or wrapped. */
HistoryReport *view_output_listing(ViewBrowser *browser, ViewListing listing);

#endif
