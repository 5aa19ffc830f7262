/* The RUN-line reader. Where lit runs a line, the expected words are lit's own. */
#include "app/lit/run_line.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define GIVEN(...) ((char *const[]){__VA_ARGS__, NULL})

static GPtrArray *parse(const char *text, char *const *substitutions) {
    return run_lines_parse("dir/a.b.mlir", ir_slice(text), substitutions);
}

/* `expected` has a line for each compiler: its words between commas, or "!" and its problem. */
static void assert_given(const char *text, char *const *substitutions, const char *expected) {
    g_autoptr(GPtrArray) lines = parse(text, substitutions);
    g_autoptr(GString) out = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        const RunLine *line = lines->pdata[i];
        g_autofree char *words =
            line->problem ? g_strconcat("!", line->problem, NULL) : g_strjoinv(",", line->command);
        g_string_append_printf(out, "%s%s%s", i ? "\n" : "", line->source ? "|" : "", words);
    }
    g_string_replace(out, "dir/a.b.mlir", "FILE", 0);
    assert_string_equal(out->str, expected);
}

static void assert_read(const char *text, const char *expected) {
    assert_given(text, NULL, expected);
}

static void quotes_and_operators_split_as_in_a_shell(void **state) {
    (void)state;
    assert_read("RUN: x-opt %s -a='b c'\"|d\" e\\ f \"\\\"\" '' 2>&1|FileCheck %s",
                "x-opt,FILE,-a=b c|d,e f,\",");
    assert_read("RUN: not --crash x-opt -a<%s>out -o x&&x-opt -o=y %s;x-opt %s -b",
                "x-opt,FILE,-a\nx-opt,FILE\nx-opt,FILE,-b");
    assert_read("RUN:\u00A0x-opt\u00A0%s\t-a\f-b\r\n", "x-opt,FILE,-a,-b");
    assert_read("RUN: x-opt %s 'a", "!a quote is never closed");
}

static void the_first_keyword_of_a_line_counts(void **state) {
    (void)state;
    assert_read("XFAIL: RUN: x-opt %s -a\nEND. RUN: x-opt %s -b\nRUN: x-opt %s -END.\n"
                "END. \nRUN: x-opt %s -c",
                "x-opt,FILE,-END.");
    assert_read("", "");
}

static void line_numbers_are_those_of_each_piece(void **state) {
    (void)state;
    assert_read("\nDEFINE: %{d} = %(line)\nRUN: x-opt %s %(line) %(line+10) \\\n\n"
                "RUN: %(line - 1) %{d}",
                "x-opt,FILE,3,13,4,2");
}

static void paths_have_their_parts(void **state) {
    (void)state;
    assert_read("RUN: x-opt %s %S %/p %{s:basename} %{s:stem} %{t:stem} %basename_t %{fs-src-root}",
                "x-opt,FILE,dir,dir,a.b.mlir,a.b,a.b.mlir,a.b.mlir,/");
    assert_read("RUN: x-opt %S/../dir/%{s:basename} 5% %0 %%s", "x-opt,FILE,5%,%0,%s");
    assert_read("RUN: x-opt %S/other.mlir", "!it does not read this file");
    assert_read("RUN: x-opt %t1", "!it needs %t, which an earlier command of the test makes");
}

static void the_longest_given_name_wins(void **state) {
    (void)state;
    assert_given("RUN: %tool %s %a_b %a %none", GIVEN("%a=1", "%a_b=2 3", "%tool=t", "%none="),
                 "t,FILE,2 3,1");
    assert_read("RUN: x-opt %s %tool", "!it needs a value for %tool: add --subst '%tool=VALUE'");
}

static void a_definition_has_one_space_for_a_line_break(void **state) {
    (void)state;
    assert_read("DEFINE:   %{p}\t=  'a   \\  \nDEFINE:      b\\\nDEFINE:c'  \n"
                "RUN: x-opt %s %{p} 'a \\\nRUN:  b\\\nRUN:c'",
                "x-opt,FILE,a b c,a   bc");
}

static void definitions_are_read_where_they_are_used(void **state) {
    (void)state;
    assert_read("DEFINE: %{a} =\nDEFINE: %{b} = x-opt %s %{a}\nRUN: %{b}\n"
                "REDEFINE: %{a} = -k=v\nRUN: %{b} %%{a}",
                "x-opt,FILE\nx-opt,FILE,-k=v,%{a}");
    assert_read("DEFINE: %{a} = %{a}\nRUN: x-opt %s %{a}",
                "!a definition that it uses is made of itself");
}

static void a_malformed_directive_is_named(void **state) {
    (void)state;
    assert_read("DEFINE: %{a} 1\nRUN: x-opt %s",
                "!the definition of '%{a} 1' is not '%{NAME} = VALUE'");
    assert_read("DEFINE: %{a} = \\\nRUN: x-opt %s",
                "!the definition of '%{a}' ends with '\\', and no line continues it");
    assert_read("RUN: x-opt %s \\\nDEFINE: %{a} = 1\nRUN: x-opt %s %{a}",
                "!it ends with '\\', and no line continues it\nx-opt,FILE,1");
    assert_read("We DEFINE: a word\nRUN: x-opt %s", "x-opt,FILE");
}

static void conditions_are_boolean_expressions(void **state) {
    (void)state;
    static const struct {
        const char *condition;
        bool holds;
    } cases[] = {{"x", false},          {"!x", true},           {"!!x", false},
                 {"on", true},          {"on && x", false},     {"x && x || on", true},
                 {"!(x || on)", false}, {"true", true},         {"o{{[mn]+}}", true},
                 {"o.", false},         {"system-linux", true}, {"!system-windows", true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("RUN: x-opt %s %if ", cases[i].condition, " %{yes%} %else %{no%}", NULL);
        assert_given(text, GIVEN("on=true"), cases[i].holds ? "x-opt,FILE,yes" : "x-opt,FILE,no");
    }
}

static void conditions_nest(void **state) {
    (void)state;
    assert_read(
        "RUN: x-opt %s %if !a %{ 1 %if b %{ 2 %} %else %{ %{s:stem} %} 4 %} %else %{ 5 %} 6",
        "x-opt,FILE,1,a.b,4,6");
    assert_read("RUN: x-opt %s %if a %{ 1", "!a '%{' of its %if has no '%}'");
    assert_read("RUN: x-opt %s %if a & b %{ 1 %}", "!the condition of its %if does not parse");
}

static void a_condition_around_the_line_holds_unless_it_is_known_not_to(void **state) {
    (void)state;
    const char *text = "RUN: %if a %{ x-opt %s 1 %} %else %{ x-opt %s 2 %}";
    assert_read(text, "x-opt,FILE,1");
    assert_given(text, GIVEN("a=false"), "x-opt,FILE,2");
    assert_read("RUN: %if system-windows %{ x-opt %s %}", "!nothing is left of it on this system");
    g_autoptr(GPtrArray) lines = parse(text, NULL);
    g_autofree char *list = run_lines_describe(lines);
    assert_non_null(strstr(list, "'a' is taken to be true"));
}

static void cat_and_tee_pass_their_input_on(void **state) {
    (void)state;
    assert_read("RUN: cat %s | x-opt -a | tee %t | cat | x-opt - -b", "x-opt,FILE,-a\n|x-opt,-b");
    assert_read("RUN: cat < %s | x-opt", "x-opt,FILE");
    assert_read("RUN: cat %s; x-opt", "!it does not read this file");
    assert_read("RUN: cat %s %s | x-opt\nRUN: cat -n %s | x-opt",
                "!its input is piped from a program that is no MLIR tool\n"
                "!its input is piped from a program that is no MLIR tool");
}

static void the_environment_is_kept(void **state) {
    (void)state;
    assert_read("RUN: not env A=1 'B=2 3' -u A env --unset=C x-opt %s",
                "env,-u,A,-u,C,B=2 3,x-opt,FILE");
    assert_read("RUN: export A=%S\nRUN: x-opt %s",
                "!it starts no *-opt, *-translate or *-compile tool\nenv,A=dir,x-opt,FILE");
    assert_read("RUN: env -i x-opt %s", "!its 'env -i' would keep the probe out of the compiler");
}

static void a_bare_number_finds_the_first_compiler_with_a_pass(void **state) {
    (void)state;
    g_autoptr(GPtrArray) lines = parse("RUN: x-opt %s --mlir-print-op-generic | x-opt -a", NULL);
    assert_string_equal(run_lines_find(lines, "1")->label, "1.2");
    assert_ptr_equal(run_lines_find(lines, "1.2")->source, run_lines_find(lines, "1.1"));
    assert_null(run_lines_find(lines, "2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_and_operators_split_as_in_a_shell),
        cmocka_unit_test(the_first_keyword_of_a_line_counts),
        cmocka_unit_test(line_numbers_are_those_of_each_piece),
        cmocka_unit_test(paths_have_their_parts),
        cmocka_unit_test(the_longest_given_name_wins),
        cmocka_unit_test(a_definition_has_one_space_for_a_line_break),
        cmocka_unit_test(definitions_are_read_where_they_are_used),
        cmocka_unit_test(a_malformed_directive_is_named),
        cmocka_unit_test(conditions_are_boolean_expressions),
        cmocka_unit_test(conditions_nest),
        cmocka_unit_test(a_condition_around_the_line_holds_unless_it_is_known_not_to),
        cmocka_unit_test(cat_and_tee_pass_their_input_on),
        cmocka_unit_test(the_environment_is_kept),
        cmocka_unit_test(a_bare_number_finds_the_first_compiler_with_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
