/* Puts a log's diagnostics under the ops that they concern. */
#ifndef HISTORY_IMPORT_DIAGNOSTICS_H
#define HISTORY_IMPORT_DIAGNOSTICS_H

#include "history/import/tree.h"

/* Records and empties `output`, for the coming step. A diagnostic goes under an op inside `scope`
 * if its location, the op that it quotes or the op that it names picks out one; else under
 * `scope`. */
void import_record_output(ImportSink *sink, ImportOutput *output, const ImportOp *scope);

/* With threads, MLIR prints a pass's diagnostics after its dump. This moves each in `output` to
 * the one of `dumps` (ImportDump) that has the op which it quotes, or else to the last. */
void import_assign_output(ImportOutput *output, const GPtrArray *dumps);

#endif
