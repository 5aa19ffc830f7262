/* What the commands that ask about one op, or write a file from a recording, share. */
#ifndef APP_SHELL_ASKING_H
#define APP_SHELL_ASKING_H

#include "app/shell/reading.h"
#include "history/ask/resolve.h"
#include "history/report.h"

#define ASKING_JSON_OPTION(flag)                                                                   \
    {"json", 0, 0, G_OPTION_ARG_NONE, (flag), "Print one JSON object a line", NULL}
#define ASKING_STEP_OPTION(word)                                                                   \
    {                                                                                              \
        "step",                                                                                    \
        0,                                                                                         \
        0,                                                                                         \
        G_OPTION_ARG_FILENAME,                                                                     \
        (void *)(word),                                                                            \
        "Look at the IR after STEP, not the last",                                                 \
        "STEP"}
#define ASKING_OUTPUT_OPTION(path)                                                                 \
    {"output",                                                                                     \
     'o',                                                                                          \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME,                                                                        \
     (void *)(path),                                                                               \
     "Write to FILE, not to standard output",                                                      \
     "FILE"}

typedef struct {
    History *history;
    HistoryCursor *cursor;
    HistoryTarget target;
    const Ir *ir;   /* after target.step, until the cursor moves */
    const IrOp *op; /* in `ir`: the one that was named, or else the root */
} Asking;

/* `step` may be NULL for the last, and `op` for the root. */
bool asking_open(Asking *asking, const char *path, const char *step, const char *op,
                 GError **error);
void asking_clear(Asking *asking);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Asking, asking_clear)

/* Prints the report unless the history has failed, and frees it. */
void asking_print(History *history, HistoryReport *report, GError **error);

/* A rule's `name` in JSON: an unnamed pattern has the best identity there is. */
json_t *asking_json_name(const HistoryRule *rule);

/* Sends standard output to `path`, unless that is NULL. It never overwrites a recording. */
bool asking_redirect(const char *path, GError **error);

#endif
