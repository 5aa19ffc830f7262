/* Finds where good steps turn into bad ones, with few calls of a judge. */
#ifndef DEBUGGER_BISECT_SEARCH_H
#define DEBUGGER_BISECT_SEARCH_H

#include "history/store/steps.h"

typedef enum { SEARCH_UNTRIED, SEARCH_GOOD, SEARCH_BAD, SEARCH_UNTOLD, SEARCH_STOP } SearchVerdict;

typedef struct {
    int64_t good, bad;
} SearchRange;

/* `range` is what is known so far. */
typedef SearchVerdict (*SearchJudge)(void *context, int64_t step, SearchRange range);

/* Of `steps` (int64_t), the first is good and the last is bad. It sets `range` to two between which
 * no step could be told, or, returning false after SEARCH_STOP, to the narrowest so far. */
bool search_steps(History *history, const GArray *steps, SearchJudge judge, void *context,
                  SearchRange *range);

#endif
