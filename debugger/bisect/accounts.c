/* A rule that made both the compile and the lowering of the original is compared only with itself.
 * It is judged by a second account of the original, which did without it. */
#include "debugger/bisect/by_samples.h"
#include "debugger/execute/rules.h"

static void hear(Subject *subject, ExecutorRole role, const Job *account) {
    guint compared = 0;
    int call = subject_find_difference(subject, account, &compared);
    if (!compared)
        return;
    g_autoptr(GHashTable) cleared = rules_take(subject->rules, account->rules);
    if (call >= 0 && g_hash_table_size(cleared))
        subject_blame_shared(subject, (guint)call, role, account, cleared);
}

/* The open ones that still rest on a rule. */
static GPtrArray *in_doubt(const GPtrArray *subjects, bool heeds_trust) {
    GPtrArray *open = subjects_open(subjects);
    for (guint i = open->len; i-- > 0;) {
        GHashTable *rules = ((Subject *)open->pdata[i])->rules;
        g_autoptr(GPtrArray) untrusted = rules_list_untrusted(rules);
        if (!(heeds_trust ? untrusted->len : g_hash_table_size(rules)))
            g_ptr_array_remove_index(open, i);
    }
    return open;
}

static void ask(Execution *execution, const GPtrArray *subjects, ExecutorRole role) {
    g_autoptr(GPtrArray) asked = in_doubt(subjects, false);
    g_autoptr(GPtrArray) jobs = subjects_repeat(execution, asked, role);
    for (guint i = 0; !execution->bisection->error && i < jobs->len; i++)
        hear(asked->pdata[i], role, jobs->pdata[i]);
}

static void ask_samples(Execution *execution, const GPtrArray *subjects) {
    g_autoptr(GPtrArray) asked = in_doubt(subjects, true);
    if (!asked->len || execution->bisection->error)
        return;
    if (!execution->sampler)
        execution->sampler = sampler_new(execution);
    sampler_judge(execution->sampler, asked);
}

void subjects_judge_shared_rules(Execution *execution, const GPtrArray *subjects) {
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        g_hash_table_unref(rules_take(subject->rules, subject->original->rules));
    }
    ask(execution, subjects, EXECUTOR_FOLDED);
    ask(execution, subjects, EXECUTOR_OTHERWISE);
    ask_samples(execution, subjects);
    g_autoptr(GPtrArray) unchecked = in_doubt(subjects, true);
    execution->bisection->result->functions_alike += unchecked->len;
    for (guint i = 0; i < unchecked->len; i++) {
        g_autoptr(GPtrArray) names = rules_list_untrusted(((Subject *)unchecked->pdata[i])->rules);
        for (guint k = 0; k < names->len; k++)
            subject_omit(unchecked->pdata[i], "check",
                         "%s lowers the original too, and there is no second account of it",
                         (char *)names->pdata[k]);
    }
}
