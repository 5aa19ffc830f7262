/* How the IR of two compiles differs. */
#ifndef HISTORY_COMPARE_OUTCOME_H
#define HISTORY_COMPARE_OUTCOME_H

#include "history/compare/parts.h"

typedef struct {
    uint32_t line;
    int64_t ops; /* how many more the second side has, or how many differ */
} CompareShare;

#define COMPARE_ORDER "order or operands"

/* Either the count of one kind of op, or one type or attribute of it. */
typedef struct {
    const CompareRun *run;
    const char *op;
    const char *first_op; /* the first side's name for it, which may be another */
    int64_t counts[2];
    const char
        *part; /* an attribute's name, "type", "operand type" or COMPARE_ORDER; NULL for a count */
    ComparePart example;
    bool is_syntax; /* only the name differs, or a property that one release gives to all */
    int64_t weight; /* the ops that differ */
    double rank;
    const ComparePass *since; /* of COMPARE_ORDER */
    GArray *shares;           /* CompareShare, the largest first */
} CompareDifference;

/* Those (CompareDifference *) of all final IR, the weightiest first. */
GPtrArray *compare_outcome(const ComparePipelines *pipelines);

/* Those that a pass with `has_example` made on that line, right after the pass. */
GPtrArray *compare_example(const ComparePipelines *pipelines, const ComparePass *pass);

#endif
