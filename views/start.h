/* Sets up the views over a debugger, and runs them: on the screen, or in batch mode. */
#ifndef VIEWS_START_H
#define VIEWS_START_H

#include "views/commands/context.h"

/* With the default options, keys and colours, and no recording yet. Until it is freed, it takes
 * the signals that would end the process. The arguments must outlive it. */
ViewContext *view_context_new(Compiler *compiler, const ViewRunLines *run_lines);
void view_context_free(ViewContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ViewContext, view_context_free)

typedef struct {
    const char *recording; /* NULL to start the compiler */
    char *const *commands; /* to run first, up to one that fails */
    bool batch;
    bool list_run_lines;
} ViewStart;

bool view_start(ViewContext *context, const ViewStart *start, GError **error);

#endif
