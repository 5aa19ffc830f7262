/* The cuts on control flow. The place of a block is its terminator. */
#include "debugger/reduce/cut.h"

#include "ir/analysis/dominance.h"
#include "ir/analysis/uses.h"
#include "ir/builder/rewrite.h"

/* Where the operands for that successor start: by convention they come last, in the order of the
 * successors. Negative if the op has too few. */
static int64_t first_passed(const Draft *draft, const IrOp *branch, uint32_t successor) {
    int64_t first = branch->form->operand_count;
    for (uint32_t i = successor; i < branch->form->successor_count; i++) {
        const IrBlock *block = ir_block(draft->ir, ir_op_successor(branch, i));
        if (!block)
            return -1;
        first -= block->argument_count;
    }
    return first;
}

static bool erase_unreachable(Draft *draft, const IrRegion *region) {
    g_autoptr(GArray) dead = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    IrDominance *dominance = ir_dominance_new(draft->ir);
    for (const IrBlock *block = region->first; block; block = block->next)
        if (!ir_flow_node(dominance, block)->reachable)
            g_array_append_val(dead, block->node.id);
    ir_dominance_free(dominance);
    for (guint i = 0; i < dead->len; i++)
        ir_builder_erase_block(draft->builder, g_array_index(dead, uint32_t, i));
    return dead->len > 0;
}

static bool replace_op(Draft *draft, const IrOp *old, const IrForm *form, const uint32_t *refs) {
    return ir_builder_insert_op(draft->builder, old->block->node.id, old->node.id, form, refs,
                                (IrLocation){0}) &&
           draft_erase_op(draft, old);
}

static const char *jump_name(const IrOp *branch) {
    if (g_str_has_prefix(branch->form->name, "spirv."))
        return "spirv.Branch";
    return g_str_has_prefix(branch->form->name, "llvm.") ? "llvm.br" : "cf.br";
}

static bool always_take(Draft *draft, const IrOp *branch, uint32_t successor) {
    int64_t first = first_passed(draft, branch, successor);
    if (first < 0)
        return false;
    uint32_t target = ir_op_successor(branch, successor);
    IrForm shape = {.name = jump_name(branch),
                    .traits = WIRE_TRAIT_TERMINATOR,
                    .operand_count = ir_block(draft->ir, target)->argument_count,
                    .operand_types = branch->form->operand_types + first,
                    .successor_count = 1};
    g_autoptr(GArray) refs = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(refs, branch->refs + first, shape.operand_count);
    g_array_append_val(refs, target);
    return replace_op(draft, branch, ir_builder_form(draft->builder, &shape, NULL),
                      (void *)refs->data);
}

/* A function's dialect mostly has an op of this name. */
static bool return_nothing(Draft *draft, const IrOp *branch) {
    const char *function = ir_op_parent(branch)->form->name;
    g_autofree char *name = g_strdup_printf("%.*s.return", (int)strcspn(function, "."), function);
    IrForm shape = {.name = name, .traits = WIRE_TRAIT_TERMINATOR};
    return replace_op(draft, branch, ir_builder_form(draft->builder, &shape, NULL), NULL);
}

/* It copies a terminator that leaves the region, if earlier cuts have left one. */
static bool leave_at_once(Draft *draft, const IrOp *branch) {
    const IrBlock *block = branch->block->region->first;
    while (block && (!block->last || block->last->form->successor_count))
        block = block->next;
    if (!block)
        return return_nothing(draft, branch);
    if (block->last->form->region_count)
        return false;
    const IrForm *form = block->last->form;
    g_autofree uint32_t *refs = g_new(uint32_t, form->operand_count + 1);
    for (uint32_t i = 0; i < form->operand_count; i++)
        if (!(refs[i] = draft_stand_in(draft, branch, form->operand_types[i], DRAFT_NEARBY)))
            return false;
    return replace_op(draft, branch, form, refs);
}

/* The index is the successor to take, or past them to leave the region. */
static void list_branches(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)draft, (void)table;
    uint32_t count = op->form->successor_count;
    for (uint32_t i = count > 1 ? 0 : 1; op->block && count && i <= count; i++)
        cut_add_place(places, op, i);
}

static bool simplify_branch(Draft *draft, const IrOp *branch, uint32_t index) {
    const IrRegion *region = branch->block->region;
    if (index < branch->form->successor_count ? !always_take(draft, branch, index)
                                              : !leave_at_once(draft, branch))
        return false;
    erase_unreachable(draft, region);
    return true;
}

static void list_graphs(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)draft, (void)table;
    for (uint32_t i = 0; i < op->form->region_count; i++)
        if (op->regions[i].first != op->regions[i].last)
            cut_add_place(places, op, i);
}

static bool erase_dead_blocks(Draft *draft, const IrOp *op, uint32_t index) {
    return erase_unreachable(draft, &op->regions[index]);
}

static void list_jumps(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)draft, (void)table;
    if (op->block && op->form->successor_count == 1)
        cut_add_place(places, op, 0);
}

/* A block that only this jump leads to joins the jump's block. */
static bool merge_blocks(Draft *draft, const IrOp *jump, uint32_t index) {
    int64_t first = first_passed(draft, jump, index);
    const IrBlock *target = ir_block(draft->ir, ir_op_successor(jump, index));
    g_autoptr(GArray) uses = ir_find_uses_of(draft->ir, ir_op_successor(jump, index));
    bool done = first >= 0 && target != jump->block && uses->len == 1;
    for (uint32_t i = 0; done && i < target->argument_count; i++)
        done = ir_rewrite_replace_uses(draft->builder, target->arguments[i]->node.id,
                                       jump->refs[first + i]);
    while (done && target->first)
        done = ir_rewrite_move_before(draft->builder, target->first->node.id, jump->node.id);
    return done && draft_erase_op(draft, jump) &&
           ir_builder_erase_block(draft->builder, target->node.id);
}

static void list_arguments(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)draft, (void)table;
    if (op->block && op->block->previous && !op->next)
        for (uint32_t i = 0; i < op->block->argument_count; i++)
            cut_add_place(places, op, i);
}

static bool erase_argument(Draft *draft, const IrOp *last, uint32_t index) {
    const IrBlock *block = last->block;
    uint32_t value = block->arguments[index]->node.id;
    if (!draft_free_value(draft, value, block->region->first->first))
        return false;
    for (const IrBlock *from = block->region->first; from; from = from->next) {
        const IrOp *branch = from->last;
        /* The offsets count from the end, so the first successor's go first. */
        for (uint32_t i = 0; branch && i < branch->form->successor_count; i++) {
            if (ir_op_successor(branch, i) != block->node.id)
                continue;
            int64_t at = first_passed(draft, branch, i);
            if (at < 0 ||
                !ir_rewrite_erase_operand(draft->builder, branch->node.id, (uint32_t)at + index))
                return false;
        }
    }
    return ir_rewrite_erase_argument(draft->builder, value);
}

const Cut cut_branches = {.name = "branches", .list = list_branches, .apply = simplify_branch};
const Cut cut_dead_blocks = {.name = "blocks", .list = list_graphs, .apply = erase_dead_blocks};
const Cut cut_jumps = {.name = "jumps", .list = list_jumps, .apply = merge_blocks};
const Cut cut_block_arguments = {"block arguments", list_arguments, erase_argument,
                                 .flags = CUT_WEIGHTLESS};
