/* Judges a step by calling the program's functions, as they were at the start and as they are then.
 */
#include "debugger/execute/hunt.h"

#include "debugger/execute/arguments.h"
#include "debugger/execute/runner.h"

enum {
    CALL_SECONDS = 1,
    MAIN_SECONDS = 10,
    /* A compile may make a program this much slower before that counts as a hang. */
    SLOWDOWN = 50,
    MAX_SEARCHES = 8, /* in one program */
};

/* A finding's message ends with the function's name between these. */
static const char EFFECT_HEAD[] = "changes what @";
static const char EFFECT_TAIL[] = " computes";

char *bisect_changed_function(const HistoryFinding *finding) {
    const char *head = strstr(finding->message, EFFECT_HEAD);
    if (finding->kind != HISTORY_FINDING_MISCOMPILE || !head ||
        !g_str_has_suffix(head, EFFECT_TAIL))
        return NULL;
    head += strlen(EFFECT_HEAD);
    return g_strndup(head, strlen(head) - strlen(EFFECT_TAIL));
}

typedef struct {
    const Function *function;
    GPtrArray *inputs;
    HarnessJob *original; /* only the calls that were well defined */
} Subject;

static void free_subject(void *data) {
    Subject *subject = data;
    harness_job_free(subject->original);
    g_ptr_array_unref(subject->inputs);
    g_free(subject);
}

static void say_not_run(Hunt *hunt, const Function *function, const char *lead, const char *cause) {
    hunt_remark(hunt, "could not run @%s: %s%s", function->name, lead, cause);
}

static Subject *new_subject(const Hunt *hunt, const Function *function) {
    Subject *subject = g_new(Subject, 1);
    *subject = (Subject){function, arguments_make(function), harness_job_new(function)};
    double usual = g_str_equal(function->name, "main") ? MAIN_SECONDS : CALL_SECONDS;
    double seconds = hunt->plan->seconds > 0 ? hunt->plan->seconds : usual;
    for (guint i = 0; i < subject->inputs->len; i++) {
        HarnessCall call = {subject->inputs->pdata[i], MAX((int64_t)(seconds * G_USEC_PER_SEC), 1),
                            NULL};
        g_array_append_val(subject->original->calls, call);
    }
    return subject;
}

/* False if no call is left. */
static bool discard_flawed_calls(Hunt *hunt, HarnessJob *job) {
    g_autofree char *first_flaw = NULL;
    guint tried = 0;
    for (guint i = job->calls->len; !job->failure && i-- > 0;) {
        const Outcome *outcome = harness_call(job, i)->outcome;
        char *flaw = outcome_flaw(job->function, outcome);
        if (!flaw)
            continue;
        tried += outcome->ending != RUNTIME_NOT_CALLED;
        g_free(first_flaw);
        first_flaw = flaw;
        g_array_remove_index(job->calls, i);
    }
    hunt->result->inputs_discarded += tried;
    if (!job->failure && job->calls->len)
        return true;
    g_autofree char *lead =
        tried > 1 ? g_strdup_printf("all %u inputs were discarded; on the first, ", tried)
                  : g_strdup("");
    say_not_run(hunt, job->function, lead, job->failure ? job->failure : first_flaw);
    return false;
}

/* The subjects (Subject *) that have a well-defined call. */
static GPtrArray *survey(Hunt *hunt, Runner *runner, const SourceResult *start,
                         const GPtrArray *functions) {
    GPtrArray *subjects = g_ptr_array_new_with_free_func(free_subject);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        Subject *subject = function->obstacle ? NULL : new_subject(hunt, function);
        if (subject && subject->inputs->len) {
            g_ptr_array_add(subjects, subject);
            g_ptr_array_add(jobs, subject->original);
            continue;
        }
        say_not_run(hunt, function, "",
                    subject ? "its arguments are too large" : function->obstacle);
        g_clear_pointer(&subject, free_subject);
    }
    if (!runner_run(runner, start->ir, start->root, jobs, true))
        hunt_interrupt(hunt);
    for (guint i = 0; !hunt->error && i < subjects->len;) {
        if (discard_flawed_calls(hunt, ((Subject *)subjects->pdata[i])->original))
            i++;
        else
            g_ptr_array_remove_index(subjects, i);
    }
    return subjects;
}

static HarnessJob *repeat_calls(const HarnessJob *original, guint first, guint count) {
    HarnessJob *job = harness_job_new(original->function);
    for (guint i = first; i < first + count; i++) {
        const HarnessCall *old = harness_call(original, i);
        HarnessCall call = {old->arguments,
                            G_USEC_PER_SEC + (SLOWDOWN * old->outcome->microseconds), NULL};
        g_array_append_val(job->calls, call);
    }
    return job;
}

typedef struct {
    SearchVerdict verdict;
    char *difference;
} Answer;

static void free_answer(void *answer) {
    g_free(((Answer *)answer)->difference);
    g_free(answer);
}

/* The search for the step that changes one call. */
typedef struct {
    Hunt *hunt;
    Runner *runner;
    const HarnessJob *original;
    guint call;
    GHashTable *answers; /* by the checksum of the function's text, which most steps leave alone */
    GHashTable *by_step;
    /* What a program reads out of bounds is a matter of chance, and would mislead the search. So if
     * the last step goes out of bounds, each step is first run with guards, to see if it does. */
    bool watches_bounds;
} Chase;

static Answer call_again(const Chase *chase, const SourceResult *fetched, bool is_guarded) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(harness_job_free);
    HarnessJob *job = repeat_calls(chase->original, chase->call, 1);
    g_ptr_array_add(jobs, job);
    if (!runner_run(chase->runner, fetched->ir, fetched->root, jobs, is_guarded))
        return (Answer){.verdict = hunt_interrupt(chase->hunt)};
    const Outcome *outcome = harness_call(job, 0)->outcome;
    if (job->failure ||
        !(is_guarded ? outcome_is_out_of_bounds(outcome) : outcome_is_telling(outcome)))
        return (Answer){.verdict = SEARCH_UNTOLD};
    char *difference = outcome_difference(
        job->function, harness_call(chase->original, chase->call)->outcome, outcome);
    return (Answer){difference ? SEARCH_BAD : SEARCH_GOOD, difference};
}

static SearchVerdict judge(void *context, int64_t step, SearchRange range) {
    Chase *chase = context;
    SourceResult fetched;
    g_autofree char *cause = NULL;
    SearchVerdict verdict = hunt_fetch(chase->hunt, step, range, &fetched, &cause);
    if (verdict != SEARCH_GOOD)
        return verdict;
    g_autoptr(GString) text = function_text(
        fetched.ir, fetched.root, (const char *[]){chase->original->function->name, NULL});
    g_autofree char *key =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    Answer *answer = g_hash_table_lookup(chase->answers, key);
    if (!answer) {
        Answer fresh = chase->watches_bounds ? call_again(chase, &fetched, true)
                                             : (Answer){.verdict = SEARCH_UNTOLD};
        if (g_hash_table_size(chase->answers) == 0)
            chase->watches_bounds = fresh.verdict == SEARCH_BAD;
        if (fresh.verdict == SEARCH_UNTOLD)
            fresh = call_again(chase, &fetched, false);
        answer = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_insert(chase->answers, g_steal_pointer(&key), answer);
    }
    g_hash_table_insert(chase->by_step, GSIZE_TO_POINTER(step), answer);
    return answer->verdict;
}

static char *describe_call(const Function *function, const GPtrArray *arguments) {
    GString *text = g_string_new("");
    g_string_printf(text, "@%s is called with%s", function->name,
                    arguments->len ? "" : " no arguments");
    for (guint i = 0; i < arguments->len; i++) {
        g_string_append_printf(text, "\nargument %u: ", i);
        value_print(arguments->pdata[i], text);
    }
    for (guint i = 0; i < arguments->len; i++)
        if (value_stored_count(arguments->pdata[i]) < value_count(arguments->pdata[i]))
            return g_string_free(g_string_append(text, "\nThe elements before \"...\" repeat."),
                                 FALSE);
    return g_string_free(text, FALSE);
}

/* Both ends are run once more, alone. False if the difference does not hold then: it came from the
 * guards, or from undefined behaviour that went unseen. */
static bool chase_call(Hunt *hunt, Runner *runner, const GArray *steps, const HarnessJob *original,
                       guint call) {
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_answer);
    g_autoptr(GHashTable) by_step = g_hash_table_new(NULL, NULL);
    Chase chase = {hunt, runner, original, call, answers, by_step, true};
    const Function *function = original->function;
    SearchRange range = hunt_ends(steps);
    if (judge(&chase, range.bad, range) != SEARCH_BAD ||
        judge(&chase, range.good, range) != SEARCH_GOOD) {
        say_not_run(hunt, function, "", "it gave different results, but not on a second try");
        return false;
    }
    if (!hunt_search(hunt, steps, judge, &chase, &range))
        return false;
    const Answer *answer = g_hash_table_lookup(by_step, GSIZE_TO_POINTER(range.bad));
    g_autofree char *effect = g_strconcat(EFFECT_HEAD, function->name, EFFECT_TAIL, NULL);
    g_autofree char *arguments = describe_call(function, harness_call(original, call)->arguments);
    hunt_report(hunt, range, effect, (const char *[]){arguments, answer->difference, NULL});
    return true;
}

/* The first call whose outcome has changed, or -1. It counts those that tell. */
static int find_difference(const HarnessJob *original, const HarnessJob *compiled,
                           guint *compared) {
    int first = -1;
    for (guint i = 0; !compiled->failure && i < compiled->calls->len; i++) {
        const Outcome *outcome = harness_call(compiled, i)->outcome;
        if (!outcome_is_telling(outcome))
            continue;
        ++*compared;
        g_autofree char *difference =
            first < 0 ? outcome_difference(original->function, harness_call(original, i)->outcome,
                                           outcome)
                      : NULL;
        first = difference ? (int)i : first;
    }
    return first;
}

static void compare_ends(Hunt *hunt, Runner *runner, const GArray *steps,
                         const GPtrArray *subjects) {
    SearchRange ends = hunt_ends(steps);
    SourceResult end;
    g_autofree char *cause = NULL;
    if (hunt_fetch(hunt, ends.bad, ends, &end, &cause) != SEARCH_GOOD) {
        hunt_remark(hunt, "could not run the result: %s", cause ? cause : hunt->error->message);
        return;
    }
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(harness_job_free);
    for (guint i = 0; i < subjects->len; i++) {
        const HarnessJob *original = ((Subject *)subjects->pdata[i])->original;
        g_ptr_array_add(jobs, repeat_calls(original, 0, original->calls->len));
    }
    if (!runner_run(runner, end.ir, end.root, jobs, false))
        hunt_interrupt(hunt);
    for (guint i = 0, searches = 0; !hunt->error && i < subjects->len; i++) {
        const HarnessJob *original = ((Subject *)subjects->pdata[i])->original;
        const HarnessJob *compiled = jobs->pdata[i];
        guint compared = 0;
        int call = find_difference(original, compiled, &compared);
        if (!compared)
            say_not_run(hunt, original->function, "after the compile, ",
                        compiled->failure ? compiled->failure
                                          : "it passes a limit on memory or output");
        else if (call < 0)
            g_hash_table_add(hunt->result->unchanged, g_strdup(original->function->name));
        else if (searches++ >= MAX_SEARCHES)
            hunt_remark(hunt, "@%s differs too, and was not bisected", original->function->name);
        else if (!chase_call(hunt, runner, steps, original, (guint)call))
            compared = 0;
        hunt->result->inputs_compared += compared;
        hunt->result->functions_compared += compared > 0;
    }
}

static GPtrArray *choose_functions(const BisectPlan *plan, const SourceResult *start) {
    g_autoptr(GPtrArray) mains =
        plan->prefers_main ? function_list(start->ir, start->root, "main", plan->lowering != NULL)
                           : NULL;
    return mains && mains->len
               ? g_steal_pointer(&mains)
               : function_list(start->ir, start->root, NULL, plan->lowering != NULL);
}

void hunt_by_running(Hunt *hunt, const GArray *steps) {
    g_autoptr(Runner) runner =
        runner_new(hunt->plan->tool, hunt->plan->lowering, hunt->pulse, &hunt->error);
    SearchRange ends = hunt_ends(steps);
    SourceResult start;
    g_autofree char *cause = NULL;
    if (!runner || hunt_fetch(hunt, ends.good, ends, &start, &cause) != SEARCH_GOOD) {
        hunt_remark(hunt, "could not run the original: %s", cause ? cause : hunt->error->message);
        return;
    }
    g_autoptr(GPtrArray) functions = choose_functions(hunt->plan, &start);
    hunt->result->functions += functions->len;
    g_autoptr(GPtrArray) subjects = survey(hunt, runner, &start, functions);
    if (!hunt->error && subjects->len)
        compare_ends(hunt, runner, steps, subjects);
}
