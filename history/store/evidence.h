/* What a recording holds beside its steps: diagnostics, the probe's observations, the compiler's
 * stderr and the source text. Each array owns its elements; the caller unrefs it. */
#ifndef HISTORY_STORE_EVIDENCE_H
#define HISTORY_STORE_EVIDENCE_H

#include "history/store/steps.h"

typedef struct {
    int64_t id;
    int64_t parent; /* for a note, the id of the diagnostic before it; else 0 */
    /* It holds for [step, until_step). HISTORY_NONE: as far as the recording goes. */
    int64_t step, until_step;
    uint32_t frame;
    bool from_verifier; /* irstep ran the verifier; otherwise the compiler emitted it */
    WireSeverity severity;
    uint32_t op; /* 0, or an op that may be gone, if the probe could not tell */
    char *message;
    HistoryLocation location;
} HistoryDiagnostic;

/* Those that hold at some step in [first, last], each followed by its notes. */
GArray *history_diagnostics(History *history, int64_t first, int64_t last);

typedef struct {
    int64_t step;
    WireObservation kind;
    uint32_t op;
    GArray *details; /* uint32_t; ir/wire.h says what they are */
} HistoryObservation;

GArray *history_observations(History *history, int64_t first, int64_t last);
/* Those that came after `*position`, which starts at 0 and is moved past them. */
GArray *history_new_observations(History *history, int64_t *position);

typedef struct {
    uint32_t op;
    char *message;
} HistoryReason;

/* Why `step` changed those ops, where the probe could tell. */
GArray *history_reasons(History *history, int64_t step);

/* What the compiler wrote to stderr while it made the steps in [first, last]. The caller frees. */
GString *history_stderr(History *history, int64_t first, int64_t last);
/* The steps (int64_t) that have such text, in order. */
GArray *history_stderr_steps(History *history);

/* The text of the input `name`, or with NULL of the last that the compiler parsed. Very long lines
 * are cut. It is the history's; NULL if the recording lacks it. */
GBytes *history_source(History *history, const char *name);

/* The line at `location`, as history_source_file has it, or NULL. The caller frees it. */
char *history_source_line(History *history, HistoryLocation location);

#endif
