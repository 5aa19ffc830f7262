/* A mutation is one way to change IR. It knows MLIR's conventions, and of a dialect only what the
 * corpus shows, so what it makes may be invalid: the compiler decides.
 *
 * To add one, write a Mutation in a file of this folder, and give it a row in mutate.c. */
#ifndef DEBUGGER_FUZZ_MUTATIONS_MUTATION_H
#define DEBUGGER_FUZZ_MUTATIONS_MUTATION_H

#include "debugger/fuzz/corpus/chance.h"
#include "debugger/fuzz/corpus/corpus.h"
#include "debugger/fuzz/mutations/types.h"
#include "debugger/reduce/draft.h"

typedef struct {
    Draft *draft;
    const Corpus *corpus;
    const Seed *seed;
    GRand *chance;
    Retype *retype;      /* if a mutation sets it, it is made in all of the IR */
    GStringChunk *texts; /* for that */
} Mutator;

/* Changes the IR at `op`, which is not the root. False leaves any state. */
typedef bool Mutation(Mutator *mutator, const IrOp *op);

/* mutate_types.c */
Mutation mutate_element, mutate_size, mutate_shape, mutate_borrow_type, mutate_one_type;
/* mutate_attributes.c */
Mutation mutate_number, mutate_borrow_attribute, mutate_literal, mutate_kind;
/* mutate_operands.c */
Mutation mutate_operand, mutate_swap_operands, mutate_to_constants, mutate_return, mutate_move,
    mutate_cut, mutate_successor, mutate_drop_unregistered;
/* splice.c */
Mutation mutate_add_producer, mutate_add_user, mutate_wrap;

/* ---- What they share. ---- */

static inline const char *mutator_text(const Mutator *mutator, uint32_t term) {
    return ir_term_start(mutator->draft->terms, term);
}

static inline const char *mutator_corpus_text(const Mutator *mutator, uint32_t term) {
    return ir_term_start(ir_terms(mutator->corpus->ir), term);
}

/* An op of the corpus, more often one from the seed's file or of the dialect of `op`. Or NULL. */
const IrOp *mutator_donor(const Mutator *mutator, const IrOp *op);

/* The values (IrValue *) that `user` may use: those of `type`, or with 0 all. The caller unrefs. */
GPtrArray *mutator_visible_values(const IrOp *user, uint32_t type);

/* A new constant before `user`, or 0. */
uint32_t mutator_add_constant(Mutator *mutator, const IrOp *user, uint32_t type);

/* Returns the value from its function, if it can, so that it is neither dead nor unobserved. */
bool mutator_return_value(Mutator *mutator, const IrValue *value);

/* `text` with one number or word changed, or NULL. The caller frees it. */
char *mutator_change_token(const Mutator *mutator, const char *text);

/* As ir_op_walk, but it passes over a body that corpus_hides_body. */
const IrOp *mutator_walk(const Mutator *mutator, const IrOp *root, const IrOp *op);

#endif
