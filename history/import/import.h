/* Makes a recording, with a step for each pass, from the IR dumps that a compiler printed. */
#ifndef HISTORY_IMPORT_IMPORT_H
#define HISTORY_IMPORT_IMPORT_H

#include "history/store/history.h"

typedef struct {
    int64_t steps;
    unsigned dumps, cut_short;
} ImportSummary;

/* `source` is a log, "-" for standard input, or the folder of --mlir-print-ir-tree-dir.
 * `recording` is left alone unless the source holds a dump. */
bool import_dumps(const char *source, const char *recording, ImportSummary *summary,
                  GError **error);

#endif
