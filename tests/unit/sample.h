/* A small recording, written with no compiler. It has steps but no IR:
 *
 *    0 load
 *      pass canonicalize, greedy driver
 *    1   pattern demo::FoldAdd<int[2]>   arith.addi  @main    src/a.mlir:3
 *    2   fold                            arith.muli  @helper  b.mlir:3
 *    3   pattern Break                   breaks the IR
 *    4   pattern Mend                    heals it
 *      pass lower
 *    5   pattern OnHelperIr              on auxiliary IR
 *    6   pattern Outer                   in a conversion, like the next two
 *    7     pattern Inner                 nested in 6
 *    8   driver commit                   with an error of the compiler's
 *      pass canonicalize, greedy driver
 *    9   pattern Break                   breaks the IR
 *   10   pattern Tidy                    leaves it invalid
 */
#ifndef TESTS_UNIT_SAMPLE_H
#define TESTS_UNIT_SAMPLE_H

#include "history/import/sink.h"

typedef struct {
    char *path;
    ImportSink sink; /* it owns the recorder */
} Sample;

/* All its steps are committed, and it is still growing. */
Sample *sample_new(void);
void sample_free(Sample *sample);

/* Adds and commits a pattern's step. */
void sample_add(Sample *sample, const char *pattern, WireVerdict verdict);
void sample_finish(Sample *sample);

#endif
