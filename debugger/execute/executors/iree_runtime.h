/* Calls the functions of a module that IREE has compiled, with iree-run-module. */
#ifndef DEBUGGER_EXECUTE_EXECUTORS_IREE_RUNTIME_H
#define DEBUGGER_EXECUTE_EXECUTORS_IREE_RUNTIME_H

#include "debugger/execute/executors/scratch.h"
#include "debugger/execute/job.h"

typedef struct {
    Scratch *scratch;
    const char *program;
    const char *module; /* a file of the scratch folder */
    const char *driver;
} IreeRuntime;

/* The program that is installed with `compiler`. The caller frees it. */
char *iree_runtime_find(const char *compiler, GError **error);

/* Fills the job's outcomes. It ends at the first call that does not return in time. */
bool iree_runtime_call(const IreeRuntime *runtime, const Job *job, GError **error);

#endif
