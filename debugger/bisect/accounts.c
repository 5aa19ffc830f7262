/* A rule that made both the compile and the lowering of the original is compared only with itself.
 * It is judged by a second account of the original, which did without it. */
#include "debugger/bisect/subject.h"
#include "debugger/execute/rules.h"

/* Takes those that `others` lacks out of `rules`, and returns them. */
static GHashTable *take_rules(GHashTable *rules, GHashTable *others) {
    GHashTable *taken = rules_new_set();
    GHashTableIter each;
    g_hash_table_iter_init(&each, rules);
    for (void *name, *op; g_hash_table_iter_next(&each, &name, &op);) {
        if (others && rules_have(others, name))
            continue;
        g_hash_table_insert(taken, name, op);
        g_hash_table_iter_remove(&each);
    }
    return taken;
}

static void hear(Subject *subject, ExecutorRole role, const Job *account) {
    guint compared = 0;
    int call = subject_find_difference(subject, account, &compared);
    if (!compared)
        return;
    g_autoptr(GHashTable) cleared = take_rules(subject->rules, account->rules);
    if (call >= 0 && g_hash_table_size(cleared))
        subject_blame_shared(subject, (guint)call, role, account, cleared);
}

static void ask(Execution *execution, const GPtrArray *subjects, ExecutorRole role) {
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (subject->state != SUBJECT_OPEN || !g_hash_table_size(subject->rules))
            continue;
        Job *job = subject_repeat(subject, 0, subject->original->calls->len);
        job->rules = rules_new_set();
        g_ptr_array_add(jobs, job);
        g_ptr_array_add(asked, subject);
    }
    execution_run(execution, execution->ends.good, execution->ends, role, jobs);
    for (guint i = 0; !execution->bisection->error && i < jobs->len; i++)
        hear(asked->pdata[i], role, jobs->pdata[i]);
}

static int by_text(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void omit_if_unchecked(Subject *subject) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, subject->rules);
    for (void *name, *op; g_hash_table_iter_next(&each, &name, &op);)
        if (!dialect_is_trusted(op))
            g_ptr_array_add(names, name);
    g_ptr_array_sort(names, by_text);
    for (guint i = 0; i < names->len; i++)
        subject_omit(subject, "check",
                     "%s lowers the original too, and there is no second account of it",
                     (char *)names->pdata[i]);
}

void subjects_judge_shared_rules(Execution *execution, const GPtrArray *subjects) {
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        g_hash_table_unref(take_rules(subject->rules, subject->original->rules));
    }
    ask(execution, subjects, EXECUTOR_FOLDED);
    ask(execution, subjects, EXECUTOR_OTHERWISE);
    for (guint i = 0; i < subjects->len; i++)
        if (((Subject *)subjects->pdata[i])->state == SUBJECT_OPEN)
            omit_if_unchecked(subjects->pdata[i]);
}
