/* A module of its own with some functions of a snapshot, made ready to be lowered. */
#ifndef DEBUGGER_EXECUTE_PROGRAM_H
#define DEBUGGER_EXECUTE_PROGRAM_H

#include "debugger/execute/emit.h"
#include "debugger/execute/job.h"

typedef struct {
    Emitter emitter;
    GHashTable *ops;   /* by a symbol's name in the snapshot */
    GHashTable *names; /* by the same: its name here, if that differs */
} Program;

/* With the functions of `jobs`, which are in one module and have no function_mismatch. They get
 * names that no library has. */
Program *program_new(const Ir *ir, const IrOp *root, Job *const *jobs, guint count);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

const char *program_name(const Program *program, const char *name);

/* Whether a call may leave something behind for the next. */
bool program_has_state(const Program *program, const Function *function);

/* A lowering folds before it matches, so it would apply a wrong fold to the original too. This
 * passes operands through calls, which no folder sees through. */
void program_hide_operands(Program *program);

/* These add a function, and return its name. The first takes and gives the values that the runtime
 * has: dense for sparse, ranked for unranked, whole for split. It may be the function itself. */
const char *program_add_entry(Program *program, const Function *function);
/* The second takes nothing, and calls the function with constants. NULL if there are none for
 * those arguments. */
const char *program_add_bound_entry(Program *program, const Function *function,
                                    const GPtrArray *arguments);

#endif
