/* Trials with no probe, what makes two messages the same, and the texts that go into a test. */
#include "debugger/reduce/lit_checks.h"
#include "debugger/trials/pipeline.h"
#include "debugger/trials/signature.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PLENTY_OF_SECONDS = 60, SHELL_SIGNAL_BASE = 128 };

static Trial *run_script(const char *script, double seconds, Progress progress) {
    const char *command[] = {"sh", "-c", script, NULL};
    TrialPlan plan = {.command = (char **)command, .placeholder = "{}", .seconds = seconds};
    return trial_run(&plan, ir_slice("module {}\n"), progress);
}

static void a_trial_gives_its_status_and_output(void **state) {
    (void)state;
    Trial *trial = run_script("cat {}; echo {} >&2; exit 3", PLENTY_OF_SECONDS, (Progress){0});
    assert_int_equal(trial->status, 3);
    assert_string_equal(trial->output->str, "module {}\n");
    g_autofree char *folder = g_path_get_dirname(trial->errors->str);
    assert_true(g_file_test(folder, G_FILE_TEST_IS_DIR));
    trial_free(trial);
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

static void a_trial_that_never_ends_is_killed(void **state) {
    (void)state;
    g_autoptr(Trial) trial = run_script("yes", 0.1, (Progress){0});
    assert_true(trial->timed_out);
    assert_int_equal(trial->status, SHELL_SIGNAL_BASE + SIGKILL);
    assert_in_range(trial->output->len, 0, 1 << 20);
}

static void a_trial_that_uses_too_much_is_killed(void **state) {
    (void)state;
    char *command[] = {"sh", "-c", "tail /dev/zero; true", NULL};
    TrialPlan plan = {.command = command,
                      .placeholder = "{}",
                      .seconds = PLENTY_OF_SECONDS,
                      .most.bytes = 1 << 24};
    g_autoptr(Trial) large = trial_run(&plan, ir_slice(""), (Progress){0});
    assert_true(large->is_too_large);

    command[2] = "while :; do :; done";
    plan.most.seconds = 0.05;
    plan.seconds = G_MAXINT;
    g_autoptr(Trial) busy = trial_run(&plan, ir_slice(""), (Progress){0});
    assert_true(busy->timed_out);
    assert_false(busy->is_too_large);
}

static bool count_down(void *calls, G_GNUC_UNUSED const char *text) {
    return --*(int *)calls > 0;
}

static void an_interrupted_trial_gives_nothing(void **state) {
    (void)state;
    assert_null(run_script("sleep 1000", 1000, (Progress){count_down, &(int){3}}));
}

static void a_missing_program_is_an_error(void **state) {
    (void)state;
    TrialPlan plan = {.command = (char *[]){"./absent", NULL}, .placeholder = "{}", .seconds = 1};
    g_autoptr(Trial) trial = trial_run(&plan, ir_slice(""), (Progress){0});
    assert_non_null(strstr(trial->error->message, "./absent"));
}

static void messages_differ_only_beyond_their_particulars(void **state) {
    (void)state;
    static const struct {
        const char *one, *other;
        bool same;
    } pairs[] = {
        {"operand #0 does not dominate", "operand #12 does not dominate", true},
        {"a.mlir:3:9: error: no @f for %x", "/t/b.mlir:1:1: error: no @\"g h\" for %0#1", true},
        {"loc(fused[\"a\":1:2, callsite(\"b\" at \"c\")]): bad", "loc(unknown): bad", true},
        {"got 'memref<4xf32, affine_map<(d0) -> (d0)>>'", "got 'memref<?x?xi8>'", true},
        {"expected 1 result, but found 2", "expected 3 results, but found 0", true},
        {"got 'tensor<4xf32>'", "got 'vector<4xf32>'", false},
        {"failed to legalize 'math.log2'", "failed to legalize 'math.log10'", false},
        {"cannot vectorize", "could not find a nested named sequence", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *one = signature_generalize(pairs[i].one);
        g_autofree char *other = signature_generalize(pairs[i].other);
        if (pairs[i].same)
            assert_string_equal(one, other);
        else
            assert_string_not_equal(one, other);
    }
}

static void a_pipeline_keeps_its_nests_and_options(void **state) {
    (void)state;
    g_autoptr(GPtrArray) pipeline =
        pipeline_parse("builtin.module(\n  a{ x={1,2} y=\"p) q\" },\n  f(b, g(c{})), f(d), e\n)\n");
    assert_int_equal(pipeline->len, 5);
    g_autofree char *flag = pipeline_flag(pipeline->pdata[0]);
    assert_string_equal(flag, "--a=x={1,2} y=\"p) q\"");
    g_ptr_array_remove_index(pipeline, 0);
    g_autofree char *text = pipeline_text(pipeline);
    assert_string_equal(text, "builtin.module(f(b,g(c),d),e)");
    assert_null(pipeline_parse("cse"));
    assert_null(pipeline_parse("builtin.module(cse"));
}

static void check_lines_hide_the_brackets_of_file_check(void **state) {
    (void)state;
    g_autoptr(GString) lines = lit_check_lines("%0:2 = a.b [[0, 1]] {{x}}\na.c %0#1, #a.d<e>\n");
    assert_string_equal(lines->str,
                        "// CHECK:       %[[VAL_0:.*]]:2 = a.b {{\\[\\[}}0, 1]] {{\\{\\{}}x}}\n"
                        "// CHECK-NEXT:  a.c %[[VAL_0]]#1, #a.d<e>\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trial_gives_its_status_and_output),
        cmocka_unit_test(a_trial_that_never_ends_is_killed),
        cmocka_unit_test(a_trial_that_uses_too_much_is_killed),
        cmocka_unit_test(an_interrupted_trial_gives_nothing),
        cmocka_unit_test(a_missing_program_is_an_error),
        cmocka_unit_test(messages_differ_only_beyond_their_particulars),
        cmocka_unit_test(a_pipeline_keeps_its_nests_and_options),
        cmocka_unit_test(check_lines_hide_the_brackets_of_file_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
