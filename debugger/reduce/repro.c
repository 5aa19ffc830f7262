#include "debugger/reduce/repro.h"

#include "history/explain/explainer.h"

/* From the smallest test to the largest. */
static const struct {
    HistoryStart start;
    HistoryKeep keep;
} CUTS[] = {
    {HISTORY_FROM_PASS, HISTORY_KEEP_NEEDED}, {HISTORY_FROM_PASS, HISTORY_KEEP_USERS},
    {HISTORY_FROM_PASS, HISTORY_KEEP_ALL},    {HISTORY_FROM_LOAD, HISTORY_KEEP_NEEDED},
    {HISTORY_FROM_LOAD, HISTORY_KEEP_ALL},    {HISTORY_FROM_SOURCE, HISTORY_KEEP_ALL},
};

static int rank_finding(const HistoryFinding *finding, int64_t step) {
    if (step == HISTORY_NONE || history_finding_anchor(finding) == step)
        return 3 + finding->is_error;
    return finding->first_step <= step && step <= finding->last_step && finding->step < 0
               ? 1 + finding->is_error
               : 0;
}

static const HistoryFinding *choose_finding(const GPtrArray *findings, int64_t step) {
    const HistoryFinding *best = NULL;
    for (guint i = 0; i < findings->len; i++)
        if (rank_finding(findings->pdata[i], step) > (best ? rank_finding(best, step) : 0))
            best = findings->pdata[i];
    return best;
}

const HistoryFinding *repro_first_finding(const GPtrArray *findings) {
    return choose_finding(findings, HISTORY_NONE);
}

static void clear_test(ReproTest *test) {
    g_clear_pointer(&test->extract, history_extract_free);
    g_clear_pointer(&test->command, g_strfreev);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReproTest, clear_test)

bool repro_is_outside_passes(const Repro *repro) {
    if (!repro->finding)
        return false;
    g_autoptr(GPtrArray) passes = history_passes(repro->history, repro->finding->frame);
    return passes->len == 0;
}

/* A step with no finding needs a pass to start from. */
static bool suits(const Repro *repro, HistoryStart start) {
    if (start == HISTORY_FROM_PASS)
        return !repro_is_outside_passes(repro) || !repro->tool->has_input;
    return repro->tool->has_input && (repro->finding || repro->test.extract);
}

static bool make_test(const Repro *repro, size_t cut, bool generic, ReproTest *test,
                      GError **error) {
    if (!suits(repro, CUTS[cut].start))
        return false;
    test->extract = history_extract(repro->history, repro->step, repro->finding, CUTS[cut].start,
                                    CUTS[cut].keep, generic, error);
    if (!test->extract)
        return false;
    test->command = test->extract->pipeline
                        ? tool_pipeline_command(repro->tool, test->extract->pipeline)
                        : tool_recorded_command(repro->tool);
    return true;
}

bool repro_init(Repro *repro, History *history, const Tool *tool, int64_t step, bool generic,
                GError **error) {
    *repro = (Repro){.history = history,
                     .tool = tool,
                     .findings = explainer_findings(history),
                     .step = step,
                     .generic = generic};
    repro->finding = choose_finding(repro->findings, step);
    if (!history_check(history, error))
        return false;
    if (step == HISTORY_NONE && !repro->finding)
        return error_set(error, ERROR_USAGE,
                         "%s has no finding at a step, so name the STEP to repeat",
                         history_path(history));
    if (step == HISTORY_NONE)
        repro->step = history_finding_anchor(repro->finding);
    g_autoptr(GError) cause = NULL;
    for (size_t cut = 0; cut < G_N_ELEMENTS(CUTS); cut++)
        if (make_test(repro, cut, generic, &repro->test, &cause))
            return history_check(history, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

void repro_clear(Repro *repro) {
    g_clear_pointer(&repro->findings, g_ptr_array_unref);
    clear_test(&repro->test);
}

typedef struct {
    Repro *repro;
    const Judge *judge;
    TrialPulse pulse;
    GHashTable *tried; /* checksums */
    Trial *last;
} Search;

static bool is_new(Search *search, const ReproTest *test) {
    g_autofree char *command = launch_quote(test->command);
    const GString *text = test->extract->text;
    return g_hash_table_add(
        search->tried, g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)command,
                                                 strlen(command), text->str, (gssize)text->len));
}

static ReproOutcome try_cut(Search *search, size_t cut, bool generic) {
    Repro *repro = search->repro;
    g_auto(ReproTest) test = {0};
    if (!make_test(repro, cut, generic, &test, NULL) || !is_new(search, &test))
        return REPRO_NOT_CONFIRMED;
    trial_free(search->last);
    if (!judge_accepts(search->judge, test.command, ir_string_slice(test.extract->text),
                       search->pulse, &search->last, NULL))
        return search->last ? REPRO_NOT_CONFIRMED : REPRO_INTERRUPTED;
    ReproTest smallest = repro->test;
    repro->test = test;
    test = smallest;
    return REPRO_CONFIRMED;
}

/* An op's custom syntax does not always parse back. */
static bool may_not_parse(const Trial *trial) {
    return trial && !trial->timed_out &&
           (!trial->history || history_step_count(trial->history) <= 1);
}

ReproOutcome repro_confirm(Repro *repro, const Judge *judge, TrialPulse pulse, Trial **last) {
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {.repro = repro, .judge = judge, .pulse = pulse, .tried = tried};
    ReproOutcome outcome = REPRO_NOT_CONFIRMED;
    for (size_t cut = 0; cut < G_N_ELEMENTS(CUTS) && outcome == REPRO_NOT_CONFIRMED; cut++) {
        /* Each hang costs the whole limit, so after one only the uncut input gets a try. */
        if (search.last && search.last->timed_out && cut + 1 < G_N_ELEMENTS(CUTS))
            continue;
        outcome = try_cut(&search, cut, repro->generic);
        if (outcome == REPRO_NOT_CONFIRMED && may_not_parse(search.last))
            outcome = try_cut(&search, cut, true);
    }
    *last = search.last;
    return outcome;
}
