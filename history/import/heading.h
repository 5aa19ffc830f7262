/* The line that starts a dump, in each spelling that MLIR has had. */
#ifndef HISTORY_IMPORT_HEADING_H
#define HISTORY_IMPORT_HEADING_H

#include "history/import/dump.h"

/* Where a heading starts in `line`, even one whose end is missing; or NULL. */
const char *import_heading_find(const char *line);

/* An empty dump with what the heading says. NULL if it is not whole. */
ImportDump *import_heading_read(const char *heading);

#endif
