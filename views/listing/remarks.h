/* The diagnostics and findings that stand inside the IR at one step. */
#ifndef VIEWS_LISTING_REMARKS_H
#define VIEWS_LISTING_REMARKS_H

#include "views/session.h"

typedef struct {
    ViewRole role;
    const char *sign;
    char *text; /* raw lines */
} ViewRemark;

typedef struct {
    GHashTable *by_op; /* op number to an array of ViewRemark; 0 for those with no op on show */
    uint32_t first_op; /* of the first error that is new in this step, or 0 */
    int64_t invalid_since;
    bool has_error;
} ViewRemarks;

/* Gathers those of the step on show, and reveals their ops in `style`. */
void view_remarks_gather(ViewRemarks *remarks, ViewSession *session, const IrStyle *style);
void view_remarks_clear(ViewRemarks *remarks);

/* An array of ViewRemark, or NULL. */
const GArray *view_remarks_of(const ViewRemarks *remarks, uint32_t op);

/* Whether the screen shows the finding at the step on show. */
bool view_finding_is_here(const ViewSession *session, const HistoryFinding *finding);

/* Those that are here, or all if none is. The array borrows them. */
GPtrArray *view_findings_to_explain(const ViewSession *session);

#endif
