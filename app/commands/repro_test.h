/* A lit test that meets one step of a recording again. */
#ifndef APP_COMMANDS_REPRO_TEST_H
#define APP_COMMANDS_REPRO_TEST_H

#include "debugger/live/launch.h"
#include "history/ask/extract.h"

typedef struct {
    History *history;
    HistoryStep step;
    GPtrArray *findings;
    const HistoryFinding *finding; /* the step's; with none, the test is to repeat its rewrite */

    /* From the recording, so untrusted: the compiler, after its wrappers if it has any, and the
     * flags that load dialects and passes. */
    GStrv compiler, flags;
} Repro;

/* `step` may be NULL for that of the first error, and `compiler` for the recorded one. */
bool repro_open(Repro *repro, History *history, const char *step, const char *compiler,
                GError **error);
void repro_clear(Repro *repro);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repro, repro_clear)

/* What the test is to show, in a phrase. Raw. */
char *repro_describe(const Repro *repro);

GString *repro_test(const Repro *repro, const HistoryExtract *extract);

/* The command that runs the test in `path`. */
GStrv repro_command(const Repro *repro, const HistoryExtract *extract, const char *path);

typedef struct {
    char *mismatch; /* what happened instead, or NULL if the same thing did. The caller frees it */
    bool reached_pass;
} ReproOutcome;

/* Runs that command, which the user must have agreed to. False if it could not be run. */
bool repro_confirm(const Repro *repro, const HistoryExtract *extract, ReproOutcome *outcome,
                   GError **error);

#endif
