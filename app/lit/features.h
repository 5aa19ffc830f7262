/* The condition of a %if: lit's boolean expression over the features of a test suite. */
#ifndef APP_LIT_FEATURES_H
#define APP_LIT_FEATURES_H

#include "ir/error.h"

typedef struct {
    bool holds;
    char *unknown; /* the first feature that was taken to be absent for want of a value, or NULL */
} FeatureTest;

/* A suite's features are in its lit.cfg, which is never run. So the known ones are `true`, those of
 * the operating system, and those that `settings` (or NULL) give as "NAME=true" or "NAME=false".
 * False if `expression` does not parse. The caller frees `test->unknown`. */
bool features_test(const char *expression, char *const *settings, FeatureTest *test);

#endif
