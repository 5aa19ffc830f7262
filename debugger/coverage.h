/* How far any number of recordings have exercised the patterns that their drivers were given. */
#ifndef DEBUGGER_COVERAGE_H
#define DEBUGGER_COVERAGE_H

#include "history/store/calls.h"
#include "history/store/patterns.h"

typedef struct Coverage Coverage;

/* One pattern on one root op. One that has many roots counts once, for them all. */
typedef struct {
    HistoryPattern pattern;
    HistoryRule totals; /* its `op_name` is "" for many roots, and it has no `id` */
    int64_t recordings; /* how many had it */
} CoveragePattern;

typedef enum { COVERAGE_NEVER_TRIED, COVERAGE_NEVER_APPLIED, COVERAGE_APPLIED } CoverageState;

Coverage *coverage_new(void);
void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

/* Adds a recording, which may then be closed. It reads no IR and no line table. Returns how many
 * patterns it has brought to a later CoverageState. */
unsigned coverage_add(Coverage *coverage, History *history);

/* CoveragePattern *, by state, root op and name. The caller unrefs it, and it borrows its items. */
GPtrArray *coverage_patterns(const Coverage *coverage);

/* A pattern whose every step was rolled back has not applied. */
CoverageState coverage_state(const CoveragePattern *pattern);

/* As native_pattern_line. The first call for a binary may be slow. */
bool coverage_line(Coverage *coverage, const CoveragePattern *pattern, HistoryCxxLine *line);

#endif
