/* Whether the IR is valid after a step. Quick checks of what changed can only raise a suspicion: it
 * is MLIR's verifier that finds the IR invalid. */
#ifndef PROBE_HEADERLESS_MIRROR_VERDICT_H
#define PROBE_HEADERLESS_MIRROR_VERDICT_H

#include "probe/headerless/mirror/diagnostics.h"

typedef struct {
    Mirror *mirror;
    Node *fault_scope; /* NULL while the IR is valid */
    GString *faults;   /* as in WIRE_FAULTS, after their count */
    uint32_t fault_count;
    GHashTable *stranded;
    GString *observation; /* WIRE_OBSERVATION, or empty */
    bool is_collecting;   /* diagnostics are to go to verdict_collect */
    int64_t symbol_budget;
} Verdict;

Verdict verdict_new(Mirror *mirror);
void verdict_clear(Verdict *verdict);
/* Takes note of a step that gets no verdict. */
void verdict_skip(Verdict *verdict);
/* MLIR has just verified `op`, so the changes inside it need no look. */
void verdict_trust(Verdict *verdict, const Node *op);
/* Judges the mirror's changes, and all of `wholly` if that is not NULL. */
bool verdict_judge(Verdict *verdict, Node *wholly);
void verdict_collect(Verdict *verdict, const Diagnostic *diagnostic, const Operation *emitter);

#endif
