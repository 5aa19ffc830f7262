/* The diagnostics and findings that stand inside the IR at one step. */
#ifndef VIEWS_LISTING_DIAGNOSTICS_H
#define VIEWS_LISTING_DIAGNOSTICS_H

#include "debugger/debugger.h"
#include "ir/print/place.h"
#include "views/term/line.h"

typedef struct {
    ViewRole role;
    const char *sign;
    char *text; /* raw lines */
} ViewDiagnostic;

typedef struct {
    GHashTable *by_op; /* op number to an array of ViewDiagnostic; 0 for those with no op on show */
    uint32_t first_op; /* of the first error that is new in this step, or 0 */
    int64_t invalid_since;
    bool has_error;
} ViewDiagnostics;

/* Gathers those of the debugger's step, whose IR is `ir`, and reveals their ops in `style`. */
void view_diagnostics_gather(ViewDiagnostics *diagnostics, const Debugger *debugger, const Ir *ir,
                             const IrStyle *style);
void view_diagnostics_clear(ViewDiagnostics *diagnostics);

/* An array of ViewDiagnostic, or NULL. */
const GArray *view_diagnostics_of(const ViewDiagnostics *diagnostics, uint32_t op);

#endif
