#include "debugger/fuzz/mutations/mutate.h"

#include "debugger/fuzz/mutations/mutation.h"
#include "ir/analysis/dominance.h"

enum { TRIES_A_MUTATION = 8, TEXT_CHUNK_BYTES = 256 };

static const struct {
    Mutation *apply;
    guint weight;
} MUTATIONS[] = {
    {mutate_element, 12},
    {mutate_size, 12},
    {mutate_shape, 10},
    {mutate_borrow_type, 4},
    {mutate_one_type, 3},
    {mutate_number, 14},
    {mutate_borrow_attribute, 8},
    {mutate_literal, 14},
    {mutate_kind, 10},
    {mutate_operand, 10},
    {mutate_swap_operands, 3},
    {mutate_to_constants, 8},
    {mutate_return, 4},
    {mutate_move, 4},
    {mutate_cut, 6},
    {mutate_successor, 4},
    {mutate_add_producer, 10},
    {mutate_add_user, 10},
    {mutate_wrap, 5},
};

static Mutation *choose_mutation(GRand *chance) {
    guint total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(MUTATIONS); i++)
        total += MUTATIONS[i].weight;
    size_t chosen = 0;
    for (guint left = chance_below(chance, total); left >= MUTATIONS[chosen].weight; chosen++)
        left -= MUTATIONS[chosen].weight;
    return MUTATIONS[chosen].apply;
}

/* NULL if a term has grown too long. */
static Draft *copy_module(const Ir *ir, const IrOp *root, Retype *retype) {
    g_autoptr(IrBuilder) builder = ir_builder_new();
    g_autoptr(Copy) copy = copy_new(ir, builder, retype ? retype_text : NULL, retype);
    uint32_t node = copy_op(copy, root, 0, 0, NULL);
    return node ? draft_of(g_steal_pointer(&builder), node) : NULL;
}

const IrOp *mutator_walk(const Mutator *mutator, const IrOp *root, const IrOp *op) {
    return corpus_hides_body(mutator->corpus, op) ? ir_op_walk_over(root, op)
                                                  : ir_op_walk(root, op);
}

/* What feeds the op in focus matters to its patterns as much as the op itself. */
static const IrOp *choose_op(const Mutator *mutator, const char *focus) {
    const Draft *draft = mutator->draft;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) in_focus = g_ptr_array_new();
    for (const IrOp *op = draft->root; (op = mutator_walk(mutator, draft->root, op));) {
        g_ptr_array_add(all, (void *)op);
        if (g_strcmp0(op->form->name, focus) == 0)
            g_ptr_array_add(in_focus, (void *)op);
    }
    const IrOp *op = chance_pick(mutator->chance, in_focus);
    if (!op || chance_of(mutator->chance, 25))
        return chance_pick(mutator->chance, all);
    if (!op->form->operand_count || chance_of(mutator->chance, 70))
        return op;
    const IrValue *operand =
        ir_value(draft->ir, op->refs[chance_below(mutator->chance, op->form->operand_count)]);
    return operand && ir_value_op(operand) ? ir_value_op(operand) : op;
}

/* It spares the compiler the commonest of invalid mutants. */
static bool has_sound_uses(const Draft *draft) {
    g_autoptr(IrDominance) dominance = ir_dominance_new(draft->ir);
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        for (uint32_t i = 0; i < op->form->operand_count; i++) {
            const IrValue *value = ir_value(draft->ir, op->refs[i]);
            if (!value || !value->owner || !ir_use_is_dominated(dominance, value, op))
                return false;
        }
    }
    return true;
}

static bool try_mutation(Mutator *mutator, Mutation *apply, const IrOp *op) {
    Retype retype = {.chance = mutator->chance};
    mutator->retype = &retype;
    IrBuilderMark mark = ir_builder_mark(mutator->draft->builder);
    bool is_done = op && apply(mutator, op) && has_sound_uses(mutator->draft);
    mutator->retype = NULL;
    if (!is_done) {
        ir_builder_undo(mutator->draft->builder, mark);
        g_array_set_size(mutator->draft->unused, 0);
        return false;
    }
    Draft *retyped =
        retype.count ? copy_module(mutator->draft->ir, mutator->draft->root, &retype) : NULL;
    if (retyped) {
        draft_free(mutator->draft);
        mutator->draft = retyped;
    }
    return true;
}

Draft *mutate_seed(const Corpus *corpus, const Seed *seed, const char *focus, guint count,
                   GRand *chance) {
    Mutator mutator = {.draft = copy_module(corpus->ir, seed->root, NULL),
                       .corpus = corpus,
                       .seed = seed,
                       .chance = chance,
                       .texts = g_string_chunk_new(TEXT_CHUNK_BYTES)};
    if (chance_of(chance, 50))
        try_mutation(&mutator, mutate_drop_unregistered, mutator.draft->root);
    for (guint tries = count * TRIES_A_MUTATION; count && tries; tries--) {
        Mutation *apply = choose_mutation(chance);
        count -= try_mutation(&mutator, apply, choose_op(&mutator, focus));
    }
    g_string_chunk_free(mutator.texts);
    return mutator.draft;
}
