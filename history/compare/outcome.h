/* How the IR of two compiles differs. */
#ifndef HISTORY_COMPARE_OUTCOME_H
#define HISTORY_COMPARE_OUTCOME_H

#include "history/compare/pipelines.h"

typedef struct {
    uint32_t line;
    int64_t ops; /* how many more the second side has, or how many differ */
} CompareShare;

/* Either the count of one kind of op, or one type or attribute of it. */
typedef struct {
    const CompareRun *run;
    const char *op;
    const char *first_op; /* the first side's name for it, which may be another */
    int64_t counts[2];
    const char *part;  /* an attribute's name, "type" or "operand type"; NULL for a count */
    bool has_part[2];  /* in the example */
    uint32_t terms[2]; /* the example */
    bool is_syntax;    /* only the name differs, or a property that one release gives to all */
    int64_t weight;    /* the ops that differ */
    GArray *shares;    /* CompareShare, the largest first */
} CompareDifference;

/* Those (CompareDifference *) of all final IR, the weightiest first. */
GPtrArray *compare_outcome(const ComparePipelines *pipelines);

/* Those of the line of a pass with COMPARE_LASTS, right after the pass. */
GPtrArray *compare_example(const ComparePipelines *pipelines, const ComparePass *pass);

#endif
