/* The folder in which an executor keeps its files, and the programs that it starts there. */
#ifndef DEBUGGER_EXECUTE_EXECUTORS_SCRATCH_H
#define DEBUGGER_EXECUTE_EXECUTORS_SCRATCH_H

#include "debugger/trials/trial.h"

/* What a compiler, or the start of a runtime, may take. */
enum { SCRATCH_TOOL_SECONDS = 60 };

typedef struct {
    Progress progress;
    bool is_interrupted;
    char *folder;
} Scratch;

/* Clear it even after a failure. */
bool scratch_init(Scratch *scratch, Progress progress, GError **error);
void scratch_clear(Scratch *scratch);

void scratch_empty(const Scratch *scratch);
bool scratch_write(const Scratch *scratch, const char *name, IrSlice contents, GError **error);
/* Replaces `text`. */
bool scratch_read(const Scratch *scratch, const char *name, GString *text, GError **error);

/* Runs the plan's command, with a file of `ir` for TOOL_INPUT. It runs in the folder, unless the
 * plan has a directory. NULL if it is interrupted. */
Trial *scratch_run(Scratch *scratch, TrialPlan plan, IrSlice ir);

static inline bool scratch_has_succeeded(const Trial *trial) {
    return trial && !trial->error && !trial->status;
}

/* Sets the error to `lead` and what the trial, which has no probe, complains of. */
bool scratch_fail(const Trial *trial, const char *lead, GError **error);

/* The first file that matches a shell's pattern, from the folder that truly holds `program`; or
 * NULL. The caller frees it. */
char *scratch_find_beside(const char *program, const char *pattern);

#endif
