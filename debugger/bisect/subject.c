#include "debugger/bisect/subject.h"

#include "debugger/execute/arguments.h"
#include "debugger/execute/rules.h"

enum {
    CALL_SECONDS = 1,
    MAIN_SECONDS = 10,
    /* A compile may make a program this much slower before that counts as a hang. */
    SLOWDOWN = 50,
    NEARBY_CALLS = 8,
    OTHER_ORDERS = 24,
    OTHER_ZEROS = 6,
    LEAST_ORDERS = 2,
    FIRST_MIXED_ORDER = 2,
    DOUBT_GROWTH = 6,
    ENOUGH_INPUTS = 4,
    LONG_INPUT = 3, /* the first inputs are too plain to be the only one */
};

static void unref_array(void *array) {
    g_ptr_array_unref(array);
}

Subject *subject_new(Execution *execution, Function *function) {
    Subject *subject = g_new(Subject, 1);
    *subject = (Subject){.execution = execution,
                         .function = function,
                         .is_changed = true,
                         .inputs = g_ptr_array_new_with_free_func(unref_array),
                         .original = job_new(function),
                         .nearby = g_hash_table_new_full(NULL, NULL, NULL, unref_array),
                         .doubts = g_ptr_array_new_with_free_func(job_free),
                         .rules = rules_new_set()};
    return subject;
}

void subject_free(void *data) {
    Subject *subject = data;
    job_free(subject->original);
    g_hash_table_unref(subject->nearby);
    g_ptr_array_unref(subject->doubts);
    g_ptr_array_unref(subject->inputs);
    g_hash_table_unref(subject->rules);
    g_free(subject->program);
    g_free(subject);
}

bool execution_run_fetched(const Execution *execution, int64_t step, const SourceResult *fetched,
                           ExecutorRole role, const GPtrArray *jobs) {
    ExecutorRequest request = {role, step, fetched->ir, fetched->root, fetched->is_pending};
    if (!execution->executor->kind->run(execution->executor->state, &request, jobs))
        bisection_interrupt(execution->bisection);
    return !execution->bisection->error;
}

bool execution_run(Execution *execution, int64_t step, SearchRange range, ExecutorRole role,
                   const GPtrArray *jobs) {
    Bisection *bisection = execution->bisection;
    if (!jobs->len || bisection->error)
        return !bisection->error;
    if (execution->samples)
        return execution_run_fetched(execution, step, execution->samples, role, jobs);
    SourceResult fetched;
    g_autofree char *cause = NULL;
    if (bisection_fetch(bisection, step, range, &fetched, &cause) != SEARCH_GOOD) {
        for (guint i = 0; i < jobs->len; i++)
            ((Job *)jobs->pdata[i])->failure = g_strdup(cause ? cause : bisection->error->message);
        return !bisection->error;
    }
    return execution_run_fetched(execution, step, &fetched, role, jobs);
}

bool execution_run_one(Execution *execution, int64_t step, SearchRange range, ExecutorRole role,
                       Job *job) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, job);
    return execution_run(execution, step, range, role, jobs);
}

static void add_calls(Subject *subject) {
    double usual = function_is_main(subject->function) ? MAIN_SECONDS : CALL_SECONDS;
    double given = subject->execution->bisection->plan->seconds;
    int64_t microseconds = MAX((int64_t)((given > 0 ? given : usual) * G_USEC_PER_SEC), 1);
    g_ptr_array_extend_and_steal(subject->inputs, arguments_make(subject->function));
    for (guint i = 0; i < subject->inputs->len; i++)
        job_add_call(subject->original,
                     (JobCall){subject->inputs->pdata[i], microseconds, .seed = i});
    if (!subject->inputs->len)
        subject_omit(subject, "run", "its arguments are too large");
}

static guint count_endings(const Job *job, RuntimeEnding ending) {
    guint count = 0;
    for (guint i = 0; i < job->calls->len; i++)
        count += job_call(job, i)->outcome->ending == ending;
    return count;
}

static void discard_flawed_calls(Subject *subject) {
    Job *job = subject->original;
    g_autofree char *first_flaw = NULL;
    guint tried = 0;
    bool is_undefined = !job->failure;
    bool ever_returns = count_endings(job, RUNTIME_RETURNED) > 0;
    for (guint i = job->calls->len; !job->failure && i-- > 0;) {
        const Outcome *outcome = job_call(job, i)->outcome;
        char *flaw =
            ever_returns ? outcome_flaw(job->function, outcome) : outcome_describe_ending(outcome);
        if (!flaw)
            continue;
        tried += outcome->ending != RUNTIME_NOT_CALLED;
        is_undefined &= outcome->ending == RUNTIME_ABORTED || outcome_is_defined(outcome);
        g_free(first_flaw);
        first_flaw = flaw;
        g_array_remove_index(job->calls, i);
    }
    if (!subject->execution->samples)
        subject->execution->bisection->result->inputs_discarded += tried;
    subject->is_undefined = is_undefined && !job->calls->len;
    if (job->failure || !job->calls->len)
        subject_omit(subject, "run", "%s%s",
                     tried > 1 ? "all inputs were discarded; on the first, " : "",
                     job->failure ? job->failure : first_flaw);
}

/* If guards have stopped nearly all its calls, it gets a new job with the others and many more. */
static bool add_fitting_calls(Subject *subject) {
    Job *old = subject->original;
    if (old->failure)
        return false;
    guint returned = count_endings(old, RUNTIME_RETURNED);
    guint stopped = count_endings(old, RUNTIME_ABORTED) + count_endings(old, RUNTIME_ASSERTED);
    g_autoptr(GPtrArray) more = returned < ENOUGH_INPUTS && stopped >= ENOUGH_INPUTS
                                    ? arguments_make_fitting(subject->function)
                                    : NULL;
    if (!more || !more->len)
        return false;
    subject->original = job_new(subject->function);
    subject->original->rules = g_steal_pointer(&old->rules);
    for (guint i = 0; i < old->calls->len; i++)
        if (i == 0 || job_call(old, i)->outcome->ending == RUNTIME_RETURNED)
            job_add_call(subject->original, *job_call(old, i));
    for (guint i = 0; i < more->len; i++)
        job_add_call(subject->original,
                     (JobCall){more->pdata[i], job_call(old, 0)->microseconds, .seed = i});
    g_ptr_array_extend_and_steal(subject->inputs, g_steal_pointer(&more));
    job_free(old);
    return true;
}

/* A function whose loops have bounds, and that had no time to return, is a kernel of a real size.
 * It gets a new job with one call, and as much time as @main. */
static bool add_longer_calls(Subject *subject) {
    const BisectPlan *plan = subject->execution->bisection->plan;
    Job *old = subject->original;
    bool is_slow = !old->failure && old->calls->len && !plan->is_hasty && plan->seconds <= 0 &&
                   !function_is_main(subject->function) &&
                   !(subject->function->traits & OP_MAY_NOT_END) &&
                   job_call(old, 0)->outcome->ending == RUNTIME_TIMED_OUT &&
                   !count_endings(old, RUNTIME_RETURNED);
    if (!is_slow)
        return false;
    subject->function->runs_long = true;
    subject->original = job_new(subject->function);
    subject->original->rules = g_steal_pointer(&old->rules);
    JobCall call = *job_call(old, MIN(old->calls->len - 1, (guint)LONG_INPUT));
    call.microseconds = (int64_t)MAIN_SECONDS * G_USEC_PER_SEC;
    job_add_call(subject->original, call);
    job_free(old);
    return true;
}

void subjects_run_originals(Execution *execution, const GPtrArray *subjects) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (subject->function->obstacle)
            subject_omit(subject, "run", "%s", subject->function->obstacle);
        else
            add_calls(subject);
        if (g_hash_table_size(subject->rules))
            subject->original->rules = rules_new_set();
        if (subject->state == SUBJECT_OPEN)
            g_ptr_array_add(jobs, subject->original);
    }
    if (!execution_run(execution, execution->ends.good, execution->ends, EXECUTOR_ORIGINAL, jobs))
        return;
    g_ptr_array_set_size(jobs, 0);
    for (guint i = 0; !execution->executor->kind->takes_modules && i < subjects->len; i++)
        if (add_longer_calls(subjects->pdata[i]) || add_fitting_calls(subjects->pdata[i]))
            g_ptr_array_add(jobs, ((Subject *)subjects->pdata[i])->original);
    if (!execution_run(execution, execution->ends.good, execution->ends, EXECUTOR_ORIGINAL, jobs))
        return;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (subject->state == SUBJECT_OPEN)
            discard_flawed_calls(subject);
        subject->inputs_compared = subject->original->calls->len;
        if (subject->state == SUBJECT_OPEN && !subject->is_changed)
            subject->state = SUBJECT_SAME;
    }
}

static int64_t time_for(const JobCall *original) {
    return G_USEC_PER_SEC + (SLOWDOWN * original->outcome->microseconds);
}

Job *subject_repeat(const Subject *subject, guint first, guint count) {
    Job *job = job_new(subject->function);
    for (guint i = first; i < first + count; i++) {
        JobCall call = *job_call(subject->original, i);
        call.microseconds = time_for(&call);
        job_add_call(job, call);
    }
    return job;
}

GPtrArray *subjects_open(const GPtrArray *subjects) {
    GPtrArray *open = g_ptr_array_new();
    for (guint i = 0; i < subjects->len; i++)
        if (((Subject *)subjects->pdata[i])->state == SUBJECT_OPEN)
            g_ptr_array_add(open, subjects->pdata[i]);
    return open;
}

GPtrArray *subjects_repeat(Execution *execution, const GPtrArray *subjects, ExecutorRole role) {
    bool is_account = role != EXECUTOR_COMPILED;
    GPtrArray *jobs = g_ptr_array_new_with_free_func(job_free);
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        Job *job = subject_repeat(subject, 0, subject->original->calls->len);
        job->rules = is_account ? rules_new_set() : NULL;
        g_ptr_array_add(jobs, job);
    }
    execution_run(execution, is_account ? execution->ends.good : execution->ends.bad,
                  execution->ends, role, jobs);
    return jobs;
}

Standard subject_standard(const Subject *subject, guint call) {
    const JobCall *original = job_call(subject->original, call);
    return (Standard){subject->function, original->arguments, original->outcome,
                      .nearby = g_hash_table_lookup(subject->nearby, original->arguments)};
}

static guint nearby_count(const Function *function) {
    return function->narrowest && (function->traits & OP_ROUNDS_FREELY) ? NEARBY_CALLS : 0;
}

static guint order_count(const Function *function) {
    if (function->traits & OP_IS_PARALLEL)
        return OTHER_ORDERS;
    return function->traits & OP_ANY_ZERO ? OTHER_ZEROS : 0;
}

static void add_nearby(Subject *subject, const JobCall *call, Job *job) {
    for (guint i = 0; i < nearby_count(subject->function); i++) {
        GPtrArray *arguments = arguments_nearby(subject->function, call->arguments, i);
        g_ptr_array_add(subject->inputs, arguments);
        job_add_call(job, (JobCall){arguments, DOUBT_GROWTH * time_for(call), .seed = call->seed,
                                    .rounding = i + 1});
    }
}

static bool read_nearby(Subject *subject, guint call, const Job *job, guint first) {
    GPtrArray *nearby = g_ptr_array_new();
    g_hash_table_insert(subject->nearby, (void *)job_call(subject->original, call)->arguments,
                        nearby);
    guint count = nearby_count(subject->function);
    for (guint i = first; i < first + count; i++)
        if (job_call(job, i)->outcome->ending == RUNTIME_RETURNED)
            g_ptr_array_add(nearby, job_call(job, i)->outcome);
    return !count || nearby->len;
}

static void add_orders(Subject *subject, const JobCall *call, Job *job) {
    for (guint i = 0; i < order_count(subject->function); i++)
        job_add_call(job, (JobCall){call->arguments, DOUBT_GROWTH * time_for(call),
                                    FIRST_MIXED_ORDER + i, .seed = call->seed});
}

/* Large results leave no room for all of the orders. */
static bool read_orders(Subject *subject, guint call, const Job *job, guint first) {
    Standard standard = subject_standard(subject, call);
    for (guint i = 0; i < order_count(subject->function); i++) {
        const Outcome *outcome = job_call(job, first + i)->outcome;
        if (i >= LEAST_ORDERS && outcome->ending == RUNTIME_NOT_CALLED)
            break;
        g_autoptr(Difference) difference = compare_outcomes(&standard, outcome);
        if (difference)
            return false;
    }
    return true;
}

/* Why a call of the original may be no standard: nothing near it can be run, or the order of a
 * parallel loop or the sign of a zero matters. */
static const struct {
    void (*add)(Subject *subject, const JobCall *call, Job *job);
    /* The calls of `job` from `first` on are about `call`. False if that is no standard. */
    bool (*read)(Subject *subject, guint call, const Job *job, guint first);
} DOUBTS[] = {{add_nearby, read_nearby}, {add_orders, read_orders}};

Difference *subject_difference(const Subject *subject, const Job *other, guint call) {
    Standard standard = subject_standard(subject, call);
    const Outcome *outcome = job_call(other, call)->outcome;
    return outcome_is_defined(standard.outcome) && outcome_is_telling(outcome)
               ? compare_outcomes(&standard, outcome)
               : NULL;
}

/* Looks into up to `most` of the calls that differ, from `first` on. */
static void doubt(Subject *subject, const Job *other, guint first, guint most) {
    Execution *execution = subject->execution;
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = first; i < other->calls->len && calls->len < most; i++) {
        g_autoptr(Difference) difference = subject_difference(subject, other, i);
        if (difference && !subject_standard(subject, i).nearby)
            g_array_append_val(calls, i);
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(DOUBTS); kind++) {
        Job *job = job_new(subject->function);
        job->rules = subject->original->rules ? rules_new_set() : NULL;
        g_ptr_array_add(subject->doubts, job);
        for (guint i = 0; i < calls->len; i++)
            DOUBTS[kind].add(subject, job_call(subject->original, g_array_index(calls, guint, i)),
                             job);
        if (job->calls->len)
            execution_run_one(execution, execution->ends.good, execution->ends, EXECUTOR_ORIGINAL,
                              job);
        for (guint i = 0; i < calls->len; i++) {
            guint call = g_array_index(calls, guint, i);
            if (!DOUBTS[kind].read(subject, call, job, i * (job->calls->len / calls->len)))
                job_call(subject->original, call)->outcome->ending = RUNTIME_UNSTABLE;
        }
    }
}

int subject_find_difference(Subject *subject, const Job *other, guint *compared) {
    bool has_doubts = nearby_count(subject->function) || order_count(subject->function);
    int leak = -1;
    int found = -1;
    for (guint i = 0, most = 1; !other->failure && found < 0 && i < other->calls->len; i++) {
        g_autoptr(Difference) difference = subject_difference(subject, other, i);
        if (difference && !difference_is_leak(difference) && has_doubts &&
            !subject_standard(subject, i).nearby) {
            doubt(subject, other, i, most);
            most *= DOUBT_GROWTH;
            difference_free(difference);
            difference = subject_difference(subject, other, i);
        }
        if (difference && !difference_is_leak(difference))
            found = (int)i;
        leak = difference && leak < 0 ? (int)i : leak;
    }
    *compared = 0;
    for (guint i = 0; !other->failure && i < other->calls->len; i++)
        *compared += job_call(subject->original, i)->outcome->ending == RUNTIME_RETURNED &&
                     outcome_is_telling(job_call(other, i)->outcome);
    return found < 0 ? leak : found;
}

void subject_omit(Subject *subject, const char *verb, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Bisection *bisection = subject->execution->bisection;
    verb = subject->execution->earlier_faults ? "check the later steps of" : verb;
    if (!bisection->error && !subject->execution->samples)
        omissions_add(bisection->omissions, verb, subject->function->name, reason);
    subject->state = SUBJECT_OMITTED;
}
