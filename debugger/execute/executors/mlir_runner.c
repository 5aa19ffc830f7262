#include "debugger/execute/runner.h"

#include "debugger/execute/executor.h"
#include "debugger/execute/guards.h"
#include "debugger/execute/harness.h"
#include "debugger/execute/lowering.h"
#include "debugger/trials/trial.h"
#include "ir/temporary.h"

#include <glib/gstdio.h>

#define LOWERED_FILE "lowered.mlir"

enum { MAX_BATCH = 32, TOOL_SECONDS = 60, CALL_SLACK = 6, MAX_CAUSE_BYTES = 200 };

typedef struct {
    Progress progress;
    bool is_interrupted;
    char *folder;
    GStrv opt, jit;
    GStrv custom; /* the user's lowering, or NULL */
} Runner;

static void runner_free(void *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

static GStrv with_words(char *const *command, const char *const *words) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)command);
    g_strv_builder_addv(all, (const char **)words);
    return g_strv_builder_end(all);
}

GStrv runner_lowering_command(const Tool *tool, const char *lowering, GError **error) {
    g_auto(GStrv) flags = lowering_parse(lowering, error);
    g_auto(GStrv) recorded = tool_pipeline_command(tool, NULL);
    char *standard[] = {(char *)launch_default_compiler(), TOOL_INPUT, NULL};
    return flags ? with_words(tool->reads_mlir ? recorded : standard, (const char *const *)flags)
                 : NULL;
}

/* `name` is relative to the folder that truly holds `program`. */
static char *find_beside(const char *program, const char *name) {
    g_autofree char *found = program ? g_find_program_in_path(program) : NULL;
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    g_autofree char *path = folder ? g_canonicalize_filename(name, folder) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static char *find_program(const char *name) {
    g_autofree char *found = g_find_program_in_path(name);
    return found ? g_canonicalize_filename(found, NULL) : NULL;
}

static char *find_jit(GError **error) {
    const char *chosen = g_getenv("IRSTEP_MLIR_RUNNER");
    bool is_chosen = chosen && *chosen;
    char *jit = is_chosen ? NULL : find_beside(launch_default_compiler(), "mlir-runner");
    jit = jit ? jit : find_program(is_chosen ? chosen : "mlir-runner");
    if (!jit && is_chosen)
        error_fail(error, "cannot run IRSTEP_MLIR_RUNNER, '%s': not found", chosen);
    else if (!jit)
        error_fail(error,
                   "running a program needs mlir-runner, which is not beside %s or on the PATH; "
                   "set IRSTEP_MLIR_RUNNER",
                   launch_default_compiler());
    return jit;
}

static GStrv jit_command(const Tool *tool, GError **error) {
    static const char *const libraries[] = {"../lib/libmlir_c_runner_utils.so",
                                            "../lib/libmlir_runner_utils.so"};
    g_autofree char *jit = find_jit(error);
    g_autofree char *preload = tool->launch.probes->preload();
    g_autofree char *runtime = find_beside(preload, "irstep-runtime.so");
    if (!runtime)
        error_fail(error, "irstep-runtime.so is missing: install irstep again");
    if (!jit || !runtime)
        return NULL;
    g_autoptr(GString) flag = g_string_new("--shared-libs=");
    g_string_append(flag, runtime);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        g_autofree char *library = find_beside(jit, libraries[i]);
        if (library)
            g_string_append_printf(flag, ",%s", library);
    }
    return g_strdupv((char *[]){jit, TOOL_INPUT, "-e", HARNESS_ENTRY, "--entry-point-result=void",
                                "--disable-symbolication", flag->str, NULL});
}

static void *runner_new(const ExecutorPlan *plan, GError **error) {
    const Tool *tool = plan->tool;
    const char *lowering = plan->lowering;
    g_autoptr(Runner) runner = g_new0(Runner, 1);
    runner->progress = plan->progress;
    g_autofree char *opt = find_program(launch_default_compiler());
    if (!opt) {
        error_fail(error, "running a program needs '%s', which is not found; set IRSTEP_MLIR_OPT",
                   launch_default_compiler());
        return NULL;
    }
    runner->opt = g_strdupv(
        (char *[]){opt, TOOL_INPUT, "--mlir-disable-threading", "--disable-symbolication", NULL});
    runner->jit = jit_command(tool, error);
    runner->custom =
        runner->jit && lowering ? runner_lowering_command(tool, lowering, error) : NULL;
    if (!runner->jit || (lowering && !runner->custom))
        return NULL;
    runner->folder = temporary_folder(error);
    return runner->folder ? g_steal_pointer(&runner) : NULL;
}

static void empty_folder(const Runner *runner) {
    g_autoptr(GDir) listing = g_dir_open(runner->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(runner->folder, name, NULL);
        g_remove(path);
    }
}

static void runner_free(void *state) {
    Runner *runner = state;
    if (!runner)
        return;
    temporary_remove(runner->folder);
    g_strfreev(runner->opt);
    g_strfreev(runner->jit);
    g_strfreev(runner->custom);
    g_free(runner);
}

/* The first error, without its place in a file that is gone. */
static char *complaint(const Trial *trial) {
    const char *text = trial->errors->str;
    const char *mark = strstr(text, "error: ");
    if (trial->timed_out)
        return g_strdup("it took too long");
    if (trial->status > HISTORY_SIGNAL_STATUS || !*text)
        return g_strdup_printf("the tool ended with status %d", trial->status);
    text = mark ? mark + strlen("error: ") : text;
    return g_strndup(text, MIN(strcspn(text, "\n"), MAX_CAUSE_BYTES));
}

/* Runs `command` on `text`, which becomes the contents of the file `output`. */
static bool run_tool(Runner *runner, const TrialPlan *plan, GString *text, const char *output,
                     const char *failure, GError **error) {
    g_autoptr(Trial) trial = trial_run(plan, ir_string_slice(text), runner->progress);
    runner->is_interrupted = !trial;
    if (!trial)
        return error_fail(error, "interrupted");
    /* A pass may report an op that it cannot lower, and go on. */
    if (trial->error || trial->status ||
        (plan->command != runner->jit && strstr(trial->errors->str, ": error: "))) {
        g_autofree char *cause = trial->error ? g_strdup(trial->error->message) : complaint(trial);
        return error_fail(error, "%s: %s", failure, cause);
    }
    g_autofree char *path = g_build_filename(runner->folder, output, NULL);
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    g_string_append_len(g_string_truncate(text, 0), contents, (gssize)size);
    return true;
}

/* It takes `flag`, which may be NULL. */
static bool transform(Runner *runner, char *const *tool, char *flag, bool to_generic, GString *text,
                      GError **error) {
    g_auto(GStrv) printing =
        with_words(tool, (const char *[]){"-o", LOWERED_FILE,
                                          to_generic ? "--mlir-print-op-generic" : NULL, NULL});
    g_auto(GStrv) command = with_words(printing, (const char *[]){flag, NULL});
    g_free(flag);
    TrialPlan plan = {.command = command,
                      .placeholder = TOOL_INPUT,
                      .directory = runner->folder,
                      .seconds = TOOL_SECONDS};
    return run_tool(runner, &plan, text, LOWERED_FILE, "it does not lower", error);
}

static void add_guards(GString *text) {
    g_autoptr(GString) guarded = guards_insert(text->str);
    g_string_assign(text, guarded->str);
}

/* The user's lowering need not know the ops of a guard, so the usual one follows it. It may be for
 * a dialect that mlir-opt lacks, and then MLIR's runtime verification is done without. */
static bool lower_as_told(Runner *runner, GString *text, bool is_guarded, GError **error) {
    if (!is_guarded)
        return transform(runner, runner->custom, NULL, false, text, error);
    add_guards(text);
    transform(runner, runner->opt, lowering_verification(), true, text, NULL);
    return !runner->is_interrupted && transform(runner, runner->custom, NULL, true, text, error) &&
           transform(runner, runner->opt, lowering_to_llvm(text->str, false), false, text, error);
}

static bool lower(Runner *runner, GString *text, bool is_guarded, GError **error) {
    if (runner->custom)
        return lower_as_told(runner, text, is_guarded, error);
    const char *fault = lowering_own_fault(text->str);
    if (fault)
        return error_fail(error, "%s", fault);
    /* Guards go in before each run of mlir-opt, which may fold away what they look for. */
    char *to_scalars = is_guarded ? lowering_to_scalars(text->str) : NULL;
    if (to_scalars) {
        add_guards(text);
        if (!transform(runner, runner->opt, to_scalars, true, text, error))
            return false;
    }
    char *to_llvm = lowering_to_llvm(text->str, is_guarded);
    if (is_guarded)
        add_guards(text);
    return transform(runner, runner->opt, to_llvm, false, text, error);
}

static bool write_file(const Runner *runner, const char *name, IrSlice contents, GError **error) {
    g_autofree char *path = g_build_filename(runner->folder, name, NULL);
    return g_file_set_contents_full(path, contents.data, (gssize)contents.size,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static double seconds_for(Job *const *jobs, guint count) {
    double seconds = TOOL_SECONDS;
    for (guint i = 0; i < count; i++)
        if (jobs[i]->calls->len)
            seconds += CALL_SLACK * (double)job_call(jobs[i], 0)->microseconds / G_USEC_PER_SEC;
    return seconds;
}

typedef struct {
    Runner *runner;
    const Ir *ir;
    const IrOp *root;
    bool is_guarded;
} Subject;

static bool run_together(const Subject *subject, Job *const *jobs, guint count, GError **error) {
    Runner *runner = subject->runner;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = jobs[i]->function->name;
    g_autoptr(GString) text = function_text(subject->ir, subject->root, names);
    g_autoptr(GString) calls = harness_write_calls(jobs, count, subject->is_guarded);
    TrialPlan plan = {.command = runner->jit,
                      .placeholder = TOOL_INPUT,
                      .directory = runner->folder,
                      .seconds = seconds_for(jobs, count)};
    empty_folder(runner);
    if (!write_file(runner, LOWERING_SCRIPT_FILE, ir_slice(lowering_script), error) ||
        !lower(runner, text, subject->is_guarded, error) ||
        !harness_attach(text, jobs, count, error) ||
        !write_file(runner, RUNTIME_CALLS_FILE, ir_string_slice(calls), error) ||
        !run_tool(runner, &plan, text, RUNTIME_RESULTS_FILE, "mlir-runner cannot run it", error))
        return false;
    harness_read_results(jobs, count, ir_string_slice(text));
    return true;
}

/* Starting the tools costs more than most functions do, but one that fails takes all with it. */
static void run_or_split(const Subject *subject, Job *const *jobs, guint count) {
    g_autoptr(GError) error = NULL;
    if (subject->runner->is_interrupted ||
        (count <= MAX_BATCH && run_together(subject, jobs, count, &error)))
        return;
    if (count == 1) {
        jobs[0]->failure = g_strdup(error ? error->message : "interrupted");
        return;
    }
    run_or_split(subject, jobs, count / 2);
    run_or_split(subject, jobs + (count / 2), count - (count / 2));
}

static bool runner_run(void *state, const ExecutorRequest *request, const GPtrArray *jobs) {
    Runner *runner = state;
    const Ir *ir = request->ir;
    const IrOp *root = request->root;
    bool is_guarded = request->role == EXECUTOR_ORIGINAL;
    g_autoptr(GPtrArray) callable = g_ptr_array_new();
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        job->failure = g_strdup(function_mismatch(job->function, ir, root));
        if (!job->failure)
            g_ptr_array_add(callable, job);
    }
    if (callable->len)
        run_or_split(&(Subject){runner, ir, root, is_guarded}, (Job **)callable->pdata,
                     callable->len);
    return !runner->is_interrupted;
}

static bool suits(G_GNUC_UNUSED const ExecutorPlan *plan) {
    return true;
}

const ExecutorKind executor_mlir_runner = {
    .suits = suits, .open = runner_new, .close = runner_free, .run = runner_run};
