#include "debugger/execute/executor.h"

static const ExecutorKind *const KINDS[] = {&executor_command, &executor_iree,
                                            &executor_mlir_runner};

const ExecutorKind *executor_kind(const ExecutorPlan *plan) {
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(KINDS) && !KINDS[row]->suits(plan))
        row++;
    return KINDS[row];
}

Executor *executor_open(const ExecutorPlan *plan, GError **error) {
    const ExecutorKind *kind = executor_kind(plan);
    Executor executor = {kind, kind->open(plan, error)};
    return executor.state ? g_memdup2(&executor, sizeof executor) : NULL;
}

void executor_close(Executor *executor) {
    executor->kind->close(executor->state);
    g_free(executor);
}
