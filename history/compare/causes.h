/* The pass and the rule behind a difference between two compiles. */
#ifndef HISTORY_COMPARE_CAUSES_H
#define HISTORY_COMPARE_CAUSES_H

#include "history/compare/outcome.h"

typedef struct {
    const ComparePass *pass; /* NULL for none */
    int side;
    int64_t step; /* the rule's, on that side; HISTORY_NONE if no step made or rewrote those ops */
    /* Something else may be why: there is no step and the line differed before the pass, or a
     * later pass on the way to the end had other options. */
    bool is_guess;
    uint32_t line; /* of the ops that differ */
} CompareCause;

typedef struct CompareCauses CompareCauses;

/* It reads the steps of a pass once, when it first needs them. */
CompareCauses *compare_causes_new(const ComparePipelines *pipelines);
void compare_causes_free(CompareCauses *causes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompareCauses, compare_causes_free)

/* What made the ops of `difference` differ on the line with its largest share. It is looked for in
 * `pass`, or with NULL in the one since which they differ. */
CompareCause compare_last_cause(CompareCauses *causes, const CompareDifference *difference,
                                const ComparePass *pass);

/* Follows `cause` back for as long as its rule, or else its pass, rewrote ops that differed
 * already. */
CompareCause compare_first_cause(CompareCauses *causes, CompareCause cause);

#endif
