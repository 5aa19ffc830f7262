/* Searches for the step that changes one call of a function, and makes its finding. */
#include "debugger/bisect/culprit.h"
#include "debugger/bisect/subject.h"
#include "debugger/execute/arguments.h"
#include "debugger/execute/rules.h"
#include "history/credentials.h"

enum { MAX_SEARCHES = 8 }; /* in one program */

typedef struct {
    Subject *subject;
    guint call;
    ExecutorRole role;
    Standard standard;
    bool seeks_leak;
    const Outcome *at_end; /* of the call after the whole compile, or NULL */
    bool is_unconfirmed;   /* no second account gives what the usual lowering does */
    GHashTable *verdicts; /* by the checksum of the function's text, which most steps leave alone */
    GHashTable *differences; /* by the same */
    GHashTable *by_step;     /* the differences */
} Search;

static void free_difference(void *difference) {
    difference_free(difference);
}

static Search start_search(Subject *subject, guint call, ExecutorRole role) {
    return (Search){.subject = subject,
                    .call = call,
                    .role = role,
                    .standard = subject_standard(subject, call),
                    .verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .differences =
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_difference),
                    .by_step = g_hash_table_new(NULL, NULL)};
}

static void clear_search(Search *search) {
    g_hash_table_unref(search->verdicts);
    g_hash_table_unref(search->differences);
    g_hash_table_unref(search->by_step);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

static int64_t control_of(const Search *search, int64_t step) {
    const Executor *executor = search->subject->execution->executor;
    return executor->kind->control_of ? executor->kind->control_of(executor->state, step)
                                      : HISTORY_NONE;
}

/* A way of running steps that needs a control may also go wrong by itself on some of them. */
static bool is_wrong_as_at_end(const Search *search, const Outcome *outcome) {
    Standard standard = search->standard;
    standard.outcome = search->at_end;
    if (standard.outcome->ending != RUNTIME_RETURNED)
        return outcome->ending == standard.outcome->ending;
    g_autoptr(Difference) difference = compare_outcomes(&standard, outcome);
    return !difference;
}

static SearchVerdict call_again(Search *search, const SourceResult *fetched, int64_t step,
                                const char *key) {
    const Execution *execution = search->subject->execution;
    g_autoptr(Job) job = subject_repeat(search->subject, search->call, 1);
    /* Such a job is lowered with care not to share a rule, as the original was. */
    job->rules = search->subject->original->rules ? rules_new_set() : NULL;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, job);
    if (!execution_run_fetched(execution, step, fetched, search->role, jobs))
        return SEARCH_STOP;
    const Outcome *outcome = job_call(job, 0)->outcome;
    if (job->failure || !outcome_is_telling(outcome) ||
        (search->seeks_leak && outcome->leaked_buffers < 0))
        return SEARCH_UNTOLD;
    g_autoptr(Difference) difference = compare_outcomes(&search->standard, outcome);
    if (!difference || (difference_is_leak(difference) && !search->seeks_leak))
        return SEARCH_GOOD;
    if (control_of(search, step) != HISTORY_NONE && search->at_end &&
        !is_wrong_as_at_end(search, outcome))
        return SEARCH_UNTOLD;
    g_hash_table_insert(search->differences, g_strdup(key), g_steal_pointer(&difference));
    return SEARCH_BAD;
}

static SearchVerdict judge_step(Search *search, int64_t step, SearchRange range) {
    SourceResult fetched;
    g_autofree char *cause = NULL;
    SearchVerdict verdict =
        bisection_fetch(search->subject->execution->bisection, step, range, &fetched, &cause);
    if (verdict != SEARCH_GOOD)
        return verdict;
    const ExecutorKind *kind = search->subject->execution->executor->kind;
    g_autoptr(GString) text =
        kind->takes_modules ? g_string_new("")
                            : function_text(search->subject->function, fetched.ir, fetched.root);
    /* Any part of a module may matter to an executor that takes it whole. */
    if (!text->len)
        g_string_printf(text, "%" PRId64, step);
    g_autofree char *key =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
    verdict = (SearchVerdict)GPOINTER_TO_INT(g_hash_table_lookup(search->verdicts, key));
    if (verdict == SEARCH_UNTRIED)
        verdict = call_again(search, &fetched, step, key);
    g_hash_table_insert(search->verdicts, g_strdup(key), GINT_TO_POINTER(verdict));
    g_hash_table_insert(search->by_step, GSIZE_TO_POINTER(step),
                        g_hash_table_lookup(search->differences, key));
    return verdict;
}

static SearchVerdict judge(void *context, int64_t step, SearchRange range) {
    Search *search = context;
    int64_t control = control_of(search, step);
    if (control == HISTORY_NONE)
        return judge_step(search, step, range);
    SearchVerdict verdict = judge_step(search, control, range);
    if (verdict != SEARCH_GOOD)
        return verdict == SEARCH_STOP ? verdict : SEARCH_UNTOLD;
    return judge_step(search, step, range);
}

static char *describe_call(const Function *function, const JobCall *call) {
    const GPtrArray *arguments = call->arguments;
    GString *text = g_string_new("");
    g_string_printf(text, "@%s is called%s with%s", function->name,
                    job_call_is_second(function, call) ? " twice" : "",
                    arguments->len ? "" : " no arguments");
    bool repeats = false;
    for (guint i = 0; i < arguments->len; i++) {
        if (i < function->argument_count)
            g_string_append_printf(text, "\nargument %u: ", i);
        else
            g_string_append_printf(
                text, "\n%s: ", function_global(function, i - function->argument_count)->title);
        value_print(arguments->pdata[i], text);
        repeats |= value_stored_count(arguments->pdata[i]) < value_count(arguments->pdata[i]);
    }
    g_string_append(text, repeats ? "\nThe elements before \"...\" repeat." : "");
    return g_string_free(text, FALSE);
}

static void set_facts(HistoryFinding *finding, const Subject *subject, const GPtrArray *arguments,
                      const Difference *difference) {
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

static const char *account_words(ExecutorRole role) {
    if (role == EXECUTOR_COMPILED)
        return "the same with the compile's folds";
    return role == EXECUTOR_FOLDED ? "MLIR's folders on constant arguments" : "another lowering";
}

static void report(const Search *search, const GArray *suspects, const Difference *difference) {
    Subject *subject = search->subject;
    Bisection *bisection = subject->execution->bisection;
    subject->state = SUBJECT_DIFFERS;
    bool is_leak = difference_is_leak(difference);
    HistoryFinding *finding = bisection_finding_at(
        bisection, (SearchRange){.bad = g_array_index(suspects, int64_t, suspects->len - 1)});
    if (finding && (finding->is_error || is_leak)) {
        add_other_function(finding, subject);
        char *also = g_strdup_printf("@%s differs after this step too", subject->function->name);
        history_finding_add_note(
            finding, (HistoryNote){.message = also, .step = HISTORY_NONE, .location.file = ""});
        return;
    }
    const char *name = subject->function->name;
    g_autofree char *effect = is_leak ? g_strdup_printf("makes @%s leak memory", name)
                                      : g_strdup_printf("changes what @%s computes", name);
    g_autofree char *call =
        describe_call(subject->function, job_call(subject->original, search->call));
    g_autofree char *values = g_strdup_printf("%s\nbefore: %s\nafter:  %s", difference->summary,
                                              difference->before, difference->after);
    g_autofree char *accounts =
        search->role == EXECUTOR_COMPILED
            ? NULL
            : g_strdup_printf(
                  "irstep's usual lowering has this rule too, and gives the second value. "
                  "The first comes from %s, so either that or the rule is at fault.",
                  account_words(search->role));
    if (search->is_unconfirmed)
        accounts =
            g_strdup("The first value comes from MLIR's lowering of the original, and no "
                     "second account confirms it. If the step is right, that lowering is wrong.");
    finding = culprit_finding(
        bisection->history, suspects, effect,
        (const char *[]){call, values,
                         accounts ? accounts : subject->execution->executor->kind->caveat, NULL});
    g_ptr_array_add(bisection->result->findings, finding);
    finding->is_error = !is_leak;
    set_facts(finding, subject, search->standard.arguments, difference);
    if (search->role != EXECUTOR_COMPILED)
        history_finding_set_text(finding, "account",
                                 search->role == EXECUTOR_FOLDED ? "folders" : "lowering");
    g_autofree char *lowering =
        bisection->plan->lowering ? credentials_hide_text(bisection->plan->lowering) : NULL;
    history_finding_set_text(finding, "lowering", lowering);
}

static bool may_search(Subject *subject) {
    Bisection *bisection = subject->execution->bisection;
    const GPtrArray *findings = bisection->result->findings;
    if (subject->execution->searches < MAX_SEARCHES || !findings->len) {
        subject->execution->searches++;
        return true;
    }
    HistoryFinding *last = findings->pdata[findings->len - 1];
    if (!last->is_error)
        return true;
    omissions_add(bisection->omissions, "bisect", subject->function->name,
                  "it differs too, but the search ends after a few functions");
    add_other_function(last, subject);
    subject->state = SUBJECT_DIFFERS;
    return false;
}

static void omit_disagreement(Subject *subject, ExecutorRole role, const Difference *difference) {
    subject_omit(subject, "check",
                 "irstep's usual lowering and %s disagree on the original: %s (%s, or %s)",
                 account_words(role), difference->summary, difference->before, difference->after);
}

/* Asks for a second account of the original that does without the culprit's rule. If that gives
 * what the compile does, the fault may be the usual lowering's, and the subject is omitted. */
static void ask_account(Search *search, const Job *compiled, const HistoryStep *culprit,
                        ExecutorRole role) {
    Subject *subject = search->subject;
    Execution *execution = subject->execution;
    if (!search->is_unconfirmed || subject->state != SUBJECT_OPEN)
        return;
    g_autoptr(Job) job = subject_repeat(subject, search->call, 1);
    job->rules = role == EXECUTOR_COMPILED ? NULL : rules_new_set();
    execution_run_one(execution, execution->ends.good, execution->ends, role, job);
    Standard other = search->standard;
    other.outcome = job_call(job, 0)->outcome;
    const char *rule = culprit ? rules_name(culprit) : NULL;
    if (other.outcome->ending == RUNTIME_UNSTABLE)
        subject_omit(subject, "check", "by %s, the original reads what it has never set",
                     account_words(role));
    if (other.outcome->ending != RUNTIME_RETURNED)
        return;
    g_autoptr(Difference) from_usual = compare_outcomes(&search->standard, other.outcome);
    g_autoptr(Difference) from_compile =
        compare_outcomes(&other, job_call(compiled, search->call)->outcome);
    /* A pass may call the folders itself. */
    bool may_share =
        (rule && job->rules && rules_have(job->rules, rule)) ||
        (role == EXECUTOR_FOLDED && !(rule && culprit->rule.kind == WIRE_STEP_PATTERN));
    search->is_unconfirmed = from_usual || role == EXECUTOR_COMPILED;
    if (from_usual && !from_compile && !may_share)
        omit_disagreement(subject, role, from_usual);
}

/* The usual lowering may go wrong on what a sound step has made. If another gives the original's
 * value, the subject is omitted. An assertion that has failed needs no second account. */
static void ask_account_after(const Search *search, SearchRange range,
                              const Difference *difference) {
    Subject *subject = search->subject;
    if (!search->is_unconfirmed || subject->state != SUBJECT_OPEN ||
        g_str_equal(difference->ending, "aborts"))
        return;
    g_autoptr(Job) job = subject_repeat(subject, search->call, 1);
    execution_run_one(subject->execution, range.bad, range, EXECUTOR_OTHERWISE, job);
    const Outcome *outcome = job_call(job, 0)->outcome;
    if (outcome->ending != RUNTIME_RETURNED)
        return;
    g_autoptr(Difference) other = compare_outcomes(&search->standard, outcome);
    if (!other)
        subject_omit(subject, "check",
                     "irstep's usual lowering and %s disagree on step %" PRId64
                     ", and the second agrees with the original: %s (%s, or %s)",
                     account_words(EXECUTOR_OTHERWISE), range.bad, difference->summary,
                     difference->after, difference->before);
}

/* A rule of a dialect that irstep knows has no business with an op of one that MLIR does not. Any
 * other step, or one on whole functions, may know what such an op means. */
static bool may_know_more(const Subject *subject, const HistoryStep *culprit,
                          const Difference *difference) {
    const Dialect *dialect =
        culprit && rules_name(culprit) ? dialect_of(culprit->rule.op_name) : NULL;
    return subject->function->has_unknown_ops && g_str_equal(difference->part, COMPARE_CALL) &&
           (!dialect || dialect == &dialect_builtin || dialect == &dialect_func);
}

/* A pass over a whole module may do as it likes with a function that nothing can call. */
static bool may_be_dead_code(const Subject *subject, const HistoryStep *culprit) {
    HistoryFrame pass;
    return subject->function->visibility == FUNCTION_UNUSED &&
           !(culprit && (history_step_kind(culprit->rule.kind)->is_attempt ||
                         (history_enclosing(subject->execution->bisection->history,
                                            culprit->frame.id, WIRE_FRAME_PASS, &pass) &&
                          g_str_equal(pass.symbol, subject->function->name))));
}

/* Many passes take it that no two arguments are one buffer, and many callers see to that. So a
 * difference that needs them to be is named, and blames nothing. */
static bool needs_shared_buffer(const Search *search, const HistoryStep *culprit, int64_t step) {
    const GPtrArray *arguments = search->standard.arguments;
    guint later = arguments_shared(arguments);
    if (!later)
        return false;
    g_autofree char *title = culprit ? history_step_title(culprit) : g_strdup("or one before");
    g_autofree char *reason = g_strdup_printf(
        "step %" PRId64 " (%s) is right only if arguments %u and %u are never one buffer", step,
        title, ((const Value *)arguments->pdata[later])->same_as - 1, later);
    search->subject->original->unchecked = g_intern_string(reason);
    return true;
}

/* Both ends are run once more, alone. If the difference does not hold then, it came from the
 * guards, or from undefined behaviour that went unseen. */
static bool search_up_to(Search *search, SearchRange *range) {
    const Execution *execution = search->subject->execution;
    g_autoptr(GArray) steps = g_array_copy((GArray *)execution->steps);
    while (bisection_ends(steps).bad > range->bad)
        g_array_set_size(steps, steps->len - 1);
    return judge(search, range->bad, *range) == SEARCH_BAD &&
           judge(search, range->good, *range) == SEARCH_GOOD &&
           bisection_search(execution->bisection, steps, judge, search, range);
}

/* A function may have two faults, which other calls show. This gives a call that differs both at
 * `step` and at the end, or -1. */
static int find_earlier_call(Subject *subject, const Job *compiled, int64_t step) {
    Execution *execution = subject->execution;
    if (step == execution->ends.good || compiled->calls->len == 1)
        return -1;
    g_autoptr(Job) job = subject_repeat(subject, 0, compiled->calls->len);
    execution_run_one(execution, step, execution->ends, EXECUTOR_COMPILED, job);
    guint compared = 0;
    int call = subject_find_difference(subject, job, &compared);
    g_autoptr(Difference) lasting =
        call < 0 ? NULL : subject_difference(subject, compiled, (guint)call);
    return lasting && !difference_is_leak(lasting) &&
                   !arguments_shared(job_call(job, (guint)call)->arguments)
               ? call
               : -1;
}

void subject_blame(Subject *subject, const Job *compiled, guint call) {
    if (!may_search(subject))
        return;
    Execution *execution = subject->execution;
    Bisection *bisection = execution->bisection;
    g_auto(Search) search = start_search(subject, call, EXECUTOR_COMPILED);
    search.at_end = job_call(compiled, call)->outcome;
    g_autoptr(Difference) at_end = subject_difference(subject, compiled, call);
    search.seeks_leak = difference_is_leak(at_end);
    SearchRange range = execution->ends;
    if (!search_up_to(&search, &range)) {
        subject_omit(subject, "check", "it gave different results, but not on a second try");
        return;
    }
    for (int other;
         !search.seeks_leak && (other = find_earlier_call(subject, compiled, range.good)) >= 0;) {
        g_auto(Search) earlier = start_search(subject, (guint)other, EXECUTOR_COMPILED);
        earlier.at_end = job_call(compiled, (guint)other)->outcome;
        SearchRange before = {execution->ends.good, range.good};
        if (!search_up_to(&earlier, &before))
            break;
        Search later = search;
        search = earlier, earlier = later, range = before;
    }
    if (bisection->error)
        return;
    g_autoptr(GArray) suspects = source_suspects(bisection->source, range);
    HistoryStep step;
    const HistoryStep *culprit = culprit_step(bisection->history, suspects, &step) ? &step : NULL;
    const Difference *difference = g_hash_table_lookup(search.by_step, GSIZE_TO_POINTER(range.bad));
    if (needs_shared_buffer(&search, culprit, range.bad))
        return;
    if (!suspects->len)
        subject_omit(subject, "check", "it gave different results, but no step is suspect");
    else if (may_be_dead_code(subject, culprit))
        subject_omit(subject, "check", "it differs, but it is private and nothing calls it");
    else if (may_know_more(subject, culprit, difference))
        subject_omit(subject, "check",
                     "step %" PRId64
                     " changes what its unregistered ops do, and may know what they mean: %s",
                     range.bad, difference->summary);
    search.is_unconfirmed = execution->executor->kind->has_accounts && !search.seeks_leak;
    ask_account_after(&search, range, difference);
    /* A lowering may count on a fold that irstep has switched off. */
    if (subject->original->rules && culprit && culprit->rule.kind == WIRE_STEP_PATTERN)
        ask_account(&search, compiled, culprit, EXECUTOR_COMPILED);
    ask_account(&search, compiled, culprit, EXECUTOR_OTHERWISE);
    ask_account(&search, compiled, culprit, EXECUTOR_FOLDED);
    search.is_unconfirmed &= culprit && culprit->rule.kind != WIRE_STEP_DRIVER &&
                             dialect_of(culprit->rule.op_name) &&
                             !(dialect_named_traits(culprit->rule.op_name) & OP_IS_TRUSTED);
    if (subject->state != SUBJECT_OPEN)
        return;
    report(&search, suspects, difference);
    subject->wrong_since = range.bad;
}

void subject_blame_shared(Subject *subject, guint call, ExecutorRole role, const Job *account,
                          GHashTable *cleared) {
    if (!may_search(subject))
        return;
    Execution *execution = subject->execution;
    Bisection *bisection = execution->bisection;
    g_auto(Search) search = start_search(subject, call, role);
    const Outcome *usual = search.standard.outcome;
    search.standard.outcome = job_call(account, call)->outcome;
    g_autoptr(Difference) difference = search.standard.outcome->ending == RUNTIME_RETURNED
                                           ? compare_outcomes(&search.standard, usual)
                                           : NULL;
    SearchRange range = execution->ends;
    if (!difference || judge(&search, range.good, range) != SEARCH_GOOD) {
        subject_omit(subject, "check", "%s could not run it as the usual lowering does",
                     account_words(role));
        return;
    }
    if (!bisection_search(bisection, execution->steps, judge, &search, &range))
        return;
    g_autoptr(GArray) suspects = source_suspects(bisection->source, range);
    HistoryStep step;
    for (guint i = suspects->len; i-- > 0;) {
        const char *rule =
            history_step(bisection->history, g_array_index(suspects, int64_t, i), &step)
                ? rules_name(&step)
                : NULL;
        if (!rule || !g_hash_table_contains(cleared, rule) ||
            !g_hash_table_contains(subject->function->symbols, step.symbol))
            g_array_remove_index(suspects, i);
    }
    if (suspects->len)
        report(&search, suspects, difference);
    else
        omit_disagreement(subject, role, difference);
}
