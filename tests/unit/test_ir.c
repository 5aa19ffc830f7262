#include "ir/escape.h"
#include "ir/keyframe.h"
#include "ir/print/hunks.h"
#include "ir/print/print.h"
#include "ir/print/text.h"
#include "tests/unit/maker.h"

enum { SEEDS = 20, STEPS = 150 };

static void assert_text(const Ir *ir, bool generic, const char *expected) {
    g_autoptr(GString) text = ir_text(ir, ir_first_root(ir), generic, NULL, NULL);
    assert_string_equal(text->str, expected);
}

static Ir *copy_of(const Ir *ir) {
    g_autoptr(GString) keyframe = g_string_new("");
    ir_keyframe_write(ir, keyframe);
    Ir *copy = ir_new(ir_terms(ir));
    assert_true(ir_apply(copy, ir_string_slice(keyframe), 0, false, NULL));
    return copy;
}

/* Nodes 3, 5 and 7 are ops, each but the first using the one before. */
static Maker *three_ops(void) {
    Maker *maker = maker_new(0);
    uint32_t unary = maker_form(maker, "t.neg", 1, 1, 0, " {o0} : {t1}");
    maker_op(maker, MAKER_ROOT_BLOCK, 0, maker_form(maker, "t.one", 0, 1, 0, ""), NULL);
    maker_op(maker, MAKER_ROOT_BLOCK, 3, unary, (const uint32_t[]){4});
    maker_op(maker, MAKER_ROOT_BLOCK, 5, unary, (const uint32_t[]){6});
    return maker;
}

static void numbers_are_leb128(void **state) {
    (void)state;
    g_autoptr(GString) out = g_string_new("");
    ir_write(out, 127);
    ir_write(out, 300);
    ir_write(out, UINT64_MAX);
    assert_memory_equal(out->str, "\x7f\xac\x02\xff", 4);
    IrReader reader = ir_reader(out->str, out->len);
    assert_int_equal(ir_read(&reader), 127);
    assert_int_equal(ir_read(&reader), 300);
    IrReader narrow = reader;
    assert_true(ir_read_long(&reader) == UINT64_MAX && !reader.failed);
    assert_true(ir_read(&narrow) == 0 && narrow.failed);
}

static void a_name_past_the_end_fails(void **state) {
    (void)state;
    IrReader reader = ir_reader("\5abc", 4);
    assert_int_equal(ir_read_name(&reader).size, 0);
    assert_true(reader.failed);
}

static void control_bytes_become_text(void **state) {
    (void)state;
    g_autofree char *text = ir_escape("a\033[2J\n\xff\xc2\x9b\xe2\x80\xae caf\xc3\xa9");
    assert_string_equal(text, "a\\1B[2J\\0A\\FF\\C2\\9B\\E2\\80\\AE caf\xc3\xa9");
}

static void ops_print_in_both_forms(void **state) {
    (void)state;
    g_autoptr(Maker) maker = three_ops();
    assert_text(maker->ir, false,
                "t.root {\n  %v4 = t.one\n  %v6 = t.neg %v4 : i32\n  %v8 = t.neg %v6 : i32\n}\n");
    assert_text(maker->ir, true,
                "\"t.root\"() ({\n  %v4 = \"t.one\"() : () -> i32\n"
                "  %v6 = \"t.neg\"(%v4) : (i32) -> i32\n  %v8 = \"t.neg\"(%v6) : (i32) -> i32\n"
                "}) : () -> ()\n");
}

static void an_erased_value_keeps_its_name_for_its_users(void **state) {
    (void)state;
    g_autoptr(Maker) maker = three_ops();
    maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = 5});
    g_autoptr(Ir) copy = copy_of(maker->ir);
    assert_null(ir_value(copy, 6));
    assert_text(
        copy, false,
        "t.root {\n  %v4 = t.one\n"
        "  %v6 = \"builtin.unrealized_conversion_cast\"() ({}) : () -> (i32)"
        "  // stands in for a value that is not defined here\n  %v8 = t.neg %v6 : i32\n}\n");
}

static void a_diff_has_what_changed_and_no_more(void **state) {
    (void)state;
    g_autoptr(Maker) maker = three_ops();
    g_autoptr(Ir) before = copy_of(maker->ir);
    maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_OP_UPDATE,
                               .node = 7,
                               .form = ir_op(before, 7)->form->term,
                               .operand_count = 1,
                               .refs = (const uint32_t[]){4}});
    maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = 5});
    g_autoptr(GString) text = g_string_new("");
    ir_hunks(&(IrDiff){before, maker->ir, 0}, &(IrStyle){0}, ir_first_root(maker->ir), 0, text);
    assert_string_equal(text->str, "@@\n-  %v6 = t.neg %v4 : i32\n-  %v8 = t.neg %v6 : i32\n"
                                   "+  %v8 = t.neg %v4 : i32\n");
}

static void edits_that_do_not_fit_are_refused(void **state) {
    (void)state;
    g_autoptr(Maker) maker = three_ops();
    uint32_t leaf = maker_form(maker, "t.leaf", 0, 0, 0, NULL);
    const IrEdit edits[] = {
        {.kind = WIRE_EDIT_OP_INSERT, .node = 3, .parent = MAKER_ROOT_BLOCK, .form = leaf},
        {.kind = WIRE_EDIT_OP_INSERT, .node = 0, .parent = MAKER_ROOT_BLOCK, .form = leaf},
        {.kind = WIRE_EDIT_OP_INSERT, .node = 50, .parent = 3, .form = leaf},
        {.kind = WIRE_EDIT_OP_INSERT, .node = 50, .parent = MAKER_ROOT_BLOCK, .form = 999},
        {.kind = WIRE_EDIT_OP_UPDATE, .node = 3, .form = leaf},
        {.kind = WIRE_EDIT_OP_MOVE, .node = 1, .parent = MAKER_ROOT_BLOCK, .last = 1},
        {.kind = WIRE_EDIT_OP_MOVE, .node = 3, .parent = MAKER_ROOT_BLOCK, .after = 5, .last = 7},
        {.kind = WIRE_EDIT_OP_MOVE, .node = 7, .parent = MAKER_ROOT_BLOCK, .last = 3},
        {.kind = WIRE_EDIT_OP_ERASE, .node = 4},
        {.kind = WIRE_EDIT_BLOCK_INSERT, .node = 50, .parent = MAKER_ROOT, .region = 1},
        {.kind = WIRE_EDIT_BLOCK_MOVE, .node = 2, .parent = MAKER_ROOT, .after = 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(Ir) ir = copy_of(maker->ir);
        g_autoptr(GString) bytes = g_string_new("");
        g_autoptr(GError) error = NULL;
        ir_edit_write(bytes, &(IrEditBase){0}, &edits[i]);
        assert_false(ir_apply(ir, ir_string_slice(bytes), 1, true, &error));
        assert_non_null(strstr(error->message, "does not fit"));
    }
}

static void any_name_and_node_come_back_from_guesses(void **state) {
    (void)state;
    g_auto(GStrv) names =
        g_strsplit(",0,7,007,100,x00,arg12,arg11,12#1,c-1_i32,999999999,1000000000,"
                   "4294967296,fourteen_bytes999999999,fifteen_letters1",
                   ",", 0);
    static const uint32_t nodes[] = {1, UINT32_MAX, 1U << 31, 5, 1U << 31, 0};
    g_autoptr(GString) wire = g_string_new("");
    IrEditBase base = {0};
    for (size_t i = 0; names[i]; i++)
        ir_edit_write(wire, &base,
                      &(IrEdit){.kind = WIRE_EDIT_BLOCK_INSERT,
                                .node = nodes[i % G_N_ELEMENTS(nodes)],
                                .after = nodes[i % 4],
                                .name = ir_slice(names[i]),
                                .value_count = 2,
                                .values = (IrEditValue[]){{1, 1, ir_slice(names[i / 2])},
                                                          {0, 1, ir_slice(names[i / 3])}}});
    g_auto(IrEditReader) reader;
    ir_edit_reader_init(&reader);
    g_autoptr(GString) guessed = g_string_new("");
    ir_edit_reader_start(&reader, ir_string_slice(wire));
    assert_true(ir_edits_copy(&reader, guessed, &(IrGuesses){0}));

    g_autoptr(GString) plain = g_string_new("");
    IrReader stored = ir_reader(guessed->str, guessed->len);
    ir_edit_reader_open(&reader, (IrEdits){ir_read_name(&stored), &(IrGuesses){0}});
    assert_true(ir_edits_copy(&reader, plain, NULL));
    ir_end_name(wire, 0);
    assert_true(g_string_equal(plain, wire));
}

static void the_highest_node_is_like_any_other(void **state) {
    (void)state;
    g_autoptr(Maker) maker = maker_new(0);
    maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_ORPHAN, .node = UINT32_MAX - 2});
    maker_op(maker, MAKER_ROOT_BLOCK, 0, maker_form(maker, "t.one", 0, 1, 0, ""), NULL);
    g_autoptr(Ir) copy = copy_of(maker->ir);
    assert_text(copy, false, "t.root {\n  %v4294967295 = t.one\n}\n");
}

static void a_long_term_is_shortened_with_its_size(void **state) {
    (void)state;
    g_autoptr(Maker) maker = maker_new(0);
    g_autofree char *constant = g_strnfill(5000, 'x');
    g_autoptr(GString) text = g_string_new("");
    ir_print_term(maker->terms, maker_term(maker, constant), 8, false, text, NULL);
    assert_string_equal(text->str, "xxxxxx...[5.0kB]");
}

static void assert_described(const Ir *ir, const char *expected) {
    g_autofree char *found = maker_describe(ir);
    assert_string_equal(found, expected);
}

static void undo_and_keyframes_give_back_each_state(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Maker) maker = maker_new(seed);
        g_autoptr(Ir) ir = ir_new(maker->terms);
        g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func(g_free);
        for (uint32_t step = 0; step < STEPS; step++, maker_next_step(maker)) {
            for (uint32_t i = 0; i <= step % 4; i++)
                maker_random_edit(maker);
            g_ptr_array_add(states, maker_describe(maker->ir));
            assert_true(ir_apply(ir, ir_builder_edits(maker->builder), step, true, NULL));
            g_autoptr(Ir) copy = copy_of(ir);
            assert_described(copy, states->pdata[step]);
        }
        for (uint32_t step = STEPS; step-- > 0; ir_undo(ir))
            assert_described(ir, states->pdata[step]);
        assert_int_equal(ir_op_count(ir), 0);
    }
}

static const IrBlock *any_top_block(Maker *maker) {
    const IrBlock *block = ir_first_root(maker->ir)->regions[0].first;
    while (block->next && g_rand_int_range(maker->random, 0, 3))
        block = block->next;
    return block;
}

/* Adds ops to a block, and moves its tail to a new block: in one edit, or an op at a time. */
static void grow_and_split(Maker *maker, bool at_once) {
    uint32_t form = maker_form(maker, "t.one", 0, 1, 0, "");
    const IrBlock *from = any_top_block(maker);
    for (int left = g_rand_int_range(maker->random, 1, 4); left > 0; left--)
        maker_op(maker, from->node.id, 0, form, NULL);
    const IrOp *first = from->first;
    while (first->next && g_rand_boolean(maker->random))
        first = first->next;
    uint32_t after = g_rand_boolean(maker->random) ? any_top_block(maker)->node.id : 0;
    IrEdit edit = {.kind = WIRE_EDIT_OP_MOVE, .node = first->node.id, .last = from->last->node.id};
    edit.parent = maker_block(maker, MAKER_ROOT, after, after % 3);
    if (at_once) {
        maker_edit(maker, edit);
        return;
    }
    for (bool is_done = false; !is_done;) {
        edit.node = edit.last = from->last->node.id;
        is_done = from->last == first;
        maker_edit(maker, edit);
    }
}

static void a_split_block_is_as_if_each_op_had_moved(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Maker) whole = maker_new(seed);
        g_autoptr(Maker) single = maker_new(seed);
        g_autoptr(Ir) ir = ir_new(whole->terms);
        g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func(g_free);
        for (uint32_t step = 0; step < STEPS / 4; step++) {
            grow_and_split(whole, true);
            grow_and_split(single, false);
            g_ptr_array_add(states, maker_describe(single->ir));
            assert_true(ir_apply(ir, ir_builder_edits(whole->builder), step, true, NULL));
            g_autoptr(Ir) copy = copy_of(ir);
            assert_described(copy, states->pdata[step]);
            for (const IrBlock *block = ir_first_root(ir)->regions[0].first; block;
                 block = block->next)
                assert_ptr_equal(block->argument_count ? ir_value_block(block->arguments[0])
                                                       : block,
                                 ir_block(ir, block->node.id));
            maker_next_step(whole);
            maker_next_step(single);
        }
        for (uint32_t step = states->len; step-- > 0; ir_undo(ir))
            assert_described(ir, states->pdata[step]);
    }
}

static void ops_of_one_form_keep_their_own_names(void **state) {
    (void)state;
    static const char *const names[] = {"r#0",  "a",   "a_name_that_is_longer_than_most_of_them",
                                        "\033", "r#0", "b"};
    g_autoptr(Maker) maker = maker_new(0);
    uint32_t form = maker_form(maker, "t.sub", 2, 1, 0, " {o1}, {o0}");
    uint32_t op =
        maker_op(maker, MAKER_ROOT_BLOCK, 0, maker_form(maker, "t.one", 0, 1, 0, ""), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        op = maker_op(maker, MAKER_ROOT_BLOCK, op, form, (const uint32_t[]){4, i ? op + 1 : 4});
        maker_edit(maker,
                   (IrEdit){.kind = WIRE_EDIT_RENAME, .node = op + 1, .name = ir_slice(names[i])});
    }
    uint32_t next = maker_block(maker, MAKER_ROOT, MAKER_ROOT_BLOCK, 0);
    maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_RENAME, .node = next, .name = ir_slice("next")});
    maker_edit(
        maker,
        (IrEdit){.kind = WIRE_EDIT_RENAME, .node = MAKER_ROOT_BLOCK, .name = ir_slice("top")});
    uint32_t branch =
        ir_builder_form(maker->builder, &(IrForm){.name = "t.br", .successor_count = 2}, NULL)
            ->term;
    op = maker_op(maker, next, 0, branch, (const uint32_t[]){next, next});
    op = maker_op(maker, next, op, branch, (const uint32_t[]){MAKER_ROOT_BLOCK, next});
    maker_op(maker, next, op, branch, (const uint32_t[]){next, MAKER_ROOT_BLOCK});
    assert_text(maker->ir, false,
                "t.root {\n"
                "  %v4 = t.one\n"
                "  %r:1 = t.sub %v4, %v4\n"
                "  %a = t.sub %r#0, %v4\n"
                "  %a_name_that_is_longer_than_most_of_them = t.sub %a, %v4\n"
                "  %\\1B = t.sub %a_name_that_is_longer_than_most_of_them, %v4\n"
                "  %r:1 = t.sub %\\1B, %v4\n"
                "  %b = t.sub %r#0, %v4\n"
                "^next:\n"
                "  \"t.br\"()[^next, ^next] : () -> ()\n"
                "  \"t.br\"()[^top, ^next] : () -> ()\n"
                "  \"t.br\"()[^next, ^top] : () -> ()\n"
                "}\n");
}

static void places_walk_back_as_they_walked_forth(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Maker) maker = maker_new(seed);
        for (int i = 0; i < STEPS; i++)
            maker_random_edit(maker);
        IrStyle style = {0};
        IrPlace place = {.op = ir_first_root(maker->ir)};
        for (IrPlace next = place; ir_place_next(&style, &next); place = next) {
            IrPlace back = next;
            assert_true(ir_place_previous(&style, &back));
            assert_memory_equal(&back, &place, sizeof place);
        }
        assert_int_equal(place.op->node.id, MAKER_ROOT);
    }
}

static void deep_nesting_needs_no_stack(void **state) {
    (void)state;
    enum { DEPTH = 200000 };
    g_autoptr(Maker) maker = maker_new(0);
    uint32_t form = maker_form(maker, "t.nest", 0, 0, 1, NULL);
    for (uint32_t block = MAKER_ROOT_BLOCK, i = 0; i < DEPTH; i++)
        block = maker_block(maker, maker_op(maker, block, 0, form, NULL), 0, 0);
    g_autoptr(Ir) copy = copy_of(maker->ir);
    assert_int_equal(ir_op_count(copy), DEPTH + 1);
    maker_edit(maker, (IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = MAKER_ROOT_BLOCK + 1});
    assert_int_equal(ir_op_count(maker->ir), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_leb128),
        cmocka_unit_test(a_name_past_the_end_fails),
        cmocka_unit_test(control_bytes_become_text),
        cmocka_unit_test(ops_print_in_both_forms),
        cmocka_unit_test(an_erased_value_keeps_its_name_for_its_users),
        cmocka_unit_test(a_diff_has_what_changed_and_no_more),
        cmocka_unit_test(edits_that_do_not_fit_are_refused),
        cmocka_unit_test(any_name_and_node_come_back_from_guesses),
        cmocka_unit_test(the_highest_node_is_like_any_other),
        cmocka_unit_test(a_long_term_is_shortened_with_its_size),
        cmocka_unit_test(undo_and_keyframes_give_back_each_state),
        cmocka_unit_test(a_split_block_is_as_if_each_op_had_moved),
        cmocka_unit_test(ops_of_one_form_keep_their_own_names),
        cmocka_unit_test(places_walk_back_as_they_walked_forth),
        cmocka_unit_test(deep_nesting_needs_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
