/* Checks each compile that a folder of lit tests makes, and sums up what they show. */
#ifndef APP_SUITE_SUITE_H
#define APP_SUITE_SUITE_H

#include "app/commands/baseline.h"
#include "app/lit/folder.h"
#include "debugger/coverage.h"
#include "ir/progress.h"

#include <jansson.h>

typedef struct {
    WireCheck check;
    double timeout; /* for each compile, in seconds; 0 for none */
    bool is_strict; /* a function that cannot be compared is a gap */
    bool executes;
    const char *lowering, *executor; /* for that, or NULL */
    const Baseline *baseline;
    int jobs;
} SuitePlan;

/* From the least grave. */
typedef enum {
    SUITE_NOT_RUN,
    SUITE_PARTLY_SEEN,
    SUITE_UNSEEN, /* irstep failed, or a compile ran without it */
} SuiteGapKind;

/* What a test's result says nothing about. */
typedef struct {
    SuiteGapKind kind;
    char *text; /* raw */
} SuiteGap;

/* A finding, and the first RUN line of the test that shows it. */
typedef struct {
    char *culprit; /* as signature_culprit has it */
    bool is_error;
    const RunLine *line;
    json_t *row;
} SuiteFinding;

typedef struct {
    const LitTest *test;
    GArray *findings; /* SuiteFinding: one for each culprit */
    GArray *gaps;     /* SuiteGap */
    unsigned compiles;
    unsigned provoked, known; /* findings that the test asks for, and that the baseline has */
    unsigned functions, functions_compared;
    bool has_unjudged; /* a compile changed a function that could not be compared */
    double seconds;
} SuiteResult;

typedef struct {
    GArray *results; /* SuiteResult: one for each file that has a RUN line, in their order */
    Coverage *coverage;
    GError *error; /* it ended the work */
} Suite;

/* Whether the suite would start that line's compiler. */
bool suite_runs_line(const LitTest *test, const RunLine *line);

/* `tests` (LitTest *) must outlive the result. After an interruption that has what was done. */
Suite *suite_run(const SuitePlan *plan, const GPtrArray *tests, Progress progress);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* A finding for each culprit, with `tests`, and `run_line` for the first of those. Errors come
 * first, and then those that most tests show. */
json_t *suite_findings(const Suite *suite);

#endif
