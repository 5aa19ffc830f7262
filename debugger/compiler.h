/* A compiler that can be started again and again, each time into a new recording. */
#ifndef DEBUGGER_COMPILER_H
#define DEBUGGER_COMPILER_H

#include "debugger/guide.h"

#include <sys/types.h>

typedef struct {
    Launch launch;
    off_t input_start;     /* where standard input begins, for a rerun; -1 if it cannot seek */
    GPtrArray *recordings; /* the paths of the runs that have been stopped; NULL if none has */
    GError *not_undone;    /* a file that an altered run changed could not be put back */
} Compiler;

/* compiler->launch must be set. An input that comes through a pipe is read now, for reruns. */
bool compiler_init(Compiler *compiler, GError **error);
/* Takes the launch, all but its probes, from what a recording says of itself. It runs nothing. */
void compiler_init_from(Compiler *compiler, History *history);
void compiler_clear(Compiler *compiler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiler, compiler_clear)

typedef struct CompilerRun CompilerRun;

/* It makes step 0 and pauses. Only the first run goes where launch.recording says. A run that
 * `choices` alter is an experiment, and leaves no trace. */
CompilerRun *compiler_start(Compiler *compiler, const Choices *choices, GError **error);
/* Ends the compiler if it is still there, and closes its history. */
void compiler_stop(CompilerRun *run);

Live *compiler_live(const CompilerRun *run);
Guide *compiler_guide(const CompilerRun *run);

/* Says why a run ended with no step. */
void compiler_explain_failure(CompilerRun *run, GError **error);

#endif
