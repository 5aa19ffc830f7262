/* The IR that is being shrunk, and what it takes to mend it after a cut. */
#ifndef DEBUGGER_REDUCE_DRAFT_H
#define DEBUGGER_REDUCE_DRAFT_H

#include "history/store/cursor.h"
#include "history/store/findings.h"
#include "ir/builder/builder.h"

/* What takes the place of a value that is gone. Each falls back on the others, and at last on a
 * builtin.unrealized_conversion_cast of nothing. */
typedef enum {
    DRAFT_ARGUMENT, /* a new argument of the function */
    DRAFT_NEARBY,   /* the nearest value of that type */
    DRAFT_CONSTANT,
} DraftFill;

typedef struct {
    IrBuilder *builder;
    const Ir *ir; /* the builder's */
    IrTerms *terms;
    const IrOp *root;
    GHashTable *suspects; /* the nodes of the ops that the finding is about, or came from */
    bool has_arith;       /* so the compiler is known to take arith.constant */
    GArray *unused;       /* uint32_t: values that have lost a user since the last draft_mend */
} Draft;

/* A copy of the IR after `step`. `history` must outlive it. NULL if there is no such IR. */
Draft *draft_new(History *history, int64_t step);
/* Of `root` in a builder, which it takes. */
Draft *draft_of(IrBuilder *builder, uint32_t root);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Takes as suspects the ops of `finding`, which may be NULL, and of `step`. One that the draft
 * lacks is traced back through the steps that made it. */
void draft_add_suspects(Draft *draft, History *history, const HistoryFinding *finding,
                        int64_t step);

/* The nodes of the suspects and of the ops around them. The caller unrefs. */
GHashTable *draft_spared_ops(const Draft *draft);

/* What a cut must lessen. Ops count most, then blocks, operands, results and depth. */
uint64_t draft_weight(const Draft *draft);

/* The nearest op around `op` that is isolated from above, or the root. */
const IrOp *draft_scope(const IrOp *op);

/* A value of that type which `user` may use, or 0. */
uint32_t draft_stand_in(Draft *draft, const IrOp *user, uint32_t type, DraftFill fill);

/* Gives the users of a value, if it has any, a stand-in that `place` may use. */
bool draft_free_value(Draft *draft, uint32_t value, const IrOp *place);

/* The users of its results dangle until draft_mend. */
bool draft_erase_op(Draft *draft, const IrOp *op);

/* Gives each dangling use a stand-in. With `keep_alive`, a value that has lost its last user is
 * returned from its function, so that the compiler does not take its op for dead. */
bool draft_mend(Draft *draft, DraftFill fill, bool keep_alive);

/* 0 or 1 as a constant of that type is written: "1.0 : f32", "dense<1> : tensor<4xi8>". NULL for a
 * type that has no such constant. The caller frees it. */
char *draft_literal(const char *type, int number);

#endif
