/* Judges a step by calling the program's functions, as they were at the start and as they are then.
 */
#include "debugger/bisect/by_samples.h"
#include "debugger/execute/rules.h"

enum {
    CHECKSUM_DIGITS = 12,
    MOST_FAULTS = 8, /* of one function */
    BATCH = 64,      /* functions whose findings are shown before the next are run */
};

/* Tells one function from another of the same name: it covers the original and all that that calls,
 * but not the names of values and blocks. */
static char *program_checksum(const GString *text) {
    g_autoptr(GString) bare = g_string_new("");
    for (const char *at = text->str; *at;) {
        size_t name =
            strchr("%^", *at) ? strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$.-") : 0;
        g_string_append_len(bare, at, !name);
        at += 1 + name;
    }
    char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, bare->str, -1);
    sum[CHECKSUM_DIGITS] = '\0';
    return sum;
}

static bool fetch(Execution *execution, int64_t step, const char *what, SourceResult *fetched) {
    Bisection *bisection = execution->bisection;
    g_autofree char *cause = NULL;
    if (bisection_fetch(bisection, step, execution->ends, fetched, &cause) == SEARCH_GOOD)
        return true;
    bisection_remark(bisection, "could not run the %s: %s", what,
                     cause ? cause : bisection->error->message);
    return false;
}

/* What limit only the compiled function met, or NULL. The caller frees it. */
static char *unfinished_call(const Job *compiled) {
    for (guint i = 0; i < compiled->calls->len; i++)
        if (!outcome_is_telling(job_call(compiled, i)->outcome))
            return outcome_describe_ending(job_call(compiled, i)->outcome);
    return NULL;
}

static void compare_ends(Subject *subject, const Job *compiled) {
    int call = subject_find_difference(subject, compiled, &subject->inputs_compared);
    g_autofree char *unfinished =
        compiled->failure ? g_strdup(compiled->failure) : unfinished_call(compiled);
    if (call >= 0) {
        subject_blame(subject, compiled, (guint)call);
    } else if (unfinished) {
        subject_omit(subject, "run", "after the compile, %s", unfinished);
    } else if (!subject->inputs_compared) {
        subject_omit(subject, "check", "what it computes depends on an order that is not defined");
    }
}

static void run_results(Execution *execution, const GPtrArray *subjects) {
    g_autoptr(GPtrArray) open = subjects_open(subjects);
    g_autoptr(GPtrArray) jobs = subjects_repeat(execution, open, EXECUTOR_COMPILED);
    for (guint i = 0; !execution->bisection->error && i < open->len; i++)
        compare_ends(open->pdata[i], jobs->pdata[i]);
}

static void count(Subject *subject, GHashTable *reached) {
    Bisection *bisection = subject->execution->bisection;
    BisectResult *result = bisection->result;
    const char *name = subject->function->name;
    result->functions++;
    if (subject->state == SUBJECT_OMITTED || bisection->error) {
        result->functions_unjudged += subject->is_changed && !subject->is_undefined;
        return;
    }
    if (subject->original->unchecked && subject->state != SUBJECT_DIFFERS) {
        omissions_add(bisection->omissions, "fully check", name, subject->original->unchecked);
        result->functions_unjudged++;
    }
    result->functions_compared++;
    result->inputs_compared += subject->inputs_compared;
    if (subject->state == SUBJECT_DIFFERS)
        g_hash_table_add(bisection->changed, g_strdup(name));
    if (g_hash_table_contains(bisection->changed, name))
        g_hash_table_remove(result->unchanged, name);
    else
        g_hash_table_add(result->unchanged, g_strdup(name));
    GHashTableIter symbols;
    g_hash_table_iter_init(&symbols, subject->function->symbols);
    for (void *symbol; g_hash_table_iter_next(&symbols, &symbol, NULL);)
        g_hash_table_add(reached, symbol);
}

static void check_steps(Execution *execution, const Subject *wrong);

/* Takes what the blamed step has left for the original, and checks the steps after it. */
static void check_after_fault(const Subject *wrong) {
    const Execution *earlier = wrong->execution;
    BisectResult *result = earlier->bisection->result;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < earlier->steps->len; i++)
        if (g_array_index(earlier->steps, int64_t, i) >= wrong->wrong_since)
            g_array_append_val(steps, g_array_index(earlier->steps, int64_t, i));
    if (steps->len < 2)
        return;
    if (earlier->earlier_faults + 1 == MOST_FAULTS) {
        omissions_add(earlier->bisection->omissions, "fully check", wrong->function->name,
                      "the search ends after a few faults of one function");
        result->functions_unjudged++;
        return;
    }
    BisectResult counts = *result;
    check_steps(&(Execution){earlier->bisection, earlier->executor, steps,
                             .ends = bisection_ends(steps),
                             .earlier_faults = earlier->earlier_faults + 1},
                wrong);
    result->functions = counts.functions;
    result->functions_compared = counts.functions_compared;
    result->functions_alike = counts.functions_alike;
    result->inputs_compared = counts.inputs_compared;
}

static void check_batch(Execution *execution, const GPtrArray *subjects, GHashTable *reached) {
    Bisection *bisection = execution->bisection;
    const GPtrArray *findings = bisection->result->findings;
    guint shown = findings->len;
    subjects_run_originals(execution, subjects);
    if (!bisection->error)
        run_results(execution, subjects);
    if (!bisection->plan->is_hasty)
        subjects_judge_shared_rules(execution, subjects);
    for (guint i = 0; i < subjects->len; i++)
        count(subjects->pdata[i], reached);
    for (guint i = 0; bisection->plan->seeks_all && i < subjects->len; i++)
        if (((const Subject *)subjects->pdata[i])->wrong_since && !bisection->error)
            check_after_fault(subjects->pdata[i]);
    while (bisection->plan->show && shown < findings->len)
        bisection->plan->show(bisection->plan->context, findings->pdata[shown++]);
}

static GPtrArray *choose_functions(const BisectPlan *plan, const ExecutorKind *kind,
                                   const SourceResult *start, const char *only) {
    FunctionRunner runner = {plan->lowering || kind->takes_modules, kind->takes_modules,
                             kind->traits};
    g_autoptr(GPtrArray) mains =
        plan->prefers_main && !only ? function_list(start->ir, start->root, "main", runner) : NULL;
    return mains && mains->len ? g_steal_pointer(&mains)
                               : function_list(start->ir, start->root, only, runner);
}

static void free_text(void *text) {
    g_string_free(text, TRUE);
}

/* Learns what the compile did to each. A pass may remove or reshape a private function that nothing
 * calls, and such a one is left out. */
static bool read_result(Execution *execution, GPtrArray *subjects, const GPtrArray *texts) {
    SourceResult end;
    if (!fetch(execution, execution->ends.bad, "result", &end))
        return false;
    g_autoptr(GHashTable) rules =
        execution->executor->kind->has_accounts
            ? rules_by_symbol(execution->bisection->history, execution->ends.good + 1,
                              execution->ends.bad, true)
            : NULL;
    g_autoptr(GHashTable) read = function_globals_read(end.ir, end.root);
    for (guint i = subjects->len; i-- > 0;) {
        Subject *subject = subjects->pdata[i];
        Function *function = subject->function;
        g_autoptr(GString) text = function_text(function, end.ir, end.root);
        subject->is_changed = execution->executor->kind->takes_modules || !text->len ||
                              !g_string_equal(text, texts->pdata[i]);
        if (subject->is_changed)
            function_learn_result(function, end.ir, end.root, read);
        g_autofree char *mismatch = function->visibility == FUNCTION_UNUSED && !function->obstacle
                                        ? function_mismatch(function, end.ir, end.root)
                                        : NULL;
        if (mismatch)
            subject_free(g_ptr_array_steal_index(subjects, i));
        if (mismatch || !subject->is_changed)
            continue;

        GHashTableIter symbols;
        g_hash_table_iter_init(&symbols, function->symbols);
        for (void *symbol; rules && g_hash_table_iter_next(&symbols, &symbol, NULL);)
            rules_add_symbol(subject->rules, rules, symbol);
    }
    return true;
}

/* It takes the subjects, so that those of one batch are gone before the next is run. */
static void check_all(Execution *execution, GPtrArray *subjects) {
    g_autoptr(GHashTable) reached = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(subject_free);
    g_autoptr(GPtrArray) called = g_ptr_array_new_with_free_func(subject_free);
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        g_ptr_array_add(subject->function->visibility == FUNCTION_USED ? called : batch, subject);
        if (batch->len < BATCH && i + 1 < subjects->len)
            continue;
        if (!execution->bisection->error)
            check_batch(execution, batch, reached);
        g_ptr_array_set_size(batch, 0);
    }
    g_ptr_array_set_free_func(subjects, NULL);
    for (guint i = 0; i < called->len; i++) {
        Subject *subject = called->pdata[i];
        if (!g_hash_table_contains(reached, subject->function->name))
            subject_omit(subject, "run", "it is private, and none of its callers was compared");
        count(subject, reached);
    }
}

/* Checks each function or, after a fault, only that of `wrong`. */
static void check_steps(Execution *execution, const Subject *wrong) {
    SourceResult start;
    if (!fetch(execution, execution->ends.good, "original", &start))
        return;
    g_autoptr(GPtrArray) functions =
        choose_functions(execution->bisection->plan, execution->executor->kind, &start,
                         wrong ? wrong->function->name : NULL);
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func(subject_free);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free_text);
    for (guint i = 0; i < functions->len; i++) {
        Subject *subject = subject_new(execution, functions->pdata[i]);
        g_ptr_array_add(subjects, subject);
        g_ptr_array_add(texts, function_text(subject->function, start.ir, start.root));
        subject->program = wrong ? g_strdup(wrong->program) : program_checksum(texts->pdata[i]);
    }
    if (read_result(execution, subjects, texts))
        check_all(execution, subjects);
    g_clear_pointer(&execution->sampler, sampler_free);
}

void bisection_by_running(Bisection *bisection, const GArray *all_steps) {
    const BisectPlan *plan = bisection->plan;
    ExecutorPlan how = {bisection->history, plan->tool, plan->lowering, plan->executor,
                        plan->progress};
    g_autoptr(Executor) executor = executor_open(&how, &bisection->error);
    g_autoptr(GArray) steps = g_array_copy((GArray *)all_steps);
    if (executor && executor->kind->choose_steps)
        executor->kind->choose_steps(executor->state, steps);
    if (!executor || !steps->len)
        return;
    check_steps(&(Execution){bisection, executor, steps, .ends = bisection_ends(steps)}, NULL);
}
