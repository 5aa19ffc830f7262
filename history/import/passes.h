/* Decides which pass made what a dump shows, and records the steps. */
#ifndef HISTORY_IMPORT_PASSES_H
#define HISTORY_IMPORT_PASSES_H

#include "history/import/log.h"
#include "history/record/recorder.h"

typedef struct ImportPasses ImportPasses;

ImportPasses *import_passes_new(HistoryRecorder *recorder, const char *source);
void import_passes_free(ImportPasses *passes);

/* It takes the dump. */
void import_passes_add(ImportPasses *passes, ImportDump *dump);

/* Whether the log has dumps from before passes only, so that the compiler's own output would show
 * what the last one did. */
bool import_passes_want_result(const ImportPasses *passes);

/* `rest` is what followed the last dump. Returns whether a pass failed or crashed. */
bool import_passes_end(ImportPasses *passes, ImportOutput *rest);

#endif
