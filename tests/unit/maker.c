#include "tests/unit/maker.h"

#include "ir/print/text.h"

enum { MOST_REFS = 3, USUAL_OPS = 40 };

uint32_t maker_term(Maker *maker, const char *text) {
    return ir_builder_term(maker->builder, text);
}

/* Each is the maker's one type. */
static uint32_t *types_for(const Maker *maker, uint32_t count) {
    uint32_t *types = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        types[i] = maker->type;
    return types;
}

uint32_t maker_form(Maker *maker, const char *name, uint32_t operands, uint32_t results,
                    uint32_t regions, const char *syntax) {
    g_autofree uint32_t *types = types_for(maker, MAX(operands, results));
    g_autofree char *holes = g_strdup(syntax);
    if (holes)
        g_strdelimit(g_strdelimit(holes, "{", WIRE_HOLE_OPEN), "}", WIRE_HOLE_CLOSE);
    IrForm shape = {.name = name,
                    .operand_count = operands,
                    .result_count = results,
                    .region_count = regions,
                    .operand_types = types,
                    .result_types = types};
    return ir_builder_form(maker->builder, &shape, holes)->term;
}

Maker *maker_new(uint32_t seed) {
    Maker *maker = g_new0(Maker, 1);
    maker->builder = ir_builder_new();
    maker->ir = ir_builder_ir(maker->builder);
    maker->terms = ir_terms(maker->ir);
    maker->random = g_rand_new_with_seed(seed);
    maker->type = maker_term(maker, "i32");
    maker_op(maker, 0, 0, maker_form(maker, "t.root", 0, 0, 1, " {R0,3}"), NULL);
    maker_block(maker, MAKER_ROOT, 0, 0);
    return maker;
}

void maker_free(Maker *maker) {
    ir_builder_free(maker->builder);
    g_rand_free(maker->random);
    g_free(maker);
}

void maker_next_step(Maker *maker) {
    ir_builder_next_step(maker->builder);
}

void maker_edit(Maker *maker, IrEdit edit) {
    assert_true(ir_builder_apply(maker->builder, &edit));
}

uint32_t maker_op(Maker *maker, uint32_t block, uint32_t after, uint32_t form,
                  const uint32_t *operands) {
    IrLocation location = {.line = ir_builder_last_node(maker->builder) + 1, .column = 1};
    uint32_t node = ir_builder_insert_op(maker->builder, block, after, ir_form(maker->terms, form),
                                         operands, location);
    assert_true(node);
    return node;
}

uint32_t maker_block(Maker *maker, uint32_t op, uint32_t after, uint32_t arguments) {
    g_autofree uint32_t *types = types_for(maker, arguments);
    uint32_t node = ir_builder_insert_block(maker->builder, op, 0, after, types, arguments);
    assert_true(node);
    return node;
}

static uint32_t below(Maker *maker, size_t end) {
    return (uint32_t)g_rand_int_range(maker->random, 0, (gint32)end);
}

static const IrOp *any_op(Maker *maker) {
    const IrOp *root = ir_first_root(maker->ir);
    const IrOp *op = root;
    for (uint32_t left = below(maker, ir_op_count(maker->ir)); left > 0; left--)
        op = ir_op_walk(root, op);
    return op;
}

static const IrBlock *any_block(Maker *maker) {
    const IrOp *op = any_op(maker);
    if (op->form->region_count && op->regions[0].last)
        return op->regions[0].last;
    return op->block;
}

static uint32_t any_value(Maker *maker) {
    const IrOp *op = any_op(maker);
    if (op->form->result_count)
        return op->results[0].node.id;
    return op->block && op->block->argument_count ? op->block->arguments[0]->node.id : 0;
}

/* An op of the block to go after, other than those from `first` to `last`; or 0. */
static uint32_t any_place(Maker *maker, const IrBlock *block, const IrOp *first, const IrOp *last) {
    uint32_t chosen = 0;
    for (const IrOp *op = block->first; op; op = op == first ? last->next : op->next)
        if (op != first && below(maker, 2))
            chosen = op->node.id;
    return chosen;
}

static void edit_op(Maker *maker, const IrOp *op, const uint32_t *refs) {
    const IrBlock *block = any_block(maker);
    const IrOp *last = op->next && below(maker, 2) ? op->next : op;
    IrEdit edit = {.kind = WIRE_EDIT_OP_UPDATE,
                   .node = op->node.id,
                   .operand_count = below(maker, MOST_REFS),
                   .refs = refs};
    uint32_t choice = below(maker, 4);
    if (choice == 0 && op->form->result_count) {
        edit.kind = WIRE_EDIT_REPLACE;
        edit.node++;
    } else if (choice == 1 && !ir_op_contains(op, block->region->op) &&
               !ir_op_contains(last, block->region->op)) {
        edit.kind = WIRE_EDIT_OP_MOVE;
        edit.parent = block->node.id;
        edit.after = any_place(maker, block, op, last);
        edit.last = last->node.id;
    } else {
        edit.form = maker_form(maker, "t.changed", edit.operand_count, op->form->result_count,
                               op->form->region_count, NULL);
        edit.flags = below(maker, WIRE_OP_ERASED + 1);
        edit.location.line = below(maker, 3);
    }
    maker_edit(maker, edit);
}

static void edit_block(Maker *maker, const IrBlock *block) {
    const IrOp *target = any_op(maker);
    IrEdit edit = {.kind = WIRE_EDIT_RENAME,
                   .node = block->node.id,
                   .parent = target->node.id,
                   .name = ir_slice("renamed")};
    bool has_region = target->form->region_count > 0;
    const IrOp *holder = target;
    while (holder && holder->block != block)
        holder = ir_op_parent(holder);
    uint32_t choice = block->node.id == MAKER_ROOT_BLOCK ? 0 : below(maker, 5);
    if (choice == 0) {
        maker_block(maker, block->region->op->node.id, block->node.id, below(maker, 3));
        return;
    }
    if (choice == 2) {
        const IrEditValue fresh[] = {{.type = maker->type}, {.type = maker->type}};
        assert_true(ir_builder_set_arguments(maker->builder, edit.node, fresh, below(maker, 3)));
        return;
    }
    if (choice == 1)
        edit.kind = WIRE_EDIT_BLOCK_ERASE;
    else if (choice == 3 && has_region && !holder)
        edit.kind = WIRE_EDIT_BLOCK_MOVE;
    maker_edit(maker, edit);
}

void maker_random_edit(Maker *maker) {
    uint32_t refs[MOST_REFS];
    for (size_t i = 0; i < MOST_REFS; i++)
        refs[i] = any_value(maker);
    const IrOp *op = any_op(maker);
    const IrBlock *block = any_block(maker);
    uint32_t choice = below(maker, 8);
    if (choice == 0) {
        edit_block(maker, block);
    } else if (choice < 4 && op->block) {
        edit_op(maker, op, refs);
    } else if (op->block && below(maker, 2 * USUAL_OPS) < ir_op_count(maker->ir)) {
        maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = op->node.id});
    } else {
        uint32_t regions = below(maker, 4) == 0;
        uint32_t operands = below(maker, MOST_REFS);
        uint32_t form = maker_form(maker, "t.new", operands, below(maker, 3), regions, NULL);
        uint32_t node =
            maker_op(maker, block->node.id, any_place(maker, block, NULL, NULL), form, refs);
        if (regions)
            maker_block(maker, node, 0, below(maker, 2));
    }
}

char *maker_describe(const Ir *ir) {
    const IrOp *root = ir_first_root(ir);
    GString *text = ir_text(ir, root, true, NULL, NULL);
    size_t count = 0;
    for (const IrOp *op = root; op; op = ir_op_walk(root, op), count++) {
        assert_ptr_equal(op->previous ? op->previous->next
                         : op->block  ? op->block->first
                                      : root,
                         op);
        assert_ptr_equal(op->next ? op->next->previous : op->block ? op->block->last : root, op);
        g_string_append_printf(text, "%u %u %u %u %u %u\n", op->node.id, op->flags,
                               op->location.line, op->stamp.born, ir_op_stamp(op).touched,
                               op->stamp.reorders);
    }
    assert_int_equal(count, ir_op_count(ir));
    return g_string_free(text, FALSE);
}
