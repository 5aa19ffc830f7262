#include "debugger/bisect/by_samples.h"

#include "debugger/execute/rules.h"
#include "debugger/execute/samples.h"
#include "history/store/cursor.h"

/* One application of a rule. */
typedef struct {
    const char *rule;   /* interned */
    const char *sample; /* NULL if its op can have none */
} Use;

typedef struct {
    GHashTable *rules;  /* those that lowered the sample, and did not lower what was folded */
    char *disagreement; /* or NULL */
} Verdict;

struct Sampler {
    Execution execution; /* it runs the samples */
    SourceResult program;
    Samples *samples;
    GHashTable *uses;     /* by symbol: GArray of Use */
    GHashTable *verdicts; /* by sample */
};

static void unref_uses(void *uses) {
    g_array_unref(uses);
}

static void free_verdict(void *data) {
    Verdict *verdict = data;
    g_hash_table_unref(verdict->rules);
    g_free(verdict->disagreement);
    g_free(verdict);
}

static void find_uses(Sampler *sampler, History *history, SearchRange ends) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    HistoryStep step;
    for (int64_t number = ends.good + 1; number <= ends.bad && history_step(history, number, &step);
         number++) {
        const char *rule = rules_name(&step);
        if (!rule || rules_is_trusted(&step))
            continue;
        const Ir *ir = history_seek(cursor, number - 1);
        const IrOp *op = ir ? ir_op(ir, step.op) : NULL;
        Use use = {rule, op ? samples_add(sampler->samples, ir, op) : NULL};
        if (!g_hash_table_contains(sampler->uses, step.symbol))
            g_hash_table_insert(sampler->uses, g_strdup(step.symbol),
                                g_array_new(FALSE, FALSE, sizeof(Use)));
        g_array_append_vals(g_hash_table_lookup(sampler->uses, step.symbol), &use, 1);
    }
}

Sampler *sampler_new(const Execution *execution) {
    Sampler *sampler = g_new(Sampler, 1);
    *sampler =
        (Sampler){.execution = *execution,
                  .samples = samples_new(),
                  .uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_uses),
                  .verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_verdict)};
    sampler->program = (SourceResult){.ir = sampler->samples->emitter.ir,
                                      .root = sampler->samples->emitter.module};
    sampler->execution.samples = &sampler->program;
    find_uses(sampler, execution->bisection->history, execution->ends);
    return sampler;
}

void sampler_free(Sampler *sampler) {
    g_hash_table_unref(sampler->verdicts);
    g_hash_table_unref(sampler->uses);
    samples_free(sampler->samples);
    g_free(sampler);
}

/* Those (Use) of the subject's rules, in it and in all that it calls. */
static GArray *uses_in(const Sampler *sampler, const Subject *subject) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Use));
    GHashTableIter symbols;
    g_hash_table_iter_init(&symbols, subject->function->symbols);
    for (void *symbol; g_hash_table_iter_next(&symbols, &symbol, NULL);) {
        const GArray *uses = g_hash_table_lookup(sampler->uses, symbol);
        for (guint i = 0; uses && i < uses->len; i++)
            if (g_hash_table_contains(subject->rules, g_array_index(uses, Use, i).rule))
                g_array_append_val(found, g_array_index(uses, Use, i));
    }
    return found;
}

static char *describe(const Subject *sample, const Job *folded, guint call) {
    g_autoptr(Difference) difference = subject_difference(sample, folded, call);
    const GPtrArray *operands = job_call(folded, call)->arguments;
    GString *text = g_string_new("for the operands (");
    for (guint i = 0; i < operands->len; i++)
        value_print(operands->pdata[i], g_string_append(text, i ? ", " : ""));
    g_string_append_printf(text, ") it gives %s, and the op's folder gives %s", difference->before,
                           difference->after);
    return g_string_free(text, FALSE);
}

static void hear(const Sampler *sampler, Subject *sample, const Job *folded) {
    Verdict *verdict = g_hash_table_lookup(sampler->verdicts, sample->function->name);
    guint compared = 0;
    int call = subject_find_difference(sample, folded, &compared);
    if (!compared || g_hash_table_contains(sample->original->rules, RULES_UNKNOWN))
        return;
    g_hash_table_unref(verdict->rules);
    verdict->rules = rules_take(sample->original->rules, folded->rules);
    verdict->disagreement = call < 0 ? NULL : describe(sample, folded, (guint)call);
}

static void run_samples(Sampler *sampler, GHashTable *names) {
    Execution *execution = &sampler->execution;
    FunctionRunner runner = {.any_dialect = execution->bisection->plan->lowering != NULL};
    g_autoptr(GPtrArray) functions =
        function_list(sampler->program.ir, sampler->program.root, NULL, runner);
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(subject_free);
    for (guint i = 0; i < functions->len; i++) {
        if (!g_hash_table_contains(names, ((Function *)functions->pdata[i])->name))
            continue;
        Subject *sample = subject_new(execution, functions->pdata[i]);
        sample->original->rules = rules_new_set();
        g_ptr_array_add(samples, sample);
    }
    subjects_run_originals(execution, samples);
    g_autoptr(GPtrArray) open = subjects_open(samples);
    g_autoptr(GPtrArray) jobs = subjects_repeat(execution, open, EXECUTOR_FOLDED);
    for (guint i = 0; !execution->bisection->error && i < open->len; i++)
        hear(sampler, open->pdata[i], jobs->pdata[i]);
}

static void apply_verdicts(const Sampler *sampler, Subject *subject) {
    g_autoptr(GArray) uses = uses_in(sampler, subject);
    g_autoptr(GHashTable) left = rules_new_set();
    for (guint i = 0; i < uses->len; i++) {
        Use use = g_array_index(uses, Use, i);
        const Verdict *verdict =
            use.sample ? g_hash_table_lookup(sampler->verdicts, use.sample) : NULL;
        if (!verdict || !g_hash_table_contains(verdict->rules, use.rule)) {
            g_hash_table_add(left, (char *)use.rule);
        } else if (verdict->disagreement) {
            subject_omit(subject, "check", "%s lowers the original too, and may be wrong: %s",
                         use.rule, verdict->disagreement);
            return;
        }
    }
    g_hash_table_unref(rules_take(subject->rules, left));
}

void sampler_judge(Sampler *sampler, const GPtrArray *subjects) {
    g_autoptr(GHashTable) untried = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < subjects->len; i++) {
        g_autoptr(GArray) uses = uses_in(sampler, subjects->pdata[i]);
        for (guint k = 0; k < uses->len; k++) {
            const char *name = g_array_index(uses, Use, k).sample;
            if (!name || g_hash_table_contains(sampler->verdicts, name))
                continue;
            g_hash_table_add(untried, (char *)name);
            g_hash_table_insert(sampler->verdicts, g_strdup(name),
                                g_memdup2(&(Verdict){.rules = rules_new_set()}, sizeof(Verdict)));
        }
    }
    if (g_hash_table_size(untried))
        run_samples(sampler, untried);
    for (guint i = 0; i < subjects->len; i++)
        apply_verdicts(sampler, subjects->pdata[i]);
}
