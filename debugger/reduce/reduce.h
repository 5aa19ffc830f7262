/* Writes the smallest lit test that it can find for a finding, a step or a test of the user's. */
#ifndef DEBUGGER_REDUCE_REDUCE_H
#define DEBUGGER_REDUCE_REDUCE_H

#include "debugger/reduce/repro.h"

enum { REDUCE_MAX_JOBS = 256 };

typedef struct {
    ReproOptions repro;
    unsigned
        jobs; /* how many candidates run at once, up to REDUCE_MAX_JOBS; 0 for one on each core */
    /* The user's command, which then decides in place of a finding, with the statuses of
     * `git bisect run`. "{}" in it stands for the IR. Or NULL. */
    char *const *test;
    double search_seconds; /* then the best so far is the test; 0 for no limit */
} ReduceOptions;

typedef struct {
    ReproResult repro;
    bool has_searched;     /* false if there was no accepted test to start from */
    size_t first_ops, ops; /* 0 if the compiler dies before it has loaded the IR */
    bool is_interrupted;   /* the test is the best so far */
    GError *failure;       /* what else ended the search early, or NULL */
    bool is_rule_needless; /* a step's test would pass without that step's pattern too */
} ReduceResult;

void reduce_result_clear(ReduceResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReduceResult, reduce_result_clear)

/* It fails if it may not run the compiler. A test that is not confirmed is no error. Clear `result`
 * even after a failure. */
bool reduce_run(History *history, const ReduceOptions *options, ReduceResult *result,
                GError **error);

#endif
