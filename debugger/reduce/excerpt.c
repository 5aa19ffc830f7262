#include "debugger/reduce/excerpt.h"

#include "debugger/trials/library.h"
#include "history/ask/extract.h"
#include "history/explain/explainer.h"
#include "history/store/evidence.h"

enum { MAX_COMPLAINT_BYTES = 2000 };

/* From the smallest test to the largest. */
static const struct {
    HistoryStart start;
    HistoryKeep keep;
} CUTS[] = {
    {HISTORY_FROM_PASS, HISTORY_KEEP_NEEDED},    {HISTORY_FROM_PASS, HISTORY_KEEP_USERS},
    {HISTORY_FROM_PASS, HISTORY_KEEP_ALL},       {HISTORY_FROM_INNER_PASS, HISTORY_KEEP_NEEDED},
    {HISTORY_FROM_INNER_PASS, HISTORY_KEEP_ALL}, {HISTORY_FROM_LOAD, HISTORY_KEEP_NEEDED},
    {HISTORY_FROM_LOAD, HISTORY_KEEP_ALL},       {HISTORY_FROM_SOURCE, HISTORY_KEEP_ALL},
};

typedef struct {
    HistoryExtract *extract;
    GStrv command;
} Excerpt;

static void clear_excerpt(Excerpt *excerpt) {
    g_clear_pointer(&excerpt->extract, history_extract_free);
    g_clear_pointer(&excerpt->command, g_strfreev);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, clear_excerpt)

typedef struct {
    Goal *goal;
    Judge *judge;
    Excerpt best;      /* the smallest, until one is accepted */
    GHashTable *tried; /* checksums */
    Trial *last;
    unsigned trials;
} Search;

static void clear_search(Search *search) {
    clear_excerpt(&search->best);
    g_hash_table_unref(search->tried);
    trial_free(search->last);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, clear_search)

/* No pipeline can repeat such a finding: only the recorded command can. */
static bool is_outside_passes(const Goal *goal) {
    if (!goal->finding)
        return false;
    g_autoptr(GPtrArray) passes = history_passes(goal->history, goal->finding->frame);
    return passes->len == 0;
}

/* A step with no finding needs a pass to start from. */
static bool suits(const Search *search, HistoryStart start) {
    const Goal *goal = search->goal;
    if (start == HISTORY_FROM_PASS || start == HISTORY_FROM_INNER_PASS)
        return !(is_outside_passes(goal) || goal_needs_whole_compile(goal)) ||
               !goal->tool.has_input;
    return goal->tool.has_input && (goal->finding || search->best.extract);
}

static bool make_excerpt(const Search *search, size_t cut, bool generic, Excerpt *excerpt,
                         GError **error) {
    const Goal *goal = search->goal;
    if (!suits(search, CUTS[cut].start))
        return false;
    excerpt->extract = history_extract(goal->history, goal->step, goal->finding, CUTS[cut].start,
                                       CUTS[cut].keep, generic, error);
    if (!excerpt->extract)
        return false;
    excerpt->command = excerpt->extract->pipeline
                           ? tool_pipeline_command(&goal->tool, excerpt->extract->pipeline)
                           : tool_recorded_command(&goal->tool);
    return true;
}

static bool make_smallest(Search *search, bool generic, GError **error) {
    g_autoptr(GError) cause = NULL;
    for (size_t cut = 0; cut < G_N_ELEMENTS(CUTS); cut++)
        if (make_excerpt(search, cut, generic, &search->best, &cause))
            return history_check(search->goal->history, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool is_new(Search *search, const Excerpt *excerpt) {
    g_autofree char *command = launch_quote(excerpt->command);
    const GString *text = excerpt->extract->text;
    return g_hash_table_add(
        search->tried, g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)command,
                                                 strlen(command), text->str, (gssize)text->len));
}

static bool is_accepted(Search *search, char *const *command, IrSlice ir) {
    Goal *goal = search->goal;
    Progress progress = goal_progress(goal);
    trial_free(search->last);
    search->trials++;
    if (judge_accepts(search->judge, command, ir, progress, &search->last, NULL))
        return true;
    if (!search->last || !judge_adopts_crash(search->judge, command, ir, search->last, progress))
        return false;
    g_auto(JudgeEvidence) evidence = judge_evidence(search->judge, search->last);
    g_free(goal->subject);
    goal->subject = goal_describe_finding(search->last->history, evidence.finding);
    return true;
}

static ReproStatus try_cut(Search *search, size_t cut, bool generic) {
    g_auto(Excerpt) excerpt = {0};
    if (!make_excerpt(search, cut, generic, &excerpt, NULL) || !is_new(search, &excerpt))
        return REPRO_NOT_FOUND;
    if (!is_accepted(search, excerpt.command, ir_string_slice(excerpt.extract->text)))
        return search->last ? REPRO_NOT_FOUND : REPRO_INTERRUPTED;
    Excerpt smallest = search->best;
    search->best = excerpt;
    excerpt = smallest;
    return REPRO_CONFIRMED;
}

/* An op's custom syntax does not always parse back. */
static bool may_not_parse(const Trial *trial) {
    return trial && !trial->timed_out &&
           (!trial->history || history_step_count(trial->history) <= 1);
}

static ReproStatus try_cuts(Search *search, bool generic) {
    ReproStatus status = REPRO_NOT_FOUND;
    for (size_t cut = 0; cut < G_N_ELEMENTS(CUTS) && status == REPRO_NOT_FOUND; cut++) {
        /* Each hang costs the whole limit, so after one only the uncut input gets a try. */
        if (search->last && search->last->timed_out && cut + 1 < G_N_ELEMENTS(CUTS))
            continue;
        status = try_cut(search, cut, generic);
        if (status == REPRO_NOT_FOUND && may_not_parse(search->last))
            status = try_cut(search, cut, true);
    }
    return status;
}

/* Poison may bring out another fault first, or hide this one. */
static ReproStatus find_accepted(Search *search, bool generic) {
    ReproStatus status = try_cuts(search, generic);
    if (status != REPRO_NOT_FOUND || !judge_is_poisoned(search->judge) || search->last->timed_out)
        return status;
    judge_stop_poisoning(search->judge);
    g_hash_table_remove_all(search->tried);
    return try_cuts(search, generic);
}

static char *describe_mismatch(const Goal *goal, const Trial *trial) {
    if (!trial || trial->error)
        return g_strdup(trial ? trial->error->message : "interrupted");
    if (trial->timed_out)
        return g_strdup_printf("the rerun had not ended after %g s; --timeout allows it more",
                               goal->seconds);
    g_autoptr(GPtrArray) findings = explainer_findings(trial->history);
    const HistoryFinding *other = goal_first_finding(findings);
    if (other)
        return g_strdup_printf("the rerun found %s: %s", other->word, other->message);
    if (trial->status == 0 && goal->output_test)
        return g_strdup("the test that found it does not blame the same step in the rerun");
    if (trial->status == 0 && goal_is_miscompile(goal))
        return g_strdup(
            "running the program does not show it; 'reduce -- TEST {}' takes a test of yours");
    if (trial->status == 0)
        return g_strdup(goal->finding ? "the rerun found nothing wrong"
                                      : "the rerun had no such step");
    g_autoptr(GString) complaint = history_stderr(trial->history, HISTORY_NONE, G_MAXINT64);
    g_string_truncate(complaint, MAX_COMPLAINT_BYTES);
    return g_strdup_printf("the rerun failed\n%s", g_strchomp(complaint->str));
}

static char *explain_mismatch(const Search *search) {
    const Goal *goal = search->goal;
    const Excerpt *best = &search->best;
    g_auto(LibraryProgram) program = {0};
    g_autoptr(GError) refusal = NULL;
    if (search->last && library_runs(best->command) &&
        !library_program_init(&program, best->command, ir_string_slice(best->extract->text),
                              goal->seconds, goal_progress(goal), &refusal))
        return g_strconcat(refusal->message, "\nif you have its *-opt tool, name that with --tool",
                           NULL);
    g_autofree char *cause = describe_mismatch(goal, search->last);
    const char *hint = NULL;
    if (is_outside_passes(goal) && !goal->tool.has_input)
        hint = "it failed outside any pass, so no pipeline can repeat that";
    else if (!goal->tool.reads_mlir && !program.command)
        hint = "if that compiler reads no MLIR, name its *-opt tool with --tool";
    return g_strjoin("\n", cause, hint, NULL);
}

bool excerpt_find(Goal *goal, Judge *judge, bool generic, Candidate *test, ReproResult *result,
                  GError **error) {
    g_auto(Search) search = {.goal = goal,
                             .judge = judge,
                             .tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!make_smallest(&search, generic, error))
        return false;
    g_auto(GStrv) fallback =
        search.best.extract->pipeline ? tool_recorded_command(&goal->tool) : NULL;
    result->status = goal_may_run(goal, search.best.command, fallback)
                         ? find_accepted(&search, generic)
                         : REPRO_NOT_RUN;
    if (result->status == REPRO_CONFIRMED)
        test->trial = g_steal_pointer(&search.last);
    else if (result->status != REPRO_NOT_RUN)
        result->reason = explain_mismatch(&search);
    const HistoryExtract *extract = search.best.extract;
    test->command = g_steal_pointer(&search.best.command);
    test->ir = g_string_new_len(extract->text->str, (gssize)extract->text->len);
    result->symbols = extract->symbols;
    result->kept_symbols = extract->kept_symbols;
    result->keeps_source = extract->start == HISTORY_FROM_SOURCE;
    result->keeps_flags = !extract->pipeline;
    result->trials = search.trials;
    return true;
}
