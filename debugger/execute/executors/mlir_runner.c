/* mlir-opt lowers the functions of a snapshot, and mlir-runner compiles and calls them. */
#include "debugger/execute/executors/mlir_tools.h"
#include "debugger/execute/guards.h"
#include "debugger/execute/harness.h"
#include "debugger/execute/lowering.h"
#include "debugger/execute/rules.h"
#include "history/change.h"
#include "ir/print/text.h"

/* Without it each assertion quotes its op, which is slow. MLIR has it from version 22. */
#define TERSE_OPTION "verbose-level"

enum { MAX_BATCH = 32, CALL_SLACK = 6, FOLDED_SHARE = 4 };

typedef struct {
    MlirTools *tools;
    bool lacks_terse_option;
} Runner;

/* Some jobs on their way through the tools. */
typedef struct {
    Runner *runner;
    const ExecutorRequest *request;
    Job *const *jobs;
    guint count;
    Harness *harness;
    GString *text;
    const char *library;
    bool adds_buffers;
    bool stops_folds; /* the probe keeps the compile's folds out of the lowering */
} Batch;

static void *open_runner(const ExecutorPlan *plan, GError **error) {
    Runner runner = {.tools = mlir_tools_new(plan, error)};
    return runner.tools ? g_memdup2(&runner, sizeof runner) : NULL;
}

static void close_runner(void *runner) {
    mlir_tools_free(((Runner *)runner)->tools);
    g_free(runner);
}

static bool wants_rules(const Batch *batch) {
    bool wants = false;
    for (guint i = 0; i < batch->count; i++)
        wants |= batch->jobs[i]->rules != NULL;
    return wants;
}

/* A folder may decline some operands, as that of math.sqrt does negative ones. It is still an
 * account of its op if it has computed a fair share of the calls. */
static void forget_rare_rules(const Harness *harness, Job *job, GHashTable *by_symbol) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, job->rules);
    for (void *rule; g_hash_table_iter_next(&each, &rule, NULL);) {
        guint all = 0;
        guint with = 0;
        for (guint i = 0; i < harness->entries->len; i++) {
            const HarnessEntry *entry = harness_entry(harness, i);
            GHashTable *rules = g_hash_table_lookup(by_symbol, entry->symbol);
            all += entry->job == job;
            with += entry->job == job && rules && g_hash_table_contains(rules, rule);
        }
        if (with && (all - with) * FOLDED_SHARE >= all)
            g_hash_table_iter_remove(&each);
    }
}

/* Another lowering bufferizes with no analysis, so its rewrites are not those of the usual one. */
static void note_rules(const Batch *batch, const Trial *recording) {
    g_autoptr(GHashTable) by_symbol =
        recording ? rules_by_symbol(recording->history, 0, G_MAXINT64,
                                    batch->request->role != EXECUTOR_OTHERWISE)
                  : NULL;
    for (guint i = 0; i < batch->harness->entries->len; i++) {
        const HarnessEntry *entry = harness_entry(batch->harness, i);
        GHashTable *rules = entry->job->rules;
        if (rules && !by_symbol)
            g_hash_table_add(rules, RULES_UNKNOWN);
        if (!rules || !by_symbol)
            continue;
        rules_add_symbol(rules, by_symbol, entry->symbol);
        GHashTableIter names;
        g_hash_table_iter_init(&names, entry->job->function->symbols);
        for (void *name; g_hash_table_iter_next(&names, &name, NULL);)
            rules_add_symbol(rules, by_symbol, program_name(batch->harness->program, name));
    }
    for (guint i = 0; by_symbol && batch->request->role == EXECUTOR_FOLDED && i < batch->count; i++)
        if (batch->jobs[i]->rules && batch->jobs[i]->function->is_one_op)
            forget_rare_rules(batch->harness, batch->jobs[i], by_symbol);
}

/* Unless `kept` is NULL, it is set to the recording, if there can be one. */
static bool transform(Batch *batch, char *const *tool, const char *flag, Trial **kept,
                      GError **error) {
    const char *flags[] = {"--verify-each=false", "--mlir-very-unsafe-disable-verifier-on-parsing",
                           flag, NULL};
    g_autoptr(Trial) recording = NULL;
    MlirTransform how = {tool, batch->request->is_pending ? flags : flags + 2, batch->stops_folds};
    bool is_recorded = kept || batch->stops_folds || wants_rules(batch);
    if (!mlir_tools_transform(batch->runner->tools, how, batch->text,
                              is_recorded ? &recording : NULL, error))
        return false;
    if (wants_rules(batch))
        note_rules(batch, recording);
    if (kept)
        *kept = g_steal_pointer(&recording);
    return true;
}

static bool run_stages(Batch *batch, const Lowering *lowering, LoweringChoice choice, bool verifies,
                       Trial **kept, GError **error) {
    Runner *runner = batch->runner;
    choice.is_other = batch->request->role == EXECUTOR_OTHERWISE;
    if (verifies)
        choice.verification = runner->lacks_terse_option ? DIALECT_VERIFICATION
                                                         : DIALECT_VERIFICATION "{" TERSE_OPTION
                                                                                "=0}";
    g_autofree char *flag = lowering_flag(lowering, choice);
    g_autoptr(GError) cause = NULL;
    if (scratch_write(&runner->tools->scratch, LOWERING_SCRIPT_FILE,
                      ir_string_slice(lowering->script), &cause) &&
        transform(batch, runner->tools->opt, flag, kept, &cause))
        return true;
    if (runner->lacks_terse_option || !strstr(cause->message, TERSE_OPTION))
        return error_fail(error, "%s", cause->message);
    runner->lacks_terse_option = true;
    return run_stages(batch, lowering, choice, verifies, kept, error);
}

static void print(Batch *batch, const Emitter *emitter) {
    g_autoptr(GString) text = ir_text(emitter->ir, emitter->module, true, NULL, NULL);
    g_string_assign(batch->text, text->str);
}

/* Only calls that look into a difference have an order or a rounding of their own. */
static bool wants_variation(const Batch *batch) {
    const Job *job = batch->jobs[0];
    return job->calls->len && (job_call(job, 0)->order || job_call(job, 0)->rounding);
}

/* Adds the guards and prints the program. Returns how to lower it. */
static Lowering *guard(Batch *batch, Emitter *emitter, bool is_first, bool is_last) {
    Lowering *bare = lowering_new(emitter->ir, emitter->module);
    batch->adds_buffers |= bare->stages[STAGE_BUFFERIZE] != NULL;
    /* An op of the user's own has no guard, so the poison that comes of it may be its own. */
    GuardPlan plan = {.is_original = batch->request->role == EXECUTOR_ORIGINAL,
                      .is_first = is_first,
                      .is_last = is_last,
                      .is_sparse = bare->stages[STAGE_SPARSE] != NULL,
                      .spoils_poison = is_last && !batch->runner->tools->custom,
                      .varies_floats = is_last && wants_variation(batch)};
    plan.spoils_infinities =
        !plan.is_original && !(batch->jobs[0]->function->traits & OP_FINITE_ONLY);
    guards_insert(emitter, plan);
    lowering_free(bare);
    print(batch, emitter);
    Lowering *lowering = lowering_new(emitter->ir, emitter->module);
    batch->library = lowering->library;
    return lowering;
}

/* The user's lowering need not know the ops of a guard, so the usual one follows it. It may be for
 * a dialect that mlir-opt lacks, and then MLIR's runtime verification is done without. */
static bool lower_as_told(Batch *batch, Emitter *emitter, GError **error) {
    MlirTools *tools = batch->runner->tools;
    g_autoptr(Lowering) lowering = guard(batch, emitter, true, true);
    batch->adds_buffers = true;
    LoweringChoice verification = {.first = STAGE_VERIFY_MEMREFS, .end = STAGE_VERIFY_MEMREFS + 1};
    if (lowering->stages[STAGE_VERIFY_MEMREFS])
        run_stages(batch, lowering, verification, true, NULL, NULL);
    return transform(batch, tools->custom, NULL, NULL, error) &&
           run_stages(batch, lowering, (LoweringChoice){.first = STAGE_MASKS, .end = STAGE_COUNT},
                      false, NULL, error);
}

/* What the early stages spell out needs guards too. A recording of them gives it as IR. */
static bool lower_in_two_runs(Batch *batch, Emitter *emitter, GError **error) {
    g_autoptr(Lowering) early = guard(batch, emitter, true, false);
    g_autoptr(Trial) recording = NULL;
    if (!run_stages(batch, early, (LoweringChoice){.end = STAGE_FIRST_LATE}, false, &recording,
                    error))
        return false;
    if (!recording)
        return error_fail(error, "it needs an mlir-opt that irstep can record");
    g_autoptr(HistoryCursor) cursor = history_cursor_new(recording->history);
    int64_t last = history_last_step(recording->history);
    const Ir *ir = history_seek(cursor, last);
    const IrOp *root = ir ? history_root(recording->history, ir, last) : NULL;
    if (!root)
        return error_fail(error, "the recording of its lowering is damaged");
    g_auto(Emitter) spelled;
    emit_init(&spelled, ir_builder_copy(ir));
    spelled.module = ir_op(spelled.ir, root->node.id);
    for (const IrOp *op = op_body(spelled.module)->first; op; op = op->next)
        emit_is_new(&spelled, op->form->symbol);
    g_autoptr(Lowering) late = guard(batch, &spelled, false, true);
    return run_stages(batch, late, (LoweringChoice){.first = STAGE_FIRST_LATE, .end = STAGE_COUNT},
                      true, NULL, error);
}

static bool fold_and_lower(Batch *batch, const Emitter *emitter, const Lowering *lowering,
                           GError **error) {
    const MlirTools *tools = batch->runner->tools;
    print(batch, emitter);
    batch->library = lowering->library;
    batch->adds_buffers = true;
    LoweringChoice choice = {.end = STAGE_COUNT, .lead = LOWERING_FOLDS};
    if (!tools->custom)
        return run_stages(batch, lowering, choice, false, NULL, error);
    choice = (LoweringChoice){.first = STAGE_MASKS, .end = STAGE_COUNT};
    return transform(batch, tools->custom_folds, NULL, NULL, error) &&
           transform(batch, tools->custom, NULL, NULL, error) &&
           run_stages(batch, lowering, choice, false, NULL, error);
}

static bool lower(Batch *batch, Program *program, GError **error) {
    Emitter *emitter = &program->emitter;
    ExecutorRole role = batch->request->role;
    g_autoptr(Lowering) bare = lowering_new(emitter->ir, emitter->module);
    if (role == EXECUTOR_FOLDED)
        return fold_and_lower(batch, emitter, bare, error);
    if (role == EXECUTOR_OTHERWISE) {
        lowering_restate(bare, emitter);
        lowering_free(bare);
        bare = lowering_new(emitter->ir, emitter->module);
    }
    if (!bare->stages[STAGE_SPARSE])
        program_hide_operands(program);
    if (batch->runner->tools->custom)
        return lower_as_told(batch, emitter, error);
    if (role == EXECUTOR_ORIGINAL ? lowering_has_stages(bare, STAGE_NONE, STAGE_FIRST_LATE)
                                  : bare->hides_parallel_loops)
        return lower_in_two_runs(batch, emitter, error);
    g_autoptr(Lowering) lowering = guard(batch, emitter, true, true);
    return run_stages(batch, lowering, (LoweringChoice){.end = STAGE_COUNT}, true, NULL, error);
}

static double seconds_for(const Batch *batch) {
    double seconds = 0;
    for (guint i = 0; i < batch->count; i++)
        if (batch->jobs[i]->calls->len)
            seconds +=
                CALL_SLACK * (double)job_call(batch->jobs[i], 0)->microseconds / G_USEC_PER_SEC;
    return seconds;
}

/* By default, mlir-runner optimizes only as it makes the machine code. */
static const char *optimization(const Function *function) {
    if (function->runs_long)
        return "--O2";
    return function_is_main(function) ? NULL : "--O0";
}

static bool run_together(Batch batch, GError **error) {
    MlirTools *tools = batch.runner->tools;
    const ExecutorRequest *request = batch.request;
    g_autoptr(Program) program = program_new(request->ir, request->root, batch.jobs, batch.count);
    g_autoptr(Harness) harness = harness_new(program, batch.jobs, batch.count, request->role);
    if (!harness->entries->len)
        return true;
    g_autoptr(GString) calls = harness_write_calls(harness);
    g_autoptr(GString) text = g_string_new("");
    batch.harness = harness;
    batch.text = text;
    scratch_empty(&tools->scratch);
    if (!lower(&batch, program, error) || !harness_attach(harness, text, error) ||
        !scratch_write(&tools->scratch, RUNTIME_CALLS_FILE, ir_string_slice(calls), error) ||
        !mlir_tools_run(tools, batch.library, optimization(batch.jobs[0]->function),
                        seconds_for(&batch), text, error))
        return false;
    harness_read_results(harness, ir_string_slice(text), !batch.adds_buffers);
    return true;
}

/* Starting the tools costs more than most functions do, but one that fails takes all with it.
 * Some lowerings need their folds. */
static void run_or_split(Batch batch) {
    g_autoptr(GError) error = NULL;
    if (batch.runner->tools->scratch.is_interrupted ||
        (batch.count <= MAX_BATCH && run_together(batch, &error)))
        return;
    if (batch.count == 1 && batch.stops_folds) {
        batch.stops_folds = false;
        run_or_split(batch);
        return;
    }
    if (batch.count == 1) {
        g_free(batch.jobs[0]->failure);
        batch.jobs[0]->failure = g_strdup(error ? error->message : "interrupted");
        return;
    }
    Batch first = batch;
    first.count /= 2;
    run_or_split(first);
    batch.jobs += first.count, batch.count -= first.count;
    run_or_split(batch);
}

/* Why the job cannot be run, or NULL. Else `kind` is set: only jobs of one kind go together. A
 * function is lowered as it would be alone, since some ops change the passes for all. */
static char *examine(const Runner *runner, const ExecutorRequest *request, const Function *function,
                     char **kind) {
    char *mismatch = function_mismatch(function, request->ir, request->root);
    if (mismatch)
        return mismatch;
    const IrOp *op = function_find(function, request->root);
    g_autoptr(GPtrArray) symbols = function_closure(request->ir, op);
    g_autoptr(Lowering) lowering = lowering_for_symbols(request->ir, symbols);
    if (lowering->obstacle)
        return g_strdup_printf("it has %s", lowering->obstacle);
    if (request->role == EXECUTOR_OTHERWISE &&
        (runner->tools->custom || !lowering_has_other(lowering)))
        return g_strdup("there is no other account of it");
    GString *text = g_string_new("");
    g_string_printf(text, "%u %d %d %u", ir_op_parent(op)->node.id, function_is_main(function),
                    function->runs_long, function->traits & OP_FINITE_ONLY);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (lowering_sets_apart(lowering, stage))
            g_string_append_printf(text, " %d", stage);
    *kind = g_string_free(text, FALSE);
    return NULL;
}

static void unref_jobs(void *jobs) {
    g_ptr_array_unref(jobs);
}

static bool run(void *state, const ExecutorRequest *request, const GPtrArray *jobs) {
    Runner *runner = state;
    g_autoptr(GHashTable) kinds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_jobs);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        g_autofree char *kind = NULL;
        if ((job->failure = examine(runner, request, job->function, &kind)))
            continue;
        if (!g_hash_table_contains(kinds, kind))
            g_hash_table_insert(kinds, g_strdup(kind), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(kinds, kind), job);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, kinds);
    for (GPtrArray *alike; g_hash_table_iter_next(&each, NULL, (void **)&alike);) {
        Batch batch = {runner, request, (Job **)alike->pdata, .count = alike->len};
        batch.stops_folds = request->role != EXECUTOR_FOLDED && *runner->tools->folds &&
                            (runner->tools->custom || wants_rules(&batch));
        run_or_split(batch);
    }
    return !runner->tools->scratch.is_interrupted;
}

static bool suits(G_GNUC_UNUSED const ExecutorPlan *plan) {
    return true;
}

const ExecutorKind executor_mlir_runner = {
    .suits = suits, .open = open_runner, .close = close_runner, .run = run, .has_accounts = true};
