/* Splits a compiler's log into IR dumps, diagnostics and other output. */
#ifndef HISTORY_IMPORT_LOG_H
#define HISTORY_IMPORT_LOG_H

#include "history/import/code.h"

/* The next whole dump, with `output` and what follows it moved in; or NULL, with the rest of the
 * log added to `output`. IMPORT_RESULT comes only if `want_result`. */
ImportDump *import_log_next(ImportSection *section, bool want_result, ImportOutput *output,
                            ImportFlaws *flaws);

/* Whether the file has the heading of a dump. */
bool import_log_has_heading(ImportStream *stream);

#endif
