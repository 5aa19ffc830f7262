#include "debugger/fuzz/to_execute.h"

#include "debugger/execute/function.h"

enum {
    MAX_FUNCTIONS = 24,
    MAX_WAITING = 200, /* batches */
    MAX_OPS = 50,
    MAX_RULES = 100,
    /* How many runs it counts for if nothing of a batch could be compared. */
    FAILED_RUNS = 4,
};

struct ToExecute {
    GPtrArray *batches;
    GHashTable *runs;    /* how often, by a rule's id */
    GHashTable *avoided; /* a set of RuleKey.culprit */
};

ToExecute *to_execute_new(void) {
    ToExecute *waiting = g_new(ToExecute, 1);
    *waiting =
        (ToExecute){g_ptr_array_new(), g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return waiting;
}

void to_execute_free(ToExecute *waiting) {
    for (guint i = 0; i < waiting->batches->len; i++)
        batch_free(waiting->batches->pdata[i]);
    g_ptr_array_unref(waiting->batches);
    g_hash_table_unref(waiting->runs);
    g_hash_table_unref(waiting->avoided);
    g_free(waiting);
}

void to_execute_avoid(ToExecute *waiting, const char *culprit) {
    if (oracles_for(culprit) == ORACLE_EXECUTE)
        g_hash_table_add(waiting->avoided, GSIZE_TO_POINTER(batch_hash(strchr(culprit, ' ') + 1)));
}

static guint runs_of(const ToExecute *waiting, const RuleKey *rule) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(waiting->runs, GSIZE_TO_POINTER(rule->id)));
}

static void count_runs(ToExecute *waiting, const Mutant *mutant, guint runs) {
    for (guint i = 0; i < mutant->rules->len; i++) {
        const RuleKey *rule = &g_array_index(mutant->rules, RuleKey, i);
        g_hash_table_insert(waiting->runs, GSIZE_TO_POINTER(rule->id),
                            GUINT_TO_POINTER(runs_of(waiting, rule) + runs));
    }
}

static double worth(const ToExecute *waiting, const Mutant *mutant) {
    double most = 0;
    for (guint i = 0; i < mutant->rules->len; i++) {
        const RuleKey *rule = &g_array_index(mutant->rules, RuleKey, i);
        if (g_hash_table_contains(waiting->avoided, GSIZE_TO_POINTER(rule->culprit)))
            return 0;
        most = MAX(most, 1 / (4.0 + runs_of(waiting, rule)));
    }
    return most;
}

/* The original is lowered by the same passes, so their faults would mostly be on both sides. */
static bool lowers_to_llvm(const FuzzCommand *command) {
    for (guint i = 0; i < command->pipeline->len; i++)
        if (g_str_has_suffix(((const PipelinePass *)command->pipeline->pdata[i])->name, "-to-llvm"))
            return true;
    return false;
}

/* For its cost, which is counted in ops. */
static double batch_worth(const ToExecute *waiting, const Batch *batch) {
    enum { START_COST = 150, FUNCTION_COST = 10, LOWERING_DISCOUNT = 4 };
    double sum = 0;
    double cost = START_COST;
    for (guint i = 0; i < batch->mutants->len; i++) {
        const Mutant *mutant = batch->mutants->pdata[i];
        sum += worth(waiting, mutant);
        cost += (double)(FUNCTION_COST + ir_op_count(mutant->draft->ir) + mutant->rules->len);
    }
    return sum / cost / (lowers_to_llvm(batch->command) ? LOWERING_DISCOUNT : 1);
}

/* Some function can be called, and has a result or memory to show what it did. */
static bool can_be_run(const Mutant *mutant) {
    g_autoptr(GPtrArray) functions =
        function_list(mutant->draft->ir, mutant->draft->root, NULL, (FunctionRunner){0});
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        if (!function->obstacle &&
            (function->types->len > function->argument_count || function->has_memory))
            return true;
    }
    return false;
}

/* The index of the batch that is worth most, or with a `sign` of -1 least. */
static guint find_extreme(const ToExecute *waiting, int sign) {
    guint found = 0;
    double most = -G_MAXDOUBLE;
    for (guint i = 0; i < waiting->batches->len; i++) {
        double value = sign * batch_worth(waiting, waiting->batches->pdata[i]);
        found = value > most ? i : found;
        most = MAX(most, value);
    }
    return found;
}

static Batch *batch_for(ToExecute *waiting, FuzzCommand *command, const Mutant *mutant) {
    for (guint i = mutant_function(mutant) ? waiting->batches->len : 0; i-- > 0;) {
        Batch *batch = waiting->batches->pdata[i];
        if (batch->command == command && batch->mutants->len < MAX_FUNCTIONS &&
            mutant_function(batch->mutants->pdata[0]))
            return batch;
    }
    g_ptr_array_add(waiting->batches, batch_new(command, ORACLE_EXECUTE));
    return waiting->batches->pdata[waiting->batches->len - 1];
}

void to_execute_offer(ToExecute *waiting, Batch *batch) {
    static const double LEAST_WORTH = 0.002;
    for (guint i = 0; i < batch->mutants->len; i++) {
        Mutant *mutant = batch->mutants->pdata[i];
        if (mutant->fate != MUTANT_COMPILED || mutant->culprits->len ||
            mutant->rules->len > MAX_RULES || ir_op_count(mutant->draft->ir) > MAX_OPS ||
            worth(waiting, mutant) < LEAST_WORTH || !can_be_run(mutant))
            continue;
        g_ptr_array_add(batch_for(waiting, batch->command, mutant)->mutants, mutant);
        batch->mutants->pdata[i] = NULL;
    }
}

Batch *to_execute_next(ToExecute *waiting) {
    while (waiting->batches->len > MAX_WAITING)
        batch_free(g_ptr_array_steal_index(waiting->batches, find_extreme(waiting, -1)));
    if (!waiting->batches->len)
        return NULL;
    Batch *batch = g_ptr_array_steal_index(waiting->batches, find_extreme(waiting, 1));
    for (guint i = batch->mutants->len; i-- > 0;) {
        if (worth(waiting, batch->mutants->pdata[i]) > 0)
            count_runs(waiting, batch->mutants->pdata[i], 1);
        else
            g_ptr_array_remove_index(batch->mutants, i);
    }
    if (!batch->mutants->len)
        g_clear_pointer(&batch, batch_free);
    return batch;
}

void to_execute_learn(ToExecute *waiting, const Batch *batch) {
    for (guint i = 0; !batch->ran && i < batch->mutants->len; i++)
        count_runs(waiting, batch->mutants->pdata[i], FAILED_RUNS);
}
