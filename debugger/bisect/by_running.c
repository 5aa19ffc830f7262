/* Judges a step by calling the program's functions, as they were at the start and as they are then.
 */
#include "debugger/bisect/bisection.h"

#include "debugger/execute/arguments.h"
#include "debugger/execute/executor.h"
#include "history/credentials.h"

enum {
    CALL_SECONDS = 1,
    MAIN_SECONDS = 10,
    /* A compile may make a program this much slower before that counts as a hang. */
    SLOWDOWN = 50,
    CHECKSUM_DIGITS = 12,
    MAX_SEARCHES = 8, /* in one program */
};

typedef struct {
    const Function *function;
    GPtrArray *inputs;
    Job *original; /* only the calls that were well defined */
    char *program; /* see program_checksum */
} Subject;

static void free_subject(void *data) {
    Subject *subject = data;
    job_free(subject->original);
    g_ptr_array_unref(subject->inputs);
    g_free(subject->program);
    g_free(subject);
}

static void say_not_run(Bisection *bisection, const Function *function, const char *lead,
                        const char *cause) {
    bisection_remark(bisection, "could not run @%s: %s%s", function->name, lead, cause);
}

/* Tells one function from another of the same name: it covers the original and all that that calls,
 * but not the names of values and blocks. */
static char *program_checksum(const SourceResult *start, const Function *function) {
    g_autoptr(GString) text =
        function_text(start->ir, start->root, (const char *[]){function->name, NULL});
    g_autoptr(GRegex) names = g_regex_new("[%^][\\w$.-]+", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(names, text->str, -1, 0, "", 0, NULL);
    char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, bare ? bare : text->str, -1);
    sum[CHECKSUM_DIGITS] = '\0';
    return sum;
}

static Subject *new_subject(const Bisection *bisection, const SourceResult *start,
                            const Function *function) {
    Subject *subject = g_new(Subject, 1);
    *subject = (Subject){function, arguments_make(function), job_new(function),
                         program_checksum(start, function)};
    double usual = g_str_equal(function->name, "main") ? MAIN_SECONDS : CALL_SECONDS;
    double seconds = bisection->plan->seconds > 0 ? bisection->plan->seconds : usual;
    for (guint i = 0; i < subject->inputs->len; i++)
        job_add_call(subject->original, subject->inputs->pdata[i],
                     MAX((int64_t)(seconds * G_USEC_PER_SEC), 1));
    return subject;
}

/* False if no call is left. */
static bool discard_flawed_calls(Bisection *bisection, Job *job) {
    g_autofree char *first_flaw = NULL;
    guint tried = 0;
    for (guint i = job->calls->len; !job->failure && i-- > 0;) {
        const Outcome *outcome = job_call(job, i)->outcome;
        char *flaw = outcome_flaw(job->function, outcome);
        if (!flaw)
            continue;
        tried += outcome->ending != RUNTIME_NOT_CALLED;
        g_free(first_flaw);
        first_flaw = flaw;
        g_array_remove_index(job->calls, i);
    }
    bisection->result->inputs_discarded += tried;
    if (!job->failure && job->calls->len)
        return true;
    g_autofree char *lead =
        tried > 1 ? g_strdup_printf("all %u inputs were discarded; on the first, ", tried)
                  : g_strdup("");
    say_not_run(bisection, job->function, lead, job->failure ? job->failure : first_flaw);
    return false;
}

static bool run(Executor *executor, const SourceResult *fetched, int64_t step,
                const GPtrArray *jobs, bool is_original) {
    ExecutorRequest request = {is_original ? EXECUTOR_ORIGINAL : EXECUTOR_COMPILED, step,
                               fetched->ir, fetched->root, false};
    return executor->kind->run(executor->state, &request, jobs);
}

/* The subjects (Subject *) that have a well-defined call. */
static GPtrArray *run_original(Bisection *bisection, Executor *executor, const SourceResult *start,
                               int64_t step, const GPtrArray *functions) {
    GPtrArray *subjects = g_ptr_array_new_with_free_func(free_subject);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        Subject *subject = function->obstacle ? NULL : new_subject(bisection, start, function);
        if (subject && subject->inputs->len) {
            g_ptr_array_add(subjects, subject);
            g_ptr_array_add(jobs, subject->original);
            continue;
        }
        say_not_run(bisection, function, "",
                    subject ? "its arguments are too large" : function->obstacle);
        g_clear_pointer(&subject, free_subject);
    }
    if (!run(executor, start, step, jobs, true))
        bisection_interrupt(bisection);
    for (guint i = 0; !bisection->error && i < subjects->len;) {
        if (discard_flawed_calls(bisection, ((Subject *)subjects->pdata[i])->original))
            i++;
        else
            g_ptr_array_remove_index(subjects, i);
    }
    return subjects;
}

static Job *repeat_calls(const Job *original, guint first, guint count) {
    Job *job = job_new(original->function);
    for (guint i = first; i < first + count; i++) {
        const JobCall *old = job_call(original, i);
        job_add_call(job, old->arguments, G_USEC_PER_SEC + (SLOWDOWN * old->outcome->microseconds));
    }
    return job;
}

typedef struct {
    SearchVerdict verdict;
    OutcomeDifference *difference;
} Answer;

static void free_answer(void *answer) {
    outcome_difference_free(((Answer *)answer)->difference);
    g_free(answer);
}

/* The search for the step that changes one call. */
typedef struct {
    Bisection *bisection;
    Executor *executor;
    const Job *original;
    guint call;
    GHashTable *answers; /* by the checksum of the function's text, which most steps leave alone */
    GHashTable *by_step;
    /* What a program reads out of bounds is a matter of chance, and would mislead the search. So if
     * the last step goes out of bounds, each step is first run with guards, to see if it does. */
    bool watches_bounds;
} CallSearch;

static Answer call_again(const CallSearch *search, const SourceResult *fetched, int64_t step,
                         bool is_guarded) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    Job *job = repeat_calls(search->original, search->call, 1);
    g_ptr_array_add(jobs, job);
    if (!run(search->executor, fetched, step, jobs, is_guarded))
        return (Answer){.verdict = bisection_interrupt(search->bisection)};
    const Outcome *outcome = job_call(job, 0)->outcome;
    if (job->failure ||
        !(is_guarded ? outcome_is_out_of_bounds(outcome) : outcome_is_telling(outcome)))
        return (Answer){.verdict = SEARCH_UNTOLD};
    OutcomeDifference *difference = outcome_difference(
        job->function, job_call(search->original, search->call)->outcome, outcome);
    return (Answer){difference ? SEARCH_BAD : SEARCH_GOOD, difference};
}

static SearchVerdict judge(void *context, int64_t step, SearchRange range) {
    CallSearch *search = context;
    SourceResult fetched;
    g_autofree char *cause = NULL;
    SearchVerdict verdict = bisection_fetch(search->bisection, step, range, &fetched, &cause);
    if (verdict != SEARCH_GOOD)
        return verdict;
    g_autoptr(GString) text = function_text(
        fetched.ir, fetched.root, (const char *[]){search->original->function->name, NULL});
    g_autofree char *key =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    Answer *answer = g_hash_table_lookup(search->answers, key);
    if (!answer) {
        Answer fresh = search->watches_bounds ? call_again(search, &fetched, step, true)
                                              : (Answer){.verdict = SEARCH_UNTOLD};
        if (g_hash_table_size(search->answers) == 0)
            search->watches_bounds = fresh.verdict == SEARCH_BAD;
        if (fresh.verdict == SEARCH_UNTOLD)
            fresh = call_again(search, &fetched, step, false);
        answer = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_insert(search->answers, g_steal_pointer(&key), answer);
    }
    g_hash_table_insert(search->by_step, GSIZE_TO_POINTER(step), answer);
    return answer->verdict;
}

static char *describe_call(const Function *function, const GPtrArray *arguments) {
    GString *text = g_string_new("");
    g_string_printf(text, "@%s is called with%s", function->name,
                    arguments->len ? "" : " no arguments");
    for (guint i = 0; i < arguments->len; i++) {
        g_autofree char *value = value_text(arguments->pdata[i]);
        g_string_append_printf(text, "\nargument %u: %s", i, value);
    }
    for (guint i = 0; i < arguments->len; i++)
        if (value_stored_count(arguments->pdata[i]) < value_count(arguments->pdata[i]))
            return g_string_free(g_string_append(text, "\nThe elements before \"...\" repeat."),
                                 FALSE);
    return g_string_free(text, FALSE);
}

static void set_facts(HistoryFinding *finding, const Subject *subject, const GPtrArray *arguments,
                      const OutcomeDifference *difference) {
    json_t *values = json_array();
    for (guint i = 0; i < arguments->len; i++) {
        g_autofree char *value = value_text(arguments->pdata[i]);
        json_array_append_new(values, history_json_text(value));
    }
    history_finding_set_text(finding, "function", subject->function->name);
    history_finding_set_text(finding, "program", subject->program);
    history_finding_set(finding, "arguments", values);
    history_finding_set_text(finding, "differs", difference->part);
    history_finding_set(finding, "position", json_integer(difference->position));
    history_finding_set_text(finding, "before", difference->before);
    history_finding_set_text(finding, "after", difference->after);
    history_finding_set_text(finding, "ending", difference->ending);
}

/* A function that differs and gets no finding of its own must not pass for unchanged. */
static void add_other_function(HistoryFinding *finding, const Subject *subject) {
    if (!json_object_get(finding->facts, "others"))
        history_finding_set(finding, "others", json_array());
    json_array_append_new(json_object_get(finding->facts, "others"),
                          json_pack("{s:o, s:s}", "function",
                                    history_json_text(subject->function->name), "program",
                                    subject->program));
}

static void report(Bisection *bisection, SearchRange range, const Subject *subject,
                   const GPtrArray *arguments, const OutcomeDifference *difference) {
    HistoryFinding *finding = bisection_finding_at(bisection, range);
    if (finding) {
        add_other_function(finding, subject);
        return;
    }
    g_autofree char *effect = g_strdup_printf("changes what @%s computes", subject->function->name);
    g_autofree char *call = describe_call(subject->function, arguments);
    g_autofree char *values = g_strdup_printf("%s\nbefore: %s\nafter:  %s", difference->summary,
                                              difference->before, difference->after);
    finding = bisection_report(bisection, range, effect, (const char *[]){call, values, NULL});
    if (!finding)
        return;
    set_facts(finding, subject, arguments, difference);
    g_autofree char *lowering =
        bisection->plan->lowering ? credentials_hide_text(bisection->plan->lowering) : NULL;
    history_finding_set_text(finding, "lowering", lowering);
}

/* Both ends are run once more, alone. False if the difference does not hold then: it came from the
 * guards, or from undefined behaviour that went unseen. */
static bool search_call(Bisection *bisection, Executor *executor, const GArray *steps,
                        const Subject *subject, guint call) {
    const Job *original = subject->original;
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_answer);
    g_autoptr(GHashTable) by_step = g_hash_table_new(NULL, NULL);
    CallSearch search = {bisection, executor, original, call, answers, by_step, true};
    const Function *function = original->function;
    SearchRange range = bisection_ends(steps);
    if (judge(&search, range.bad, range) != SEARCH_BAD ||
        judge(&search, range.good, range) != SEARCH_GOOD) {
        say_not_run(bisection, function, "", "it gave different results, but not on a second try");
        return false;
    }
    if (!bisection_search(bisection, steps, judge, &search, &range))
        return false;
    const Answer *answer = g_hash_table_lookup(by_step, GSIZE_TO_POINTER(range.bad));
    report(bisection, range, subject, job_call(original, call)->arguments, answer->difference);
    return true;
}

/* The first call whose outcome has changed, or -1. It counts those that tell. */
static int find_difference(const Job *original, const Job *compiled, guint *compared) {
    int first = -1;
    for (guint i = 0; !compiled->failure && i < compiled->calls->len; i++) {
        const Outcome *outcome = job_call(compiled, i)->outcome;
        if (!outcome_is_telling(outcome))
            continue;
        ++*compared;
        g_autoptr(OutcomeDifference) difference =
            first < 0
                ? outcome_difference(original->function, job_call(original, i)->outcome, outcome)
                : NULL;
        first = difference ? (int)i : first;
    }
    return first;
}

static void note_comparison(Bisection *bisection, const char *function, bool differs) {
    if (differs)
        g_hash_table_add(bisection->changed, g_strdup(function));
    if (g_hash_table_contains(bisection->changed, function))
        g_hash_table_remove(bisection->result->unchanged, function);
    else
        g_hash_table_add(bisection->result->unchanged, g_strdup(function));
}

static void leave_unsearched(Bisection *bisection, const Subject *subject) {
    const GPtrArray *findings = bisection->result->findings;
    bisection_remark(bisection, "@%s differs too, and was not bisected", subject->function->name);
    if (findings->len)
        add_other_function(findings->pdata[findings->len - 1], subject);
}

static void compare_ends(Bisection *bisection, Executor *executor, const GArray *steps,
                         const GPtrArray *subjects) {
    SearchRange ends = bisection_ends(steps);
    SourceResult end;
    g_autofree char *cause = NULL;
    if (bisection_fetch(bisection, ends.bad, ends, &end, &cause) != SEARCH_GOOD) {
        bisection_remark(bisection, "could not run the result: %s",
                         cause ? cause : bisection->error->message);
        return;
    }
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    for (guint i = 0; i < subjects->len; i++) {
        const Job *original = ((Subject *)subjects->pdata[i])->original;
        g_ptr_array_add(jobs, repeat_calls(original, 0, original->calls->len));
    }
    if (!run(executor, &end, ends.bad, jobs, false))
        bisection_interrupt(bisection);
    for (guint i = 0, searches = 0; !bisection->error && i < subjects->len; i++) {
        const Job *original = ((Subject *)subjects->pdata[i])->original;
        const Job *compiled = jobs->pdata[i];
        guint compared = 0;
        int call = find_difference(original, compiled, &compared);
        if (!compared)
            say_not_run(bisection, original->function, "after the compile, ",
                        compiled->failure ? compiled->failure
                                          : "it passes a limit on memory or output");
        else
            note_comparison(bisection, original->function->name, call >= 0);
        if (call >= 0 && searches++ >= MAX_SEARCHES)
            leave_unsearched(bisection, subjects->pdata[i]);
        else if (call >= 0 &&
                 !search_call(bisection, executor, steps, subjects->pdata[i], (guint)call))
            compared = 0;
        bisection->result->inputs_compared += compared;
        bisection->result->functions_compared += compared > 0;
    }
}

static GPtrArray *choose_functions(const BisectPlan *plan, const SourceResult *start) {
    g_autoptr(GPtrArray) mains =
        plan->prefers_main
            ? function_list(start->ir, start->root, "main", plan->lowering || plan->executor)
            : NULL;
    return mains && mains->len
               ? g_steal_pointer(&mains)
               : function_list(start->ir, start->root, NULL, plan->lowering || plan->executor);
}

void bisection_by_running(Bisection *bisection, const GArray *all_steps) {
    const BisectPlan *plan = bisection->plan;
    ExecutorPlan how = {bisection->history, plan->tool, plan->lowering, plan->executor,
                        plan->progress};
    g_autoptr(Executor) executor = executor_open(&how, &bisection->error);
    g_autoptr(GArray) steps = g_array_copy((GArray *)all_steps);
    if (executor && executor->kind->choose_steps)
        executor->kind->choose_steps(executor->state, steps);
    if (!steps->len)
        return;
    SearchRange ends = bisection_ends(steps);
    SourceResult start;
    g_autofree char *cause = NULL;
    if (!executor || bisection_fetch(bisection, ends.good, ends, &start, &cause) != SEARCH_GOOD) {
        bisection_remark(bisection, "could not run the original: %s",
                         cause ? cause : bisection->error->message);
        return;
    }
    g_autoptr(GPtrArray) functions = choose_functions(bisection->plan, &start);
    bisection->result->functions += functions->len;
    g_autoptr(GPtrArray) subjects = run_original(bisection, executor, &start, ends.good, functions);
    if (!bisection->error && subjects->len)
        compare_ends(bisection, executor, steps, subjects);
}
