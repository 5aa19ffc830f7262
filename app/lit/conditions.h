/* A lit test's REQUIRES, UNSUPPORTED and XFAIL lines. */
#ifndef APP_LIT_CONDITIONS_H
#define APP_LIT_CONDITIONS_H

#include "ir/bytes.h"

typedef struct {
    char *unsupported; /* why lit would not run it, or NULL. Raw; the caller frees it */
    bool is_expected_to_fail;
} LitConditions;

/* `settings` are those of features_test. */
LitConditions lit_conditions_read(IrSlice text, char *const *settings);

#endif
