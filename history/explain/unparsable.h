/* unparsable: valid IR that the compiler's parser rejects once its printer has printed it. */
#ifndef HISTORY_EXPLAIN_UNPARSABLE_H
#define HISTORY_EXPLAIN_UNPARSABLE_H

#include "history/explain/explainer.h"

typedef struct {
    WireRoundTrip outcome;
    char *message; /* the parser's first error, or "" */
    char *line;    /* the printed line that it is about, or "" */
    int64_t last;  /* the step after which it was found */
    /* The IR does not parse back after `first_bad`, and did after `last_good`. That is HISTORY_NONE
     * if no step of the run is known to. No step between the two could be tried. */
    int64_t last_good, first_bad;
} ExplainerUnparsable;

/* Call it after a commit. The next update stores the finding. */
void explainer_add_unparsable(Explainer *explainer, const ExplainerUnparsable *found);

#endif
