/* What is tested for a step: its snapshot, or the result of a rerun that stops rewriting there. */
#ifndef DEBUGGER_BISECT_SOURCE_H
#define DEBUGGER_BISECT_SOURCE_H

#include "debugger/bisect/rerun.h"
#include "ir/model.h"

typedef struct Source Source;

/* With NULL for `rerun`, it gives snapshots. */
Source *source_new(History *history, Rerun *rerun);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* For each program, the steps (GArray of int64_t) within `limits` that can be tested; never none.
 * `with_pending` adds those inside a conversion, which are then fetched as if committed. */
GPtrArray *source_programs(Source *source, SearchRange limits, bool with_pending);

/* The steps (int64_t) after range.good, up to range.bad, of which one made the difference. */
GArray *source_suspects(Source *source, SearchRange range);

/* It holds until the next fetch. */
typedef struct {
    const Ir *ir;
    const IrOp *root;
    const char *output; /* the file with a rerun's standard output, or NULL */
    bool is_pending;
} SourceResult;

/* SEARCH_GOOD if there is a result. Else SEARCH_UNTOLD or SEARCH_STOP, with the cause in `error`.
 */
SearchVerdict source_fetch(Source *source, int64_t step, SourceResult *result, GError **error);

#endif
