/* Judges a step by the user's test, whose exit status means what it does to `git bisect run`. */
#include "debugger/execute/hunt.h"

#include "ir/print/text.h"

enum { CANNOT_TELL = 125, LAST_BAD_STATUS = 127, MAX_QUOTED_BYTES = 400 };

typedef struct {
    SearchVerdict verdict;
    char *account; /* "exits with 1, and prints: ..." */
} Answer;

typedef struct {
    Hunt *hunt;
    Trials *trials;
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
    g_autofree char *all = g_strchomp(g_strconcat(trial->output->str, trial->errors->str, NULL));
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
    Hunt *hunt = tester->hunt;
    g_auto(GStrv) command = test_command(hunt->plan, output);
    TrialPlan plan = {command, BISECT_IR, ".", hunt_test_seconds(hunt), NULL};
    trials_start(tester->trials, &plan, ir_string_slice(text), NULL);
    g_autoptr(Trial) trial = trials_next(tester->trials);
    if (!trial)
        return (Answer){.verdict = hunt_interrupt(hunt)};
    hunt->result->tests++;
    if (trial->error)
        error_fail(&hunt->error, "cannot run the test: %s", trial->error->message);
    else if (trial->status > LAST_BAD_STATUS && !trial->timed_out)
        error_fail(&hunt->error,
                   "the test ended with status %d at step %" PRId64
                   ", and one above %d ends the search",
                   trial->status, step, LAST_BAD_STATUS);
    if (hunt->error)
        return (Answer){.verdict = SEARCH_STOP};
    SearchVerdict verdict = trial->status ? SEARCH_BAD : SEARCH_GOOD;
    return (Answer){trial->timed_out || trial->status == CANNOT_TELL ? SEARCH_UNTOLD : verdict,
                    describe(trial, plan.seconds)};
}

static SearchVerdict judge(void *context, int64_t step, SearchRange range) {
    Tester *tester = context;
    const BisectPlan *plan = tester->hunt->plan;
    SourceResult fetched;
    Answer fresh = {0};
    fresh.verdict = hunt_fetch(tester->hunt, step, range, &fetched, &fresh.account);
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

static bool check_end(Tester *tester, SearchRange ends, SearchVerdict wanted) {
    Hunt *hunt = tester->hunt;
    bool is_first = wanted == SEARCH_GOOD;
    int64_t step = is_first ? ends.good : ends.bad;
    SearchVerdict verdict = judge(tester, step, ends);
    if (verdict == wanted || verdict == SEARCH_STOP)
        return verdict == wanted;
    const char *state = is_first ? "is bad already" : "is still good";
    hunt_remark(
        hunt, "the %s step, %" PRId64 ", %s%s: %s", is_first ? "first" : "last", step,
        verdict == SEARCH_UNTOLD ? "cannot be told" : state,
        is_first && hunt->plan->reruns ? " with the patterns and folds after it switched off" : "",
        account_of(tester, step));
    return false;
}

void hunt_by_test(Hunt *hunt, const GArray *steps) {
    g_autoptr(Trials) trials = trials_new(hunt->pulse);
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_answer);
    g_autoptr(GHashTable) by_step = g_hash_table_new(NULL, NULL);
    Tester tester = {hunt, trials, answers, by_step};
    SearchRange range = hunt_ends(steps);
    if (!check_end(&tester, range, SEARCH_GOOD) || !check_end(&tester, range, SEARCH_BAD) ||
        !hunt_search(hunt, steps, judge, &tester, &range))
        return;
    g_autofree char *before = g_strconcat("before: ", account_of(&tester, range.good), NULL);
    g_autofree char *after = g_strconcat("after:  ", account_of(&tester, range.bad), NULL);
    g_autofree char *command = launch_quote(hunt->plan->test);
    g_autofree char *test = g_strconcat("the test is ", command, NULL);
    hunt_report(hunt, range, "makes the test fail", (const char *[]){test, before, after, NULL});
}
