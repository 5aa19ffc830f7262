#include "debugger/fuzz/batch.h"

#include "debugger/fuzz/corpus/copy.h"
#include "debugger/fuzz/culprit.h"
#include "debugger/trials/tool.h"
#include "history/ask/passes.h"
#include "history/store/patterns.h"
#include "history/store/visits.h"
#include "ir/builder/rewrite.h"
#include "ir/print/text.h"

#include <xxhash.h>

#define PART_FILE "irstep-mutant"

enum {
    /* A command that dies this often in one batch is left alone. */
    MAX_STARTS = 4,
    /* The rest of a longer compile is much like its start. */
    MAX_READ_STEPS = 1000,
};

guint64 batch_hash(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

static guint64 mix(guint64 hash, const char *text, size_t size) {
    return XXH3_64bits_withSeed(text, size, hash);
}

Mutant *mutant_new(Seed *seed, Draft *draft) {
    Mutant *mutant = g_new(Mutant, 1);
    *mutant = (Mutant){.seed = seed,
                       .draft = draft,
                       .text = ir_text(draft->ir, draft->root, true, NULL, NULL),
                       .features = g_array_new(FALSE, FALSE, sizeof(Feature)),
                       .rules = g_array_new(FALSE, FALSE, sizeof(RuleKey)),
                       .culprits = g_ptr_array_new_with_free_func(g_free)};
    return mutant;
}

void mutant_free(void *data) {
    Mutant *mutant = data;
    if (!mutant)
        return;
    draft_free(mutant->draft);
    g_string_free(mutant->text, TRUE);
    g_array_unref(mutant->features);
    g_array_unref(mutant->rules);
    g_ptr_array_unref(mutant->culprits);
    g_free(mutant);
}

const IrOp *mutant_function(const Mutant *mutant) {
    const IrOp *root = mutant->draft->root;
    const IrBlock *body = root->regions[0].first;
    const IrOp *function = body && !root->form->attribute_count ? body->first : NULL;
    for (const IrOp *op = function; op; op = ir_op_walk(function, op))
        if (op->form->reference_count)
            return NULL;
    return function && !function->next && *function->form->symbol ? function : NULL;
}

static void clear_pattern(void *pattern) {
    g_free(((PatternSeen *)pattern)->op);
}

Batch *batch_new(FuzzCommand *command, unsigned oracles) {
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){.command = command,
                     .mutants = g_ptr_array_new_with_free_func(mutant_free),
                     .oracles = oracles,
                     .patterns = g_array_new(FALSE, FALSE, sizeof(PatternSeen))};
    g_array_set_clear_func(batch->patterns, clear_pattern);
    return batch;
}

void batch_free(Batch *batch) {
    g_ptr_array_unref(batch->mutants);
    g_array_unref(batch->patterns);
    g_strfreev(batch->anchors);
    g_clear_error(&batch->error);
    g_free(batch);
}

void batch_append_part(GString *file, const char *module, guint number) {
    g_string_append(file, file->len ? "// -----\n" : "");
    g_string_append(file, module);
    g_string_append_printf(file, " loc(\"" PART_FILE "\":%u:0)\n", number);
}

guint batch_part_number(const HistoryStep *step) {
    return step->rule.kind == WIRE_STEP_LOAD && g_str_equal(step->location.file, PART_FILE)
               ? step->location.line
               : 0;
}

static guint64 rule_id(const HistoryRule *rule) {
    const char *texts[] = {rule->name, rule->op_name, rule->cxx_symbol, rule->action};
    guint64 id = rule->kind;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        id = mix(id, texts[i], strlen(texts[i]));
    return id;
}

static void add_feature(Mutant *mutant, guint64 id, bool is_pair) {
    g_array_append_vals(mutant->features, &(Feature){id, is_pair}, 1);
}

/* One recording of a batch, while it is read. */
typedef struct {
    Batch *batch;
    History *history;
    HistoryCursor *cursor;
    GHashTable *mutants; /* by the number of their run */
} Reader;

static Mutant *mutant_of_frame(const Reader *reader, uint32_t id) {
    HistoryFrame frame;
    return history_frame(reader->history, id, &frame)
               ? g_hash_table_lookup(reader->mutants, GUINT_TO_POINTER(frame.run))
               : NULL;
}

/* What a reason says of the input is left out. */
static void read_reasons(const Reader *reader, Mutant *mutant, int64_t first, int64_t last) {
    g_autoptr(GArray) visits = history_visits(reader->history, first, last, 0);
    for (guint i = 0; i < visits->len; i++) {
        const GArray *attempts = g_array_index(visits, HistoryVisit, i).attempts;
        for (guint k = 0; k < attempts->len; k++) {
            const HistoryAttempt *attempt = &g_array_index(attempts, HistoryAttempt, k);
            HistoryRule rule;
            if (*attempt->reason && history_rule(reader->history, attempt->rule, &rule))
                add_feature(mutant,
                            mix(rule_id(&rule), attempt->reason,
                                strcspn(attempt->reason, G_CSET_DIGITS "'\"<:%[(")),
                            false);
        }
    }
}

static void note_anchors(Batch *batch, const HistoryFrame *pass, const HistoryFrame *run) {
    if (!batch->anchors)
        batch->anchors = g_strdupv((char *[]){
            (char *)run->op_name, pass->op == run->op ? NULL : (char *)pass->op_name, NULL});
}

static void read_steps(const Reader *reader, Mutant *mutant, const HistoryFrame *run) {
    int64_t end =
        run->end_step == HISTORY_NONE ? history_step_count(reader->history) : run->end_step;
    end = MIN(end, run->first_step + MAX_READ_STEPS);
    guint64 previous = 0;
    HistoryStep step;
    for (int64_t at = run->first_step + 1; at < end && history_step(reader->history, at, &step);
         at++) {
        WireStepKind kind = step.rule.kind;
        if (kind == WIRE_STEP_PASS)
            note_anchors(reader->batch, &step.frame, run);
        if (kind == WIRE_STEP_DCE || kind == WIRE_STEP_LOAD ||
            (kind == WIRE_STEP_PASS && !history_step_has_changes(reader->cursor, at)))
            continue;
        g_autofree char *culprit = culprit_of_rule(&step.rule);
        RuleKey key = {rule_id(&step.rule), batch_hash(culprit)};
        add_feature(mutant, key.id, false);
        if (kind == WIRE_STEP_DRIVER && step.frame.kind != WIRE_FRAME_TRANSFORM)
            continue;
        if (previous && previous != key.id)
            add_feature(mutant, mix(previous, (const char *)&key.id, sizeof key.id), true);
        previous = key.id;
        mutant->is_affected |= kind != WIRE_STEP_FOLD;
        g_array_append_val(mutant->rules, key);
    }
    read_reasons(reader, mutant, run->first_step, end - 1);
}

/* Returns the number of the last mutant that was loaded, or 0. */
static guint read_runs(const Reader *reader) {
    const GPtrArray *mutants = reader->batch->mutants;
    guint last = 0;
    HistoryFrame run;
    HistoryStep load;
    for (uint32_t id = 1; history_frame(reader->history, id, &run); id++) {
        reader->batch->has_started = true;
        guint number = !run.parent && run.end_step != run.first_step &&
                               history_step(reader->history, run.first_step, &load)
                           ? batch_part_number(&load)
                           : 0;
        if (number <= last || number > mutants->len)
            continue;
        last = number;
        Mutant *mutant = mutants->pdata[number - 1];
        if (load.verdict == WIRE_INVALID)
            continue;
        g_hash_table_insert(reader->mutants, GUINT_TO_POINTER(run.run), mutant);
        mutant->fate = run.outcome == WIRE_OUTCOME_FAILURE ? MUTANT_REFUSED : MUTANT_COMPILED;
        read_steps(reader, mutant, &run);
    }
    return last;
}

static void add_pattern(Batch *batch, const HistoryRule *rule) {
    g_array_append_vals(batch->patterns, &(PatternSeen){rule_id(rule), g_strdup(rule->op_name)}, 1);
}

static int compare_patterns(const void *left, const void *right) {
    guint64 ours = ((const PatternSeen *)left)->id;
    guint64 theirs = ((const PatternSeen *)right)->id;
    return (ours > theirs) - (ours < theirs);
}

static void read_patterns(Batch *batch, History *history) {
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++)
        if (rule.kind == WIRE_STEP_PATTERN)
            add_pattern(batch, &rule);
    g_autoptr(GArray) given = batch->lists_patterns ? history_patterns(history) : NULL;
    for (guint i = 0; given && i < given->len; i++) {
        const HistoryPattern *pattern = &g_array_index(given, HistoryPattern, i);
        rule = history_pattern_rule(pattern, history_pattern_root(pattern));
        if (*rule.op_name)
            add_pattern(batch, &rule);
    }
    /* MLIR keeps them in the order of addresses, on which the mutants must not depend. */
    g_array_sort(batch->patterns, compare_patterns);
}

static Trial *start(Batch *batch, const OraclePlan *plan, const GString *text,
                    GHashTable **unchanged) {
    batch->starts++;
    g_autoptr(Trial) trial = oracles_try(plan, ir_string_slice(text), unchanged);
    if (trial && trial->error && !batch->error)
        batch->error = g_error_copy(trial->error);
    if (!trial || !trial->history)
        return NULL;
    batch->steps += history_step_count(trial->history);
    return g_steal_pointer(&trial);
}

/* Compiles the mutants from the index `first` on. Returns the index to go on from, if the compiler
 * died; else their count. */
static guint compile_from(Batch *batch, const OraclePlan *plan, guint first) {
    const GPtrArray *mutants = batch->mutants;
    g_autoptr(GString) text = g_string_new("");
    for (guint i = first; i < mutants->len; i++)
        batch_append_part(text, ((const Mutant *)mutants->pdata[i])->text->str, i + 1);
    g_autoptr(Trial) trial = start(batch, plan, text, NULL);
    if (!trial)
        return mutants->len;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(trial->history);
    g_autoptr(GHashTable) by_run = g_hash_table_new(NULL, NULL);
    Reader reader = {batch, trial->history, cursor, by_run};
    guint last = read_runs(&reader);
    if (first == 0)
        read_patterns(batch, trial->history);
    bool is_stopped = trial->timed_out || history_state(trial->history) == HISTORY_STOPPED;
    bool has_died = is_stopped || trial->status > HISTORY_SIGNAL_STATUS;
    g_autoptr(GPtrArray) findings = history_findings(trial->history);
    for (guint i = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        Mutant *mutant = mutant_of_frame(&reader, finding->frame);
        char *culprit = mutant ? culprit_of(trial->history, finding) : NULL;
        if (culprit)
            g_ptr_array_add(mutant->culprits, culprit);
        if (!history_finding_traits(finding->kind)->ends_process)
            continue;
        has_died = true;
        if (mutant)
            mutant->fate = is_stopped ? MUTANT_ENDLESS : MUTANT_FATAL;
    }
    return has_died ? MAX(last, first + 1) : mutants->len;
}

/* The function of the mutant at index N is named "mN". */
static GString *merge_functions(const Batch *batch) {
    g_autoptr(IrBuilder) builder = ir_builder_new();
    const Ir *ir = ir_builder_ir(builder);
    for (guint i = 0; i < batch->mutants->len; i++) {
        const Mutant *mutant = batch->mutants->pdata[i];
        g_autoptr(Copy) copy = copy_new(mutant->draft->ir, builder, NULL, NULL);
        const IrOp *function = mutant_function(mutant);
        if (i == 0)
            copy_op(copy, mutant->draft->root, 0, 0, NULL);
        else
            copy_op(copy, function, ir_first_root(ir)->regions[0].first->node.id, 0, NULL);
        g_autofree char *name = g_strdup_printf("\"m%u\"", i);
        ir_rewrite_set_attribute(builder, copy_of(copy, function->node.id), "sym_name", name);
    }
    return ir_text(ir, ir_first_root(ir), true, NULL, NULL);
}

static void execute(Batch *batch, const OraclePlan *plan) {
    const GPtrArray *mutants = batch->mutants;
    g_autoptr(GString) merged = mutants->len > 1 ? merge_functions(batch) : NULL;
    g_autoptr(GHashTable) unchanged = NULL;
    g_autoptr(Trial) trial =
        start(batch, plan, merged ? merged : ((const Mutant *)mutants->pdata[0])->text, &unchanged);
    g_autoptr(GPtrArray) findings = trial ? history_findings(trial->history) : NULL;
    for (guint i = 0; findings && i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        const char *function = history_finding_text(finding, "function");
        guint64 index = merged && function ? g_ascii_strtoull(function + 1, NULL, 10) : 0;
        char *culprit = finding->kind == HISTORY_FINDING_MISCOMPILE && index < mutants->len
                            ? culprit_of(trial->history, finding)
                            : NULL;
        if (culprit)
            g_ptr_array_add(((Mutant *)mutants->pdata[index])->culprits, culprit);
    }
    for (guint i = 0; unchanged && i < mutants->len; i++) {
        Mutant *mutant = mutants->pdata[i];
        g_autofree char *name = g_strdup_printf("m%u", i);
        mutant->was_compared =
            mutant->culprits->len ||
            (merged ? g_hash_table_contains(unchanged, name) : g_hash_table_size(unchanged) > 0);
        batch->ran += mutant->was_compared;
    }
}

typedef struct {
    Batch *batch;
    Progress progress;
    gint64 start;
} Clock;

static bool has_time(void *context, G_GNUC_UNUSED const char *text) {
    const Clock *clock = context;
    Batch *batch = clock->batch;
    batch->seconds = (double)(g_get_monotonic_time() - clock->start) / G_USEC_PER_SEC;
    return progress_goes_on(clock->progress) &&
           (batch->most_seconds <= 0 || batch->seconds < batch->most_seconds);
}

void batch_run(Batch *batch, const LaunchProbes *probes, Progress progress) {
    Clock clock = {batch, progress, g_get_monotonic_time()};
    bool executes = batch->oracles & ORACLE_EXECUTE;
    g_auto(GStrv) command =
        tool_add_flag(batch->command->words, executes ? NULL : "--split-input-file");
    OraclePlan plan = {command, probes, batch->oracles, false, {has_time, &clock}};
    if (executes)
        execute(batch, &plan);
    for (guint next = 0; !executes && next < batch->mutants->len && batch->starts < MAX_STARTS;)
        next = compile_from(batch, &plan, next);
}
