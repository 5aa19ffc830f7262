/* Has each suspect show itself again, alone, and reduces it to a test. */
#include "debugger/fuzz/campaign.h"
#include "debugger/fuzz/culprit.h"
#include "debugger/reduce/reduce.h"

/* For one suspect, beside the cutting of its samples. */
enum { CONFIRM_SECONDS = 180 };

typedef struct {
    const FuzzOptions *options;
    Suspect *suspect;
    Progress progress; /* the worker's */

    json_t *row; /* NULL if it did not stand up */
    GString *test;
} Confirmation;

static bool allow(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const ReproCommands *commands) {
    return true;
}

static const HistoryFinding *find_culprit(History *history, const GPtrArray *findings,
                                          const char *wanted) {
    for (guint i = 0; i < findings->len; i++) {
        g_autofree char *culprit = culprit_of(history, findings->pdata[i]);
        if (g_strcmp0(culprit, wanted) == 0)
            return findings->pdata[i];
    }
    return NULL;
}

/* Its steps, ops and lines are those of a recording and a file that are gone. */
static json_t *make_row(const Confirmation *job, const Sample *sample, History *history,
                        const HistoryFinding *finding, const ReproResult *repro) {
    static const char *const stale[] = {"step", "op_id",    "step_op_id", "range",    "shown_at",
                                        "run",  "location", "source",     "transform"};
    json_t *row = data_of_finding(history, NULL, finding);
    for (size_t i = 0; i < G_N_ELEMENTS(stale); i++)
        json_object_set_new(row, stale[i], json_null());
    /* With no step to blame, the subject would not name the op. */
    g_autofree char *of_op =
        g_strconcat(finding->word, " ", *finding->op_name ? finding->op_name : "IR", NULL);
    const char *subject = data_is(row, "step_kind", "load") ? of_op : repro->subject;
    json_t *tests = json_array();
    json_array_append_new(tests, history_json_text(sample->file->path));
    DATA_ADD(row, FIELD("culprit", job->suspect->culprit), FIELD("subject", subject),
             FIELD("tests", tests), FIELD("run_line", repro->run));
    culprit_weigh(row, repro->text->str, sample->command->compiler);
    return row;
}

static void try_sample(Confirmation *job, const Sample *sample) {
    const char *culprit = job->suspect->culprit;
    OraclePlan plan = {sample->command->words, job->options->probes, oracles_for(culprit), true,
                       job->progress};
    g_autoptr(Trial) trial = oracles_try(&plan, ir_slice(sample->text), NULL);
    g_autoptr(GPtrArray) findings =
        trial && trial->history ? history_findings(trial->history) : NULL;
    const HistoryFinding *finding =
        findings ? find_culprit(trial->history, findings, culprit) : NULL;
    /* One that was killed has met the limit on memory. */
    if (!finding || g_strcmp0(history_finding_text(finding, "signal"), "SIGKILL") == 0)
        return;
    ReduceOptions options = {.repro = {.step = history_finding_anchor(finding),
                                       .finding = finding->id,
                                       .probes = job->options->probes,
                                       .may_run = allow,
                                       .progress = job->progress},
                             .jobs = 1,
                             .search_seconds = job->options->reduce_seconds};
    g_auto(ReduceResult) result = {0};
    if (!reduce_run(trial->history, &options, &result, NULL) ||
        result.repro.status != REPRO_CONFIRMED || !progress_goes_on(job->progress))
        return;
    job->row = make_row(job, sample, trial->history, finding, &result.repro);
    job->test = g_steal_pointer(&result.repro.text);
}

static void run_confirmation(void *data, G_GNUC_UNUSED void *context, Progress progress) {
    Confirmation *job = data;
    job->progress = progress;
    const GPtrArray *samples = job->suspect->samples;
    for (guint i = 0; i < samples->len && !job->row; i++)
        try_sample(job, samples->pdata[i]);
}

static void take_confirmation(Campaign *campaign, Confirmation *job, bool is_cut_short) {
    if (job->row) {
        campaign->counts.confirmed += fuzz_folder_add_test(
            campaign->folder, job->row, job->test, campaign->error ? NULL : &campaign->error);
        json_decref(job->row);
        g_string_free(job->test, TRUE);
    } else if (!is_cut_short) {
        campaign->counts.unconfirmed++;
        campaign_acquit(campaign, job->suspect);
    }
    g_free(job);
}

/* As far as its first sample tells how it will rank. */
static json_t *foresee_row(const Suspect *suspect) {
    const Sample *sample = suspect->samples->pdata[0];
    const GPtrArray *pipeline = sample->command->pipeline;
    json_t *passes = json_array();
    if (pipeline->len)
        json_array_append_new(passes,
                              history_json_text(((const PipelinePass *)pipeline->pdata[0])->name));
    char *kind = g_strndup(suspect->culprit, strcspn(suspect->culprit, " "));
    json_t *row = DATA(FIELD("severity", g_str_equal(kind, "api-misuse") ? "warning" : "error"),
                       FIELD("culprit", suspect->culprit), FIELD("passes", passes));
    DATA_ADD(row, FIELD("kind", data_take_text(kind)));
    culprit_weigh(row, sample->text, sample->command->compiler);
    return row;
}

void campaign_confirm(Campaign *campaign) {
    g_autoptr(Workers) workers = campaign_workers(
        campaign, run_confirmation, CONFIRM_SECONDS + (3 * campaign->options->reduce_seconds));
    if (!workers)
        return;
    /* The worst come first, since there may be no time for all. */
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < campaign->suspects->len; i++)
        if (((const Suspect *)campaign->suspects->pdata[i])->samples->len)
            g_ptr_array_add(rows, foresee_row(campaign->suspects->pdata[i]));
    g_ptr_array_sort(rows, culprit_compare);
    for (guint i = 0; i < rows->len; i++) {
        g_autoptr(json_t) row = rows->pdata[i];
        Confirmation job = {
            .options = campaign->options,
            .suspect = g_hash_table_lookup(campaign->suspects_named, data_text(row, "culprit"))};
        workers_add(workers, g_memdup2(&job, sizeof job));
    }
    Progress progress = campaign->options->progress;
    for (guint count = workers_pending(workers); workers_pending(workers);) {
        progress_report(progress, "reducing culprit %u of %u", count - workers_pending(workers) + 1,
                        count);
        Confirmation *job = workers_take(workers, progress);
        take_confirmation(campaign, job, workers_have_stopped(workers));
    }
}
