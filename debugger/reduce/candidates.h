/* Has candidates judged on every core, and none of them twice. */
#ifndef DEBUGGER_REDUCE_CANDIDATES_H
#define DEBUGGER_REDUCE_CANDIDATES_H

#include "debugger/reduce/judge.h"

typedef struct {
    GStrv command; /* it has TOOL_INPUT */
    GString *ir;
    Trial *trial; /* the judge's, once it is accepted */
} Candidate;

void candidate_clear(Candidate *candidate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidate, candidate_clear)

/* Sets the command and the IR of the candidate with that index. False if there is none. */
typedef bool (*CandidateMaker)(void *context, size_t index, Candidate *candidate);

typedef struct Candidates Candidates;

/* `judge` must outlive it. */
Candidates *candidates_new(const Judge *judge, unsigned jobs, Progress progress);
/* Kills what still runs. */
void candidates_free(Candidates *pool);

/* Moves `*index` on to the first accepted candidate below `count`, and hands that over. One that
 * was handed over before counts as refused, whatever the names of its values and blocks. False if
 * there is none, or the search has stopped. */
bool candidates_find(Candidates *pool, size_t *index, size_t count, CandidateMaker make,
                     void *context, Candidate *found);

/* How many were run. */
unsigned candidates_tries(const Candidates *pool);

/* Whether `progress` has interrupted it or the judge has failed; `error` is set for the second. */
bool candidates_has_stopped(const Candidates *pool, GError **error);

#endif
