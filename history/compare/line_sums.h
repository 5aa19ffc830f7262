/* Sums up the ops of each source line, so that two compiles can be compared line by line. A sum of
 * hashes stands for a set of ops, and the sum before a pass taken from the sum after it stands for
 * what the pass did. */
#ifndef HISTORY_COMPARE_LINE_SUMS_H
#define HISTORY_COMPARE_LINE_SUMS_H

#include "history/compare/vocabulary.h"

/* How closely the ops are looked at. A difference in names is one in details too. */
typedef enum { LEVEL_NAMES, LEVEL_DETAILS /* with types and attributes */, LEVEL_COUNT } LineLevel;

typedef struct {
    uint32_t line; /* or a part of one; a tie has only the first sum */
    uint64_t sums[LEVEL_COUNT];
    int64_t step; /* after which the line was so */
} LineSum;

typedef struct LineSums LineSums;

LineSums *line_sums_new(Vocabulary *vocabulary);
void line_sums_free(LineSums *sums);

/* Adds the ops in `top`, which may be NULL, or with `sign` -1 takes them away. */
void line_sums_add(LineSums *sums, int side, const Ir *ir, const IrOp *top, int sign);

/* Appends a LineSum for each line whose sums are not 0, and starts anew. */
void line_sums_take(LineSums *sums, int64_t step, GArray *out);

#endif
