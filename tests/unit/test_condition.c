/* Conditions and their globs. tests/unit/sample.h lists the steps. */
#include "debugger/condition.h"
#include "tests/unit/maker.h"
#include "tests/unit/sample.h"

static int set_up(void **state) {
    *state = sample_new();
    return 0;
}

static int tear_down(void **state) {
    sample_free(*state);
    return 0;
}

static History *history_of(void **state) {
    return history_recorder_history(((Sample *)*state)->sink.recorder);
}

static void expect_steps(void **state, const char *text, bool entry, const char *expected) {
    g_autoptr(Condition) condition = condition_parse(text, NULL);
    assert_non_null(condition);
    g_autoptr(GString) found = g_string_new("");
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history_of(state));
    HistoryStep step;
    for (int number = 0; history_step(history_of(state), number, &step); number++)
        if (condition_holds(condition, history_of(state), cursor, &step, entry))
            g_string_append_printf(found, "%s%d", found->len ? " " : "", number);
    if (!g_str_equal(found->str, expected))
        fail_msg("'%s' holds at '%s', not at '%s'", text, found->str, expected);
}

static void a_short_form_shows_its_kind(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Fold*", "pattern Fold*"},
        {"demo::Fold", "pattern demo::Fold"},
        {"arith.*", "op arith.*"},
        {"@main", "symbol @main"},
        {"function f", "symbol f"},
        {"12", "line 12"},
        {"a.mlir:12", "line a.mlir:12"},
        {" \tpass \t cse ", "pass cse"},
        {"pattern op", "pattern op"},
        {"passes", "pattern passes"},
        {"not(@f  or 3)and A", "not (symbol @f or line 3) and pattern A"},
        {"(anonymous namespace)::A<int, 2>", "pattern (anonymous namespace)::A<int, 2>"},
        {"A<* or B<int>", "pattern A<* or pattern B<int>"},
        {"unnamed pattern on a.b* or 3", "pattern unnamed pattern on a.b* or line 3"},
        {"line my file.mlir:3", "line my file.mlir:3"},
        {"'a b.mlir:3'", "line 'a b.mlir:3'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Condition) condition = condition_parse(cases[i][0], NULL);
        assert_non_null(condition);
        assert_string_equal(condition->text, cases[i][1]);
    }
}

static void a_bad_condition_names_its_fault(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "say which pattern"},
        {"op ", "say which op"},
        {"@", "say which symbol"},
        {"pass --", "say which pass"},
        {"line x", "'x' is no line"},
        {"0", "'0' is no line"},
        {"a.mlir:4294967296", "is no line"},
        {"kind folds", "no kind 'folds': did you mean 'fold'? Give one of load, pattern, fold, "},
        {"patern Fold*", "no condition 'patern': did you mean 'pattern'?"},
        {"lin a.mlir:3 or @f", "no condition 'lin': did you mean 'line'?"},
        {"colour red", "no condition 'colour': give one of pattern, op, "},
        {"!kind fold", "no condition '!kind': did you mean 'not kind'?"},
        {"kind=fold", "did you mean 'kind fold'?"},
        {"Fold* && @f", "no operator '&&': did you mean 'and'?"},
        {"Fold* adn @f", "before 'adn': did you mean 'and'?"},
        {"op a.b kind fold", "a test has ended before 'kind'"},
        {"@f and", "a test is missing after 'symbol @f and'"},
        {"or @f", "a test is missing before 'or'"},
        {"(@f or @g", "'(' is never closed"},
        {"@f)", "')' closes nothing"},
        {"text [", "regular expression"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(condition_parse(cases[i][0], &error));
        if (!strstr(error->message, cases[i][1]))
            fail_msg("'%s' gives: %s", cases[i][0], error->message);
    }
}

static void a_pattern_needs_no_namespace_or_template_arguments(void **state) {
    expect_steps(state, "FoldAdd", false, "1");
    expect_steps(state, "demo::FoldAdd", false, "1");
    expect_steps(state, "demo::FoldAdd<int[2]>", false, "1");
    expect_steps(state, "Add", false, "");
    expect_steps(state, "foldadd", false, "");
    expect_steps(state, "[BM]*", false, "3 4 9");
    expect_steps(state, "*", false, "1 3 4 5 6 7 9 10");
}

static void an_op_a_symbol_and_a_kind_are_the_step_s_own(void **state) {
    expect_steps(state, "arith.*", false, "1 2");
    expect_steps(state, "op arith.?uli", false, "2");
    expect_steps(state, "@helper", false, "2");
    expect_steps(state, "symbol *", false, "1 2");
    expect_steps(state, "kind fold", false, "2");
}

static void a_file_is_named_by_whole_parts_of_its_path(void **state) {
    expect_steps(state, "3", false, "1 2");
    expect_steps(state, "a.mlir:3", false, "1");
    expect_steps(state, "src/a.mlir:3", false, "1");
    expect_steps(state, "rc/a.mlir:3", false, "");
    expect_steps(state, "a.mlir:4", false, "");
}

static void a_pass_holds_throughout_or_at_each_entry(void **state) {
    expect_steps(state, "pass --canonicalize", false, "1 2 3 4 9 10");
    expect_steps(state, "pass canon*", true, "1 9");
}

static void not_binds_before_and_and_that_before_or(void **state) {
    expect_steps(state, "arith.* and not kind fold", false, "1");
    expect_steps(state, "kind fold or B* and FoldAdd", false, "2");
    expect_steps(state, "(kind fold or FoldAdd) and @helper", false, "2");
    expect_steps(state, "not not kind fold", false, "2");
}

static void a_narrowed_pass_holds_past_its_entry(void **state) {
    expect_steps(state, "pass canon* and kind fold", true, "2");
    expect_steps(state, "pass canon* or kind fold", true, "1 2 9");
}

static void a_recording_knows_its_patterns(void **state) {
    assert_true(condition_pattern_is_known(history_of(state), "FoldAdd"));
    assert_false(condition_pattern_is_known(history_of(state), "commit"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_form_shows_its_kind),
        cmocka_unit_test(a_bad_condition_names_its_fault),
        cmocka_unit_test(a_pattern_needs_no_namespace_or_template_arguments),
        cmocka_unit_test(an_op_a_symbol_and_a_kind_are_the_step_s_own),
        cmocka_unit_test(a_file_is_named_by_whole_parts_of_its_path),
        cmocka_unit_test(a_pass_holds_throughout_or_at_each_entry),
        cmocka_unit_test(not_binds_before_and_and_that_before_or),
        cmocka_unit_test(a_narrowed_pass_holds_past_its_entry),
        cmocka_unit_test(a_recording_knows_its_patterns),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
