/* Runs a compile of iree-compile. Its last step is what the recorded command makes. The rest of
 * that compile may be what is wrong, so each earlier step is finished in some other way. */
#include "debugger/execute/executor.h"
#include "debugger/execute/executors/iree_runtime.h"
#include "debugger/execute/executors/iree_snapshots.h"
#include "history/change.h"
#include "history/store/steps.h"
#include "ir/print/text.h"

#include <glib/gstdio.h>

enum { UPSTREAM_TIME_FACTOR = 5 }; /* a model is larger than a test, and mlir-runner is slow */

/* How a step is finished, in the order of the steps. The original is the first step of the first
 * way that can run it. */
typedef enum {
    WAY_UPSTREAM,           /* mlir-runner, on the input */
    WAY_UPSTREAM_CONVERTED, /* the same once StableHLO is converted, until dispatches are outlined
                             */
    WAY_VMVX,               /* another back end, until the dispatches have a target */
    WAY_PLAIN,              /* the CPU's default pipeline, while they are configured */
    WAY_PLAIN_CONFIGURED,   /* the same while they are translated */
    WAY_RECORDED,
    WAY_COUNT,
} Way;

/* For a way that may run the original. */
static const char *const UNCHECKED[] = {
    [WAY_UPSTREAM_CONVERTED] = "the passes before iree-import-public convert the original too",
    [WAY_VMVX] = "mlir-runner cannot run the original, so IREE compiled it for vmvx, with many of "
                 "the same passes",
    [WAY_PLAIN] = "neither mlir-runner nor vmvx can run the original, so IREE compiled it with "
                  "the CPU's default pipeline, and otherwise with the same passes",
};

typedef struct {
    int64_t first, last; /* HISTORY_NONE if the way has no step */
} Steps;

typedef struct {
    History *history;
    Tool tool;
    Scratch scratch;
    char *runtime;
    void *upstream; /* executor_mlir_runner's state */
    HistoryCursor *cursor;
    GHashTable *originals; /* Way, by a function's name */

    Steps steps[WAY_COUNT];
    char *driver;
    const char *plain_pipeline;
} Iree;

static const char *compiler_of(const Tool *tool) {
    return tool->compiler[g_strv_length(tool->compiler) - 1];
}

static bool is_iree(const Tool *tool) {
    g_autofree char *name = g_path_get_basename(compiler_of(tool));
    return g_str_equal(name, "iree-compile");
}

static bool suits(const ExecutorPlan *plan) {
    return is_iree(plan->tool);
}

static void close_iree(void *state) {
    Iree *iree = state;
    if (iree->upstream)
        executor_mlir_runner.close(iree->upstream);
    history_cursor_free(iree->cursor);
    g_hash_table_unref(iree->originals);
    scratch_clear(&iree->scratch);
    tool_clear(&iree->tool);
    g_free(iree->runtime);
    g_free(iree->driver);
    g_free(iree);
}

static bool is_whole_compile(const Tool *tool, GError **error) {
    if (!is_iree(tool) || !tool->has_input)
        return error_fail(error, "to run what iree-compile makes, give it a .mlir or .mlirbc file");
    for (char **flag = tool->flags; *flag; flag++)
        if (g_regex_match_simple("^--?compile-(to|from|mode)\\b", *flag, G_REGEX_RAW, 0))
            return error_fail(error,
                              "running what iree-compile makes needs a whole compile, so "
                              "drop %s",
                              *flag);
    return true;
}

/* A trial of `reduce` has fewer flags than the plan's tool. */
static void *open_iree(const ExecutorPlan *plan, GError **error) {
    Iree *iree = g_new(Iree, 1);
    *iree = (Iree){.history = plan->history,
                   .cursor = history_cursor_new(plan->history),
                   .originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    tool_init(&iree->tool, plan->history, NULL, plan->tool->launch.probes);
    if (is_whole_compile(&iree->tool, error) &&
        (iree->runtime = iree_runtime_find(compiler_of(&iree->tool), error)) &&
        scratch_init(&iree->scratch, plan->progress, error) &&
        (iree->upstream = executor_mlir_runner.open(plan, error)))
        return iree;
    close_iree(iree);
    return NULL;
}

/* From the first step of its first run to the last of its last, among `all`. */
static Steps steps_of_pass(History *history, const char *names, Steps all) {
    Steps steps = {HISTORY_NONE, HISTORY_NONE};
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(history, id, &frame); id++) {
        if (frame.kind != WIRE_FRAME_PASS || frame.auxiliary || !op_word_in(frame.name, names) ||
            frame.first_step < all.first || frame.first_step > all.last)
            continue;
        steps.first = steps.first == HISTORY_NONE ? frame.first_step : steps.first;
        steps.last = frame.end_step - 1;
    }
    return steps;
}

static const IrOp *seek(const Iree *iree, int64_t step, const Ir **ir) {
    *ir = history_seek(iree->cursor, step);
    return *ir ? history_root(iree->history, *ir, step) : NULL;
}

static Way way_of(const Iree *iree, int64_t step) {
    Way way = 0;
    while (way < WAY_COUNT && (step < iree->steps[way].first || step > iree->steps[way].last))
        way++;
    return way;
}

/* A pass may leave IR that only the next one makes valid. */
static int64_t next_valid(History *history, int64_t number) {
    HistoryStep step;
    while (history_step(history, number, &step) && step.verdict == WIRE_INVALID)
        number++;
    return number;
}

/* False if these are not the steps of a compile that has ended well. */
static bool divide_steps(Iree *iree, Steps all) {
    Steps import = steps_of_pass(iree->history, "iree-import-public", all);
    Steps outlining = steps_of_pass(
        iree->history, "iree-dispatch-creation-convert-dispatch-regions-to-workgroups", all);
    Steps targeting = steps_of_pass(iree->history, "iree-hal-materialize-interfaces", all);
    Steps configuring = steps_of_pass(iree->history, "iree-hal-configure-executables", all);
    Steps translating = steps_of_pass(
        iree->history, "iree-hal-translate-all-executables iree-hal-translate-executables", all);
    const Ir *ir = NULL;
    const IrOp *root = import.first == HISTORY_NONE || targeting.last < 0
                           ? NULL
                           : seek(iree, MAX(configuring.last, targeting.last), &ir);
    if (!root)
        return false;
    iree->driver = iree_driver(ir, root);
    iree->plain_pipeline = iree_plain_pipeline(ir, root);
    for (Way way = 0; way < WAY_COUNT; way++)
        iree->steps[way] = (Steps){HISTORY_NONE, HISTORY_NONE};
    iree->steps[WAY_UPSTREAM] = (Steps){all.first, all.first};
    iree->steps[WAY_UPSTREAM_CONVERTED] =
        (Steps){import.first - 1, MAX(import.first, outlining.first) - 1};
    if (!iree_targets_vmvx(ir, root))
        iree->steps[WAY_VMVX] = (Steps){import.last, targeting.first - 1};
    if (iree->plain_pipeline) {
        iree->steps[WAY_PLAIN] =
            (Steps){next_valid(iree->history, targeting.last), configuring.last - 1};
        iree->steps[WAY_PLAIN_CONFIGURED] = (Steps){configuring.last, translating.last};
    }
    iree->steps[WAY_RECORDED] = (Steps){all.last, all.last};
    return true;
}

static void choose_steps(void *state, GArray *steps) {
    Iree *iree = state;
    guint kept = 0;
    bool is_program =
        divide_steps(iree, (Steps){op_number(steps, 0), op_number(steps, steps->len - 1)});
    HistoryStep step;
    for (guint i = 0; is_program && i < steps->len; i++)
        if (way_of(iree, op_number(steps, i)) != WAY_COUNT &&
            history_step(iree->history, op_number(steps, i), &step) && step.verdict != WIRE_PENDING)
            g_array_index(steps, int64_t, kept++) = step.number;
    g_array_set_size(steps, kept);
}

static int64_t control_of(void *state, int64_t step) {
    const Iree *iree = state;
    Way way = way_of(iree, step);
    /* The two plain ways end in the same passes. */
    way = way == WAY_PLAIN_CONFIGURED ? WAY_PLAIN : way;
    bool is_input = way == WAY_UPSTREAM || step == iree->steps[WAY_UPSTREAM_CONVERTED].first;
    return !is_input && way < WAY_RECORDED ? iree->steps[way].first : HISTORY_NONE;
}

/* vmvx gets only the flags that say what the input means. */
static GStrv compile_command(const Iree *iree, Way way, const char *module) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)iree->tool.compiler);
    for (char **flag = iree->tool.flags; *flag; flag++)
        if (way != WAY_VMVX || g_str_equal(*flag, TOOL_INPUT) ||
            g_str_has_prefix(*flag, "--iree-input-demote-") ||
            g_str_has_prefix(*flag, "--iree-input-promote-"))
            g_strv_builder_add(words, *flag);
    if (way == WAY_VMVX)
        g_strv_builder_add_many(words, "--iree-hal-target-device=local",
                                "--iree-hal-local-target-device-backends=vmvx",
                                "--iree-input-type=none", "--iree-opt-const-eval=false", NULL);
    if (way == WAY_PLAIN || way == WAY_PLAIN_CONFIGURED)
        g_strv_builder_add(words, way == WAY_PLAIN ? "--compile-from=executable-sources"
                                                   : "--compile-from=executable-configurations");
    g_strv_builder_add_many(words, "-o", module, NULL);
    return g_strv_builder_end(words);
}

/* Gives `copy` the snapshot, as that way needs it, and returns its root. Clear `copy` even after a
 * failure. */
static const IrOp *prepare(const Iree *iree, Way way, int64_t step, Emitter *copy, GError **error) {
    const Ir *ir = NULL;
    const IrOp *root =
        seek(iree, way == WAY_RECORDED ? iree->steps[WAY_UPSTREAM].first : step, &ir);
    emit_init(copy, root ? ir_builder_copy(ir) : ir_builder_new());
    if (!root) {
        error_fail(error, "the recording is damaged");
        return NULL;
    }
    root = ir_op(copy->ir, root->node.id);
    if (way < WAY_VMVX)
        iree_use_upstream_ops(copy, root);
    else if (way == WAY_VMVX)
        iree_use_vmvx(copy->builder, root);
    else if (way < WAY_RECORDED)
        iree_use_pipeline(copy->builder, root, iree->plain_pipeline, way == WAY_PLAIN);
    return root;
}

static bool compile(Iree *iree, Way way, int64_t step, const char *module, GError **error) {
    g_autofree char *path = g_build_filename(iree->scratch.folder, module, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_auto(Emitter) copy;
    const IrOp *root = prepare(iree, way, step, &copy, error);
    if (!root)
        return false;
    g_autoptr(GString) text = ir_text(copy.ir, root, true, NULL, NULL);
    g_auto(GStrv) command = compile_command(iree, way, module);
    TrialPlan plan = {.command = command,
                      .seconds = SCRATCH_TOOL_SECONDS + trial_default_seconds(iree->history)};
    g_autoptr(Trial) trial = scratch_run(&iree->scratch, plan, ir_string_slice(text));
    if (scratch_has_succeeded(trial))
        return true;
    g_remove(path);
    return scratch_fail(trial, "iree-compile fails", error);
}

static bool run_upstream(Iree *iree, Way way, int64_t step, ExecutorRole role, Job *job,
                         GError **error) {
    g_auto(Emitter) copy;
    const IrOp *root = prepare(iree, way, step, &copy, error);
    if (!root)
        return false;
    ExecutorRequest request = {.role = role, .step = step, .ir = copy.ir, .root = root};
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, job);
    iree->scratch.is_interrupted |= !executor_mlir_runner.run(iree->upstream, &request, jobs);
    g_autofree char *failure = g_steal_pointer(&job->failure);
    return !failure || error_fail(error, "%s", failure);
}

static bool run_in_way(Iree *iree, Way way, int64_t step, ExecutorRole role, Job *job,
                       GError **error) {
    if (way < WAY_VMVX)
        return run_upstream(iree, way, step, role, job, error);
    g_autofree char *module = g_strdup_printf("%" G_GINT64_FORMAT ".vmfb", step);
    IreeRuntime runtime = {&iree->scratch, iree->runtime, module,
                           way == WAY_VMVX ? IREE_LOCAL_DRIVER : iree->driver};
    return compile(iree, way, step, module, error) && iree_runtime_call(&runtime, job, error);
}

static bool is_too_slow(const Job *job) {
    bool has_met_limit = false;
    for (guint i = 0; i < job->calls->len; i++) {
        RuntimeEnding ending = job_call(job, i)->outcome->ending;
        if (ending == RUNTIME_RETURNED)
            return false;
        has_met_limit |= ending == RUNTIME_TIMED_OUT || ending == RUNTIME_TOO_LARGE;
    }
    return has_met_limit;
}

/* Only mlir-runner's guards see sizes that do not match. */
static bool has_dynamic_argument(const Function *function) {
    for (guint i = 0; i < function->argument_count; i++)
        if (value_type_count(function_type(function, i)) == VALUE_DYNAMIC)
            return true;
    return false;
}

static void reset_calls(const Job *job) {
    for (guint i = 0; i < job->calls->len; i++) {
        outcome_free(job_call(job, i)->outcome);
        job_call(job, i)->outcome = outcome_new();
    }
}

/* If no way can, the failure is that of mlir-runner on the converted input. */
static bool find_original(Iree *iree, Job *job, GError **error) {
    g_autoptr(GError) told = NULL;
    Way last = has_dynamic_argument(job->function) ? WAY_UPSTREAM_CONVERTED : WAY_PLAIN;
    for (guint i = 0; i < job->calls->len; i++)
        job_call(job, i)->microseconds *= UPSTREAM_TIME_FACTOR;
    for (Way way = 0; way <= last; way++) {
        g_autoptr(GError) cause = NULL;
        if (iree->steps[way].first == HISTORY_NONE)
            continue;
        reset_calls(job);
        if (run_in_way(iree, way, iree->steps[way].first, EXECUTOR_ORIGINAL, job, &cause) &&
            (!is_too_slow(job) || error_fail(&cause, "it takes too long, or too much memory"))) {
            g_hash_table_insert(iree->originals, g_strdup(job->function->name),
                                GINT_TO_POINTER(way));
            job->unchecked = UNCHECKED[way];
            return true;
        }
        if (way == WAY_UPSTREAM_CONVERTED)
            told = g_steal_pointer(&cause);
    }
    return error_fail(error, "%s", told->message);
}

static bool run_job(Iree *iree, const ExecutorRequest *request, Job *job, GError **error) {
    void *known = NULL;
    if (!g_hash_table_lookup_extended(iree->originals, job->function->name, NULL, &known))
        return find_original(iree, job, error);
    Way original = (Way)GPOINTER_TO_INT(known);
    Way way = way_of(iree, request->step);
    if (way == WAY_COUNT)
        return error_fail(error, "there is no way to run this step");
    /* What comes before the original is taken to be right. */
    return run_in_way(iree, MAX(way, original), MAX(request->step, iree->steps[original].first),
                      request->role, job, error);
}

static bool run(void *state, const ExecutorRequest *request, const GPtrArray *jobs) {
    Iree *iree = state;
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        g_autoptr(GError) error = NULL;
        if (!run_job(iree, request, job, &error))
            job->failure = g_strdup(error->message);
    }
    return !iree->scratch.is_interrupted;
}

const ExecutorKind executor_iree = {
    .suits = suits,
    .open = open_iree,
    .close = close_iree,
    .run = run,
    .choose_steps = choose_steps,
    .control_of = control_of,
    .takes_modules = true,
    .runs_compiler = true,
    /* It fuses, reorders and approximates, whatever the ops' flags say. */
    .traits = OP_FLOAT_TRAITS,
    .caveat = "irstep ran each step by finishing its compile in a plainer way. So the fault is "
              "here, or in a later pass that mishandles what was made here."};
