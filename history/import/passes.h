/* Decides which pass made what a dump shows, and records the steps. */
#ifndef HISTORY_IMPORT_PASSES_H
#define HISTORY_IMPORT_PASSES_H

#include "history/import/dump.h"
#include "history/record/recorder.h"

typedef struct ImportPasses ImportPasses;

ImportPasses *import_passes_new(HistoryRecorder *recorder);
void import_passes_free(ImportPasses *passes);

/* Starts a run, on a module of its own. `source` names it, and must outlive it. */
void import_passes_begin(ImportPasses *passes, const char *source);

/* It takes the dump. */
void import_passes_add(ImportPasses *passes, ImportDump *dump);

/* Whether the log has dumps from before passes only, so that the compiler's own output would show
 * what the last one did. */
bool import_passes_want_result(const ImportPasses *passes);

/* Ends the run. `rest` is what followed its last dump. Returns whether a pass failed or crashed. */
bool import_passes_end(ImportPasses *passes, ImportOutput *rest);

#endif
