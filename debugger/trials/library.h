/* A compiler that is a Python package may have no *-opt tool. irstep-library-opt.py stands in for
 * one, through the package's own library. */
#ifndef DEBUGGER_TRIALS_LIBRARY_H
#define DEBUGGER_TRIALS_LIBRARY_H

#include "debugger/trials/trial.h"

/* The words that start it for a recording, or NULL if that is of no Python package. `compiler` is
 * the recorded program, after its wrappers. */
GStrv library_opt(History *history, char *const *compiler, const LaunchProbes *probes);

/* A command that does what one of library_opt does, and needs only the package. */
typedef struct {
    GStrv command; /* its last word is TOOL_INPUT */
    char *package; /* with its version; raw */
} LibraryProgram;

/* It fails, with the package's reason, if that cannot parse `ir` or lacks a pass of `command`. */
bool library_program_init(LibraryProgram *program, char *const *command, IrSlice ir, double seconds,
                          Progress progress, GError **error);
void library_program_clear(LibraryProgram *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LibraryProgram, library_program_clear)

/* If `command` starts with the words of library_opt, the one that is Python. Else NULL. */
const char *library_python(char *const *command);

static inline bool library_runs(char *const *command) {
    return library_python(command) != NULL;
}

#endif
