#include "debugger/execute/executor.h"

static const ExecutorKind *const KINDS[] = {&executor_mlir_runner};

Executor *executor_open(const ExecutorPlan *plan, GError **error) {
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(KINDS) && !KINDS[row]->suits(plan))
        row++;
    Executor executor = {KINDS[row], KINDS[row]->open(plan, error)};
    return executor.state ? g_memdup2(&executor, sizeof executor) : NULL;
}

void executor_close(Executor *executor) {
    executor->kind->close(executor->state);
    g_free(executor);
}
