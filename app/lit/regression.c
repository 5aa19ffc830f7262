#include "app/lit/regression.h"

#include "app/lit/checks.h"
#include "app/lit/write.h"

/* Some drivers choose by address which of several errors to report. */
enum { DIAGNOSTIC_RUNS = 10 };

static const char *const ENDINGS[] = {[JUDGE_SUCCEEDS] = "succeeds",
                                      [JUDGE_FAILS] = "fails",
                                      [JUDGE_CRASHES] = "crashes",
                                      [JUDGE_HANGS] = "hangs"};

static Trial *run(const LitRegression *regression, const char *who, char *const *command,
                  const GString *text, JudgeEnding expected, GError **error) {
    TrialPlan plan = {
        .command = command, .placeholder = TOOL_INPUT, .seconds = regression->seconds};
    g_autoptr(Trial) trial = trial_run(&plan, ir_string_slice(text), regression->pulse);
    if (!trial || trial->error)
        error_fail(error, "%s", trial ? trial->error->message : "interrupted");
    else if (judge_ending(trial) != expected)
        error_fail(error, "%s %s on it%s%.*s", who, ENDINGS[judge_ending(trial)],
                   trial->errors->len ? ": " : "", (int)strcspn(trial->errors->str, "\n"),
                   trial->errors->str);
    else
        return g_steal_pointer(&trial);
    return NULL;
}

static GString *expect_diagnostics(const LitRegression *regression, const Trial *plain,
                                   GError **error) {
    const Candidate *candidate = regression->candidate;
    g_autoptr(GString) ir =
        lit_expect_diagnostics(candidate->ir->str, TRIAL_FILE, plain->errors->str);
    if (!ir) {
        error_set(error, ERROR_RANGE, "the compiler gives no error at a line of it");
        return NULL;
    }
    g_auto(GStrv) command = tool_add_flag(candidate->command, "--verify-diagnostics");
    g_autoptr(GString) test =
        lit_write_test(regression->tool, command, false, regression->comments, ir_string_slice(ir));
    for (int i = 0; i < DIAGNOSTIC_RUNS; i++) {
        g_autoptr(Trial) trial =
            run(regression, "--verify-diagnostics", command, test, JUDGE_SUCCEEDS, error);
        if (!trial)
            return NULL;
    }
    return g_steal_pointer(&test);
}

static char *beside(const char *program, const char *name) {
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : NULL;
    return path ? g_find_program_in_path(path) : NULL;
}

static char *find_file_check(const Tool *tool) {
    char *path = beside(tool->compiler[g_strv_length(tool->compiler) - 1], "FileCheck");
    path = path ? path : g_find_program_in_path("FileCheck");
    return path ? path : beside(launch_default_compiler(), "FileCheck");
}

static GString *check_output(const LitRegression *regression, const Trial *plain, GError **error) {
    const Candidate *candidate = regression->candidate;
    g_autofree char *file_check = find_file_check(regression->tool);
    if (!file_check) {
        error_fail(error, "FileCheck is neither beside the compiler nor on the PATH");
        return NULL;
    }
    g_autoptr(GString) body = lit_check_lines(plain->output->str);
    if (body->len == 0)
        g_string_append(body, "// CHECK:       module {\n// CHECK-NEXT:  }\n");
    g_string_append(body, candidate->ir->str);
    g_autoptr(GString) test = lit_write_test(regression->tool, candidate->command, true,
                                             regression->comments, ir_string_slice(body));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c", "file=$1; shift; \"$@\" | \"$0\" \"$file\"",
                            file_check, TOOL_INPUT, NULL);
    g_strv_builder_addv(words, (const char **)candidate->command);
    g_auto(GStrv) command = g_strv_builder_end(words);
    g_autoptr(Trial) trial = run(regression, "FileCheck", command, test, JUDGE_SUCCEEDS, error);
    return trial ? g_steal_pointer(&test) : NULL;
}

GString *lit_regression_test(const LitRegression *regression, LitAim aim, GError **error) {
    const Candidate *candidate = regression->candidate;
    JudgeEnding ending = aim == LIT_AIM_OUTPUT ? JUDGE_SUCCEEDS : judge_ending(candidate->trial);
    g_autoptr(Trial) plain =
        run(regression, "the plain compiler", candidate->command, candidate->ir, ending, error);
    if (!plain)
        return NULL;
    if (aim == LIT_AIM_DIAGNOSTIC)
        return expect_diagnostics(regression, plain, error);
    if (aim == LIT_AIM_OUTPUT)
        return check_output(regression, plain, error);
    return lit_write_test(regression->tool, candidate->command, false, regression->comments,
                          ir_string_slice(candidate->ir));
}
