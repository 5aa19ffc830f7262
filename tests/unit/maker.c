#include "tests/unit/maker.h"

#include "ir/print/text.h"

enum { MOST_REFS = 3, USUAL_OPS = 40 };

uint32_t maker_term(Maker *maker, const char *text) {
    return ir_terms_add(maker->terms, ir_slice(text), strlen(text));
}

uint32_t maker_form(Maker *maker, const char *name, uint32_t operands, uint32_t results,
                    uint32_t regions, const char *syntax) {
    g_autoptr(GString) form = g_string_new("");
    ir_write(form, maker_term(maker, name));
    ir_write(form, syntax ? WIRE_TRAIT_CUSTOM_SYNTAX : 0);
    g_string_append_len(form, "\0\0\0", 3);
    const uint32_t counts[] = {regions, operands, results};
    for (size_t list = 0; list < G_N_ELEMENTS(counts); list++) {
        ir_write(form, counts[list]);
        for (uint32_t i = 0; i < counts[list]; i++)
            ir_write(form, list ? maker->type : 0);
    }
    g_string_append_len(form, "\0\0\0\0", 4);
    g_autofree char *holes = g_strdup(syntax ? syntax : "");
    g_string_append(form,
                    g_strdelimit(g_strdelimit(holes, "{", WIRE_HOLE_OPEN), "}", WIRE_HOLE_CLOSE));
    return ir_terms_add(maker->terms, ir_string_slice(form), form->len);
}

Maker *maker_new(uint32_t seed) {
    Maker *maker = g_new0(Maker, 1);
    maker->terms = ir_terms_new(NULL, NULL);
    maker->ir = ir_new(maker->terms);
    maker->random = g_rand_new_with_seed(seed);
    maker->edits = g_string_new("");
    maker->type = maker_term(maker, "i32");
    maker_op(maker, 0, 0, maker_form(maker, "t.root", 0, 0, 1, " {R0,3}"), NULL);
    maker_block(maker, MAKER_ROOT, 0, 0);
    return maker;
}

void maker_free(Maker *maker) {
    ir_free(maker->ir);
    ir_terms_free(maker->terms);
    g_rand_free(maker->random);
    g_string_free(maker->edits, TRUE);
    g_free(maker);
}

void maker_next_step(Maker *maker) {
    g_string_truncate(maker->edits, 0);
    maker->base = (IrEditBase){0};
    maker->step++;
}

void maker_edit(Maker *maker, IrEdit edit) {
    g_autoptr(GString) alone = g_string_new("");
    ir_edit_write(alone, &(IrEditBase){0}, &edit);
    assert_true(ir_apply(maker->ir, ir_string_slice(alone), maker->step, false, NULL));
    ir_edit_write(maker->edits, &maker->base, &edit);
}

static void edit_with_values(Maker *maker, IrEdit edit) {
    g_autofree IrEditValue *values = g_new0(IrEditValue, edit.value_count + 1);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < edit.value_count; i++) {
        g_ptr_array_add(names, g_strdup_printf("v%u", ++maker->nodes));
        values[i] = (IrEditValue){maker->nodes, maker->type, ir_slice(names->pdata[i])};
    }
    edit.values = values;
    maker_edit(maker, edit);
}

uint32_t maker_op(Maker *maker, uint32_t block, uint32_t after, uint32_t form,
                  const uint32_t *operands) {
    const IrForm *shape = ir_form(maker->terms, form);
    uint32_t node = ++maker->nodes;
    edit_with_values(maker, (IrEdit){.kind = WIRE_EDIT_OP_INSERT,
                                     .node = node,
                                     .parent = block,
                                     .after = after,
                                     .form = form,
                                     .location = {.line = node, .column = 1},
                                     .operand_count = shape->operand_count,
                                     .refs = operands,
                                     .value_count = shape->result_count});
    return node;
}

uint32_t maker_block(Maker *maker, uint32_t op, uint32_t after, uint32_t arguments) {
    uint32_t node = ++maker->nodes;
    g_autofree char *name = g_strdup_printf("b%u", node);
    edit_with_values(maker, (IrEdit){.kind = WIRE_EDIT_BLOCK_INSERT,
                                     .node = node,
                                     .parent = op,
                                     .after = after,
                                     .name = ir_slice(name),
                                     .value_count = arguments});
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
    if (choice == 1) {
        edit.kind = WIRE_EDIT_BLOCK_ERASE;
    } else if (choice == 2) {
        edit.kind = WIRE_EDIT_BLOCK_ARGUMENTS;
        edit.value_count = below(maker, 3);
    } else if (choice == 3 && has_region && !holder) {
        edit.kind = WIRE_EDIT_BLOCK_MOVE;
    }
    edit_with_values(maker, edit);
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
                               op->location.line, op->stamp.born, op->stamp.touched,
                               op->stamp.reorders);
    }
    assert_int_equal(count, ir_op_count(ir));
    return g_string_free(text, FALSE);
}
