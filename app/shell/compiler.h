/* Gives the views a live compiler, which they may start again and again. */
#ifndef APP_SHELL_COMPILER_H
#define APP_SHELL_COMPILER_H

#include "debugger/live/launch.h"
#include "views/compiler.h"

typedef struct {
    Launch launch;
    off_t input_start;     /* where standard input begins, for a rerun; -1 if it cannot seek */
    GPtrArray *recordings; /* the paths of those that were made */
} Compiler;

/* compiler->launch must be set. An input that comes through a pipe is read now, for reruns. */
bool compiler_init(Compiler *compiler, GError **error);
/* Takes the launch from what a recording says of itself. It runs nothing. */
void compiler_init_from(Compiler *compiler, History *history);
void compiler_clear(Compiler *compiler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiler, compiler_clear)

ViewCompiler compiler_for_views(Compiler *compiler);

#endif
