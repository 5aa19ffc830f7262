/* Makes a lit test of a reduced one, and confirms it with the compiler alone, as lit would run it.
 */
#ifndef APP_LIT_REGRESSION_H
#define APP_LIT_REGRESSION_H

#include "debugger/reduce/jury.h"

typedef enum {
    LIT_AIM_FAILURE,    /* it is to fail until the compiler is fixed */
    LIT_AIM_DIAGNOSTIC, /* it expects the errors that the compiler gives */
    LIT_AIM_OUTPUT,     /* it checks what the compiler prints */
} LitAim;

typedef struct {
    const Tool *tool;
    const Candidate *candidate;
    const char *const *comments; /* as for lit_write_test */
    double seconds;              /* for each run */
    TrialPulse pulse;
} LitRegression;

/* NULL, with the reason, if the plain compiler or FileCheck does not bear the test out. The
 * error is an ERROR_RANGE if no diagnostic points at a line. */
GString *lit_regression_test(const LitRegression *regression, LitAim aim, GError **error);

#endif
