#include "ir/analysis/uses.h"
#include "ir/builder/rewrite.h"
#include "ir/print/text.h"
#include "tests/unit/maker.h"

/* t.root { %4, %5 = t.pair;  %7 = t.if(%5) { ^8(%9): t.add(%9, %5) };  t.use(%7) } */
enum {
    PAIR = 3,
    LOW = 4,
    HIGH = 5,
    IF = 6,
    CHOSEN = 7,
    BODY = 8,
    ARGUMENT = 9,
    ADD = 10,
    USE = 11
};

typedef struct {
    Maker *maker;
    IrBuilder *builder; /* a copy of the maker's IR */
    const Ir *ir;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = g_new0(Fixture, 1);
    Maker *maker = fixture->maker = maker_new(0);
    maker_op(maker, MAKER_ROOT_BLOCK, 0, maker_form(maker, "t.pair", 0, 2, 0, ""), NULL);
    maker_op(maker, MAKER_ROOT_BLOCK, PAIR, maker_form(maker, "t.if", 1, 1, 1, " {o0} {R0,3}"),
             (const uint32_t[]){HIGH});
    maker_block(maker, IF, 0, 1);
    maker_op(maker, BODY, 0, maker_form(maker, "t.add", 2, 0, 0, " {o0}, {o1}"),
             (const uint32_t[]){ARGUMENT, HIGH});
    maker_op(maker, MAKER_ROOT_BLOCK, IF, maker_form(maker, "t.use", 1, 0, 0, " {o0}"),
             (const uint32_t[]){CHOSEN});
    fixture->builder = ir_builder_copy(maker->ir);
    fixture->ir = ir_builder_ir(fixture->builder);
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    ir_builder_free(fixture->builder);
    maker_free(fixture->maker);
    g_free(fixture);
    return 0;
}

static void assert_prints(const Fixture *fixture, const char *part) {
    g_autoptr(GString) text = ir_text(fixture->ir, ir_first_root(fixture->ir), false, NULL, NULL);
    if (!strstr(text->str, part))
        fail_msg("no '%s' in:\n%s", part, text->str);
}

static void assert_unchanged(const Fixture *fixture) {
    g_autofree char *found = maker_describe(fixture->ir);
    g_autofree char *expected = maker_describe(fixture->maker->ir);
    assert_string_equal(found, expected);
    assert_int_equal(ir_builder_edits(fixture->builder).size, 0);
}

static void uses_come_in_the_order_of_the_ir(void **state) {
    Fixture *fixture = *state;
    g_autoptr(IrUses) uses = ir_uses_new(ir_first_root(fixture->ir), NULL, NULL);
    g_autoptr(GArray) alone = ir_find_uses_of(fixture->ir, HIGH);
    const GArray *const lists[] = {ir_uses_of(uses, HIGH), alone};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        assert_int_equal(lists[i]->len, 2);
        assert_int_equal(g_array_index(lists[i], IrUse, 0).user->node.id, IF);
        assert_int_equal(g_array_index(lists[i], IrUse, 1).user->node.id, ADD);
        assert_int_equal(g_array_index(lists[i], IrUse, 1).index, 1);
    }
    assert_int_equal(ir_uses_of(uses, LOW)->len, 0);
    assert_true(ir_uses_any_result(uses, ir_op(fixture->ir, PAIR)));
    assert_false(ir_uses_any_result(uses, ir_op(fixture->ir, USE)));
}

static void a_branch_is_a_use_of_its_block(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    uint32_t one = ir_builder_insert_block(builder, IF, 0, BODY, NULL, 0);
    uint32_t other = ir_builder_insert_block(builder, IF, 0, one, NULL, 0);
    const IrForm *form =
        ir_builder_form(builder, &(IrForm){.name = "t.br", .successor_count = 1}, NULL);
    uint32_t branch = ir_builder_insert_op(builder, BODY, ADD, form, &one, (IrLocation){0});
    assert_true(ir_rewrite_replace_uses(builder, one, other));
    assert_int_equal(ir_op_successor(ir_op(fixture->ir, branch), 0), other);
    assert_false(ir_rewrite_replace_uses(builder, other, LOW));
    assert_true(ir_builder_erase_block(builder, one));
    assert_null(ir_block(fixture->ir, one));
}

static void a_copy_shares_old_terms_and_keeps_new_ones_to_itself(void **state) {
    Fixture *fixture = *state;
    uint32_t count = ir_terms_count(fixture->maker->terms);
    assert_int_equal(ir_builder_term(fixture->builder, "i32"), fixture->maker->type);
    uint32_t wide = ir_builder_term(fixture->builder, "i64");
    assert_int_equal(ir_builder_term(fixture->builder, "i64"), wide);
    assert_int_equal(ir_terms_count(fixture->maker->terms), count);
    assert_int_equal(maker_term(fixture->maker, "later"), wide);
    assert_string_equal(ir_term_start(ir_terms(fixture->ir), wide), "i64");
}

static void a_replacement_of_the_same_type_keeps_custom_syntax(void **state) {
    Fixture *fixture = *state;
    assert_true(ir_rewrite_replace_uses(fixture->builder, HIGH, LOW));
    assert_prints(fixture, "t.if %v4 {");
    assert_prints(fixture, "t.add %v9, %v4");
}

static void a_new_type_reaches_the_users(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    assert_true(ir_rewrite_set_type(builder, HIGH, ir_builder_term(builder, "i64")));
    assert_true(ir_rewrite_set_type(builder, ARGUMENT, ir_builder_term(builder, "f32")));
    assert_prints(fixture, "\"t.pair\"() : () -> (i32, i64)");
    assert_prints(fixture, "(%v9: f32)");
    assert_prints(fixture, "\"t.add\"(%v9, %v5) : (f32, i64) -> ()");
}

static void an_operand_becomes_an_argument_with_a_new_name(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    uint32_t argument = ir_rewrite_add_argument(builder, BODY, fixture->maker->type);
    assert_false(ir_rewrite_erase_argument(builder, ARGUMENT));
    assert_true(ir_rewrite_set_operands(builder, ADD, &argument, 1));
    assert_true(ir_rewrite_erase_argument(builder, ARGUMENT));
    assert_prints(fixture, "(%v_12: i32)");
    assert_prints(fixture, "\"t.add\"(%v_12) : (i32) -> ()");
}

static void an_op_loses_a_result_and_keeps_its_regions_and_users(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    uint32_t pair = ir_rewrite_erase_result(builder, LOW);
    assert_int_equal(ir_op(fixture->ir, pair)->form->result_count, 1);
    assert_int_equal(ir_op(fixture->ir, ADD)->refs[1], pair + 1);
    assert_true(ir_builder_erase_op(builder, USE));
    uint32_t holder = ir_rewrite_erase_result(builder, CHOSEN);
    assert_int_equal(ir_op_parent(ir_op(fixture->ir, ADD))->node.id, holder);
    assert_int_equal(ir_op_count(fixture->ir), 4);
}

static void attributes_come_and_go_with_their_symbols(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    const IrOp *op = ir_op(fixture->ir, USE);
    assert_true(ir_rewrite_set_attribute(builder, USE, "callee", "@f"));
    assert_true(ir_rewrite_set_attribute(builder, USE, "pure", ""));
    assert_true(ir_rewrite_set_attribute(builder, USE, "callee", "@g"));
    assert_prints(fixture, "{callee = @g, pure}");
    assert_true(ir_rewrite_set_attribute(builder, USE, "sym_name", "\"main\""));
    assert_string_equal(op->form->symbol, "main");
    assert_int_equal(op->form->reference_count, 1);
    assert_int_equal(op->form->references[0], ir_builder_term(builder, "@g"));
    assert_true(ir_rewrite_set_attribute(builder, USE, "callee", NULL));
    assert_int_equal(op->form->reference_count, 0);
    assert_int_equal(op->form->attribute_count, 2);
}

static void an_op_is_hoisted_out_of_its_parent(void **state) {
    Fixture *fixture = *state;
    assert_true(ir_rewrite_move_before(fixture->builder, ADD, IF));
    assert_int_equal(ir_op(fixture->ir, PAIR)->next->node.id, ADD);
    assert_null(ir_block(fixture->ir, BODY)->first);
}

static void what_does_not_fit_changes_nothing(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    assert_false(ir_rewrite_move_before(builder, IF, ADD));
    assert_false(ir_rewrite_erase_result(builder, HIGH));
    assert_false(ir_rewrite_replace_uses(builder, HIGH, BODY));
    assert_false(ir_rewrite_set_use(builder, USE, 1, LOW));
    assert_false(ir_builder_insert_block(builder, PAIR, 0, 0, NULL, 0));
    assert_false(ir_builder_update_op(builder, USE, ir_op(fixture->ir, PAIR)->form, NULL));
    assert_unchanged(fixture);
}

static void a_mark_takes_back_all_that_followed(void **state) {
    Fixture *fixture = *state;
    IrBuilder *builder = fixture->builder;
    IrBuilderMark mark = ir_builder_mark(builder);
    assert_true(ir_rewrite_erase_result(builder, LOW));
    assert_true(ir_rewrite_set_type(builder, ARGUMENT, ir_builder_term(builder, "f32")));
    assert_true(ir_builder_erase_op(builder, IF));
    assert_true(ir_builder_undo(builder, mark));
    assert_unchanged(fixture);
}

#define WITH_IR(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_IR(uses_come_in_the_order_of_the_ir),
        WITH_IR(a_branch_is_a_use_of_its_block),
        WITH_IR(a_copy_shares_old_terms_and_keeps_new_ones_to_itself),
        WITH_IR(a_replacement_of_the_same_type_keeps_custom_syntax),
        WITH_IR(a_new_type_reaches_the_users),
        WITH_IR(an_operand_becomes_an_argument_with_a_new_name),
        WITH_IR(an_op_loses_a_result_and_keeps_its_regions_and_users),
        WITH_IR(attributes_come_and_go_with_their_symbols),
        WITH_IR(an_op_is_hoisted_out_of_its_parent),
        WITH_IR(what_does_not_fit_changes_nothing),
        WITH_IR(a_mark_takes_back_all_that_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
