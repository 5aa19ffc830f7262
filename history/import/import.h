/* Makes a recording, with a step for each pass, from the IR dumps that a compiler printed. */
#ifndef HISTORY_IMPORT_IMPORT_H
#define HISTORY_IMPORT_IMPORT_H

#include "history/store/history.h"

typedef struct {
    const char *source; /* a log, "-" for standard input, or a folder of dumps or of logs */
    const char *recording;
    bool force; /* go on past a line that seems wrapped or cut */
} ImportRequest;

typedef struct {
    int64_t steps;
    unsigned runs, dumps, cut_short;
    GString *warnings; /* raw lines on what was not read as it stands; the caller's, or NULL */
} ImportSummary;

/* The recording is left alone unless the source holds a dump. If a later part of the source is
 * refused, the recording has the dumps before it, and is unfinished. */
bool import_dumps(const ImportRequest *request, ImportSummary *summary, GError **error);

#endif
