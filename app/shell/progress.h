/* One line on a terminal that says how far long work has come. */
#ifndef APP_SHELL_PROGRESS_H
#define APP_SHELL_PROGRESS_H

#include "history/store/history.h"

typedef struct {
    gint64 due;
    int64_t steps;
    int columns; /* of the line on show; 0 for none */
    gint64 build_start;
} ProgressLine;

ProgressLine progress_line_start(void);

/* These do nothing for a quick run, in the background, or unless stderr is a terminal. */
void progress_line_show(ProgressLine *progress, History *history);
void progress_line_show_text(ProgressLine *progress, const char *text);

/* `library` is the MLIR whose probe is being built, or NULL. */
void progress_line_show_build(ProgressLine *progress, const char *library);
void progress_line_clear(ProgressLine *progress);

#endif
