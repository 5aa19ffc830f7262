/* A lit test's RUN lines as text: joined, with %(line), definitions and %if expanded. */
#ifndef APP_LIT_SCRIPT_H
#define APP_LIT_SCRIPT_H

#include "ir/bytes.h"

typedef struct {
    char *text;    /* other substitutions, and %%, are still in it */
    char *problem; /* why it could not be expanded, or NULL */
    char *note;    /* what was assumed to expand it, or NULL */
} ScriptLine;

/* A ScriptLine for each RUN line of `text`. `settings` are those of features_test. */
GArray *script_read(IrSlice text, char *const *settings);

#endif
