/* Judges a step by the user's test, whose exit status means what it does to `git bisect run`. */
#include "debugger/bisect/bisection.h"

#include "history/credentials.h"
#include "ir/print/text.h"

enum { CANNOT_TELL = 125, LAST_BAD_STATUS = 127, MAX_QUOTED_BYTES = 400 };

typedef struct {
    SearchVerdict verdict;
    char *account; /* "exits with 1, and prints: ..." */
} Answer;

typedef struct {
    Bisection *bisection;
    GHashTable *answers; /* by the checksum of the IR, since many steps change nothing */
    GHashTable *by_step;
} Tester;

static void free_answer(void *answer) {
    g_free(((Answer *)answer)->account);
    g_free(answer);
}

static char *describe(const Trial *trial, double seconds) {
    if (trial->timed_out)
        return g_strdup_printf("the test had not ended after %g s; --timeout allows it more",
                               seconds);
    g_autofree char *printed = g_strconcat(trial->output->str, trial->errors->str, NULL);
    g_autoptr(GString) hidden = credentials_hide_output(ir_slice(printed));
    g_autofree char *all = g_strchomp(credentials_hide_text(hidden ? hidden->str : printed));
    size_t skipped = MAX(strlen(all), MAX_QUOTED_BYTES) - MAX_QUOTED_BYTES;
    return g_strdup_printf("the test exits with %d%s%s%s", trial->status,
                           *all ? ", and prints:\n" : "", skipped ? "..." : "", all + skipped);
}

static GStrv test_command(const BisectPlan *plan, const char *output) {
    GStrv command = g_strdupv((char **)plan->test);
    for (char **word = command; output && *word; word++) {
        GString *text = g_string_new(*word);
        g_string_replace(text, BISECT_STDOUT, output, 0);
        g_free(*word);
        *word = g_string_free(text, FALSE);
    }
    return command;
}

static Answer run_test(Tester *tester, int64_t step, const GString *text, const char *output) {
    Bisection *bisection = tester->bisection;
    g_auto(GStrv) command = test_command(bisection->plan, output);
    TrialPlan plan = {.command = command,
                      .placeholder = BISECT_IR,
                      .directory = ".",
                      .environment =
                          bisection->rerun ? rerun_test_environment(bisection->rerun) : NULL,
                      .seconds = bisection_test_seconds(bisection)};
    g_autoptr(Trial) trial = trial_run(&plan, ir_string_slice(text), bisection->plan->progress);
    if (!trial)
        return (Answer){.verdict = bisection_interrupt(bisection)};
    bisection->result->tests++;
    if (trial->error)
        error_fail(&bisection->error, "cannot run the test: %s", trial->error->message);
    else if (trial->status > LAST_BAD_STATUS && !trial->timed_out)
        error_fail(&bisection->error,
                   "the test ended with status %d at step %" PRId64
                   ", and one above %d ends the search",
                   trial->status, step, LAST_BAD_STATUS);
    if (bisection->error)
        return (Answer){.verdict = SEARCH_STOP};
    SearchVerdict verdict = trial->status ? SEARCH_BAD : SEARCH_GOOD;
    return (Answer){trial->timed_out || trial->status == CANNOT_TELL ? SEARCH_UNTOLD : verdict,
                    describe(trial, plan.seconds)};
}

static SearchVerdict judge(void *context, int64_t step, SearchRange range) {
    Tester *tester = context;
    const BisectPlan *plan = tester->bisection->plan;
    SourceResult fetched;
    Answer fresh = {0};
    fresh.verdict = bisection_fetch(tester->bisection, step, range, &fetched, &fresh.account);
    g_autoptr(GString) text = fresh.verdict == SEARCH_GOOD
                                  ? ir_text(fetched.ir, fetched.root, plan->is_generic, NULL, NULL)
                                  : NULL;
    /* A rerun makes more than its IR. */
    g_autofree char *key =
        text && !plan->reruns
            ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len)
            : g_strdup_printf("%" PRId64, step);
    Answer *answer = g_hash_table_lookup(tester->answers, key);
    if (!answer) {
        fresh = text ? run_test(tester, step, text, fetched.output) : fresh;
        answer = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_insert(tester->answers, g_steal_pointer(&key), answer);
    }
    g_hash_table_insert(tester->by_step, GSIZE_TO_POINTER(step), answer);
    return answer->verdict;
}

static const char *account_of(const Tester *tester, int64_t step) {
    return ((Answer *)g_hash_table_lookup(tester->by_step, GSIZE_TO_POINTER(step)))->account;
}

static void say_wrong_end(Tester *tester, int64_t step, bool is_first, SearchVerdict verdict) {
    Bisection *bisection = tester->bisection;
    const char *state = is_first ? "is bad already" : "is still good";
    bisection_remark(
        bisection, "the %s step, %" PRId64 ", %s%s: %s", is_first ? "first" : "last", step,
        verdict == SEARCH_UNTOLD ? "cannot be told" : state,
        is_first && bisection->rerun ? " with the patterns and folds after it switched off" : "",
        account_of(tester, step));
}

/* The first step is known to be good. */
static void search(Tester *tester, const GArray *steps) {
    Bisection *bisection = tester->bisection;
    SearchRange range = bisection_ends(steps);
    SearchVerdict last = judge(tester, range.bad, range);
    if (last == SEARCH_GOOD || last == SEARCH_UNTOLD)
        say_wrong_end(tester, range.bad, false, last);
    if (last != SEARCH_BAD || !bisection_search(bisection, steps, judge, tester, &range))
        return;
    g_autofree char *before = g_strconcat("before: ", account_of(tester, range.good), NULL);
    g_autofree char *after = g_strconcat("after:  ", account_of(tester, range.bad), NULL);
    g_auto(GStrv) words = credentials_hide(bisection->plan->test);
    g_autofree char *command = launch_quote(words);
    g_autofree char *test = g_strconcat("the test is ", command, NULL);
    HistoryFinding *finding = bisection_report(bisection, range, "makes the test fail",
                                               (const char *[]){test, before, after, NULL});
    if (!finding)
        return;
    history_finding_set_text(finding, "test", command);
    history_finding_set_text(finding, "tested",
                             bisection->plan->reruns       ? "rerun"
                             : bisection->plan->is_generic ? "generic"
                                                           : "custom");
}

/* The pass without whose runs after `step` the test passes, or NULL. Reruns then go on leaving it
 * out. A compile needs many of its passes, so each is left out alone. The last comes first, since
 * an earlier one may only prepare the fault. */
static const char *find_whole_pass(Tester *tester, int64_t step) {
    Bisection *bisection = tester->bisection;
    SearchRange rest = {
        step, MIN(bisection->plan->limits.bad, history_step_count(bisection->history) - 1)};
    g_autoptr(GPtrArray) passes = rerun_list_whole_passes(bisection->rerun, rest);
    for (guint i = 0; i < passes->len && !bisection->error; i++) {
        rerun_omit_pass(bisection->rerun, passes->pdata[i]);
        g_hash_table_remove_all(tester->answers);
        if (judge(tester, step, rest) == SEARCH_GOOD)
            return passes->pdata[i];
    }
    return NULL;
}

static void search_whole_pass(Tester *tester) {
    Bisection *bisection = tester->bisection;
    const char *pass = find_whole_pass(tester, bisection->plan->limits.good);
    if (!pass) {
        bisection_remark(bisection, "nor does the test pass with any one pass left out");
        return;
    }
    bisection_remark(bisection,
                     "the test passes without %s, so the runs of that pass were searched", pass);
    g_autoptr(GPtrArray) programs =
        source_programs(bisection->source, bisection->plan->limits, false);
    search(tester, programs->pdata[0]);
}

/* The passes that stayed on may be wrong only on what the blamed step makes. */
static void doubt_finding(Tester *tester, HistoryFinding *finding) {
    int64_t step = finding->last_step;
    const char *pass = find_whole_pass(tester, step);
    if (tester->bisection->error)
        tester->bisection->result->unfinished = (SearchRange){finding->first_step - 1, step};
    if (pass)
        history_finding_add_note(
            finding,
            (HistoryNote){.message = g_strdup_printf(
                              "the test also passes with the later runs of %s left out, so "
                              "the fault may be there; --good=%" PRId64 " searches them",
                              pass, step),
                          .step = step});
}

void bisection_by_test(Bisection *bisection, const GArray *steps) {
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_answer);
    g_autoptr(GHashTable) by_step = g_hash_table_new(NULL, NULL);
    credentials_remember(bisection->plan->test);
    Tester tester = {bisection, answers, by_step};
    SearchRange ends = bisection_ends(steps);
    SearchVerdict first = judge(&tester, ends.good, ends);
    if (first == SEARCH_GOOD) {
        search(&tester, steps);
        if (bisection->rerun && bisection->result->findings->len)
            doubt_finding(&tester, bisection->result->findings->pdata[0]);
    } else if (first != SEARCH_STOP) {
        say_wrong_end(&tester, ends.good, true, first);
        if (bisection->rerun)
            search_whole_pass(&tester);
    }
}
