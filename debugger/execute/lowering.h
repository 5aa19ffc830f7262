/* The passes that take a program to the LLVM dialect, chosen by the descriptors of what it holds.
 * None optimizes, so that they share as few faults as can be with the compile in question. */
#ifndef DEBUGGER_EXECUTE_LOWERING_H
#define DEBUGGER_EXECUTE_LOWERING_H

#include "debugger/execute/dialect.h"
#include "debugger/trials/tool.h"

/* No pass lowers some ops, so a flag may name a transform script, in the directory where mlir-opt
 * runs. */
#define LOWERING_SCRIPT_FILE "script.mlir"

/* The passes that have MLIR's folders compute a call on constants. No pattern may get there first,
 * so the inliner does not canonicalize. */
#define LOWERING_FOLDS "inline{default-pipeline=},sccp,canonicalize,symbol-dce"

typedef struct {
    const DialectRow *stages[STAGE_COUNT];
    GHashTable *rows; /* all that matched */
    GString *script;
    const char *library;       /* as in DialectRow, or NULL */
    const char *obstacle;      /* the same */
    bool hides_parallel_loops; /* they can be guarded only after the early stages */
    bool restates_ops;
} Lowering;

Lowering *lowering_new(const Ir *ir, const IrOp *module);
/* The same for some of its symbols (IrOp *). */
Lowering *lowering_for_symbols(const Ir *ir, const GPtrArray *symbols);
void lowering_free(Lowering *lowering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lowering, lowering_free)

/* Whether any of the stages [first, end) has passes, and whether any has other passes. */
bool lowering_has_stages(const Lowering *lowering, DialectStage first, DialectStage end);

/* Whether it has the stage, and may not be run with a function that lacks it. */
bool lowering_sets_apart(const Lowering *lowering, DialectStage stage);
bool lowering_has_other(const Lowering *lowering);
/* Makes the changes that such another way needs. The program then needs a new Lowering. */
void lowering_restate(const Lowering *lowering, Emitter *emitter);

typedef struct {
    DialectStage first, end;
    bool is_other;            /* it takes the other passes, where there are some */
    const char *verification; /* the pass that stands for DIALECT_VERIFICATION; NULL for none */
    const char *lead;         /* passes to run first, or NULL */
} LoweringChoice;

/* A flag of mlir-opt. The caller frees it. */
char *lowering_flag(const Lowering *lowering, LoweringChoice choice);

/* The command, from the recording, that runs the user's --lower: a pipeline, a list of passes, or
 * flags. */
GStrv lowering_command(const Tool *tool, const char *text, GError **error);

#endif
