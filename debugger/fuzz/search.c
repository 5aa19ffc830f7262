/* The loop that makes mutants, has them compiled, and keeps what is new. */
#include "debugger/fuzz/campaign.h"

enum {
    /* A batch is made before the results of so many earlier ones are looked at, whether or not they
     * have ended. So the mutants do not depend on timing. */
    BATCHES_AHEAD = 16,
    BATCHES_AN_EXECUTION = 7,
    BATCH_SECONDS = 40,
    /* So many batches in a row that could not be recorded end the campaign. */
    MAX_FAILURES = 50,
};

/* What a find is worth, against 1 for the cost of a batch. */
static const double FEATURE_GAIN = 0.15;
static const double PAIR_GAIN = 0.01;
static const double CULPRIT_GAIN = 3;

static void run_batch(void *batch, void *campaign, Progress progress) {
    batch_run(batch, ((const Campaign *)campaign)->options->probes, progress);
}

static double keep_if_new(Campaign *campaign, const Mutant *mutant, const Sample *sample) {
    g_autoptr(GArray) news = g_array_new(FALSE, FALSE, sizeof(guint64));
    double gain = 0;
    for (guint i = 0; i < mutant->features->len; i++) {
        const Feature *feature = &g_array_index(mutant->features, Feature, i);
        if (!schedule_add_feature(campaign->schedule, feature->id))
            continue;
        g_array_append_val(news, feature->id);
        gain = MAX(gain, feature->is_pair ? PAIR_GAIN : FEATURE_GAIN);
    }
    campaign->counts.features += news->len;
    /* Its own mutants would mostly meet the same bug. */
    if (!news->len || mutant->fate >= MUTANT_FATAL)
        return gain;
    Seed *seed =
        corpus_add_mutant(campaign->corpus, sample->file, mutant->draft->ir, mutant->draft->root);
    if (!seed)
        return gain;
    seed->command = sample->command;
    if (gain > PAIR_GAIN && mutant->is_affected)
        schedule_repeat(campaign->schedule, seed);
    mutant->seed->gains++;
    campaign->counts.kept++;
    campaign_keep(campaign, sample, news);
    return gain;
}

static void learn(Campaign *campaign, Batch *batch) {
    bool has_executed = batch->oracles & ORACLE_EXECUTE;
    double gain = 0;
    for (guint i = 0; i < batch->mutants->len; i++) {
        const Mutant *mutant = batch->mutants->pdata[i];
        Sample sample = {mutant->seed->file, batch->command, mutant->text->str};
        for (guint k = 0; k < mutant->culprits->len; k++)
            gain += CULPRIT_GAIN * campaign_suspect(campaign, mutant->culprits->pdata[k], &sample);
        if (has_executed)
            continue;
        gain += keep_if_new(campaign, mutant, &sample);
        campaign->counts.mutants++;
        campaign->counts.valid += mutant->fate != MUTANT_INVALID;
    }
    campaign->counts.executed += batch->ran;
    if (has_executed) {
        to_execute_learn(campaign->to_execute, batch);
        return;
    }
    schedule_learn(campaign->schedule, batch, gain);
    to_execute_offer(campaign->to_execute, batch);
}

/* A few programs take as long to run as hundreds of others. The limit is counted in batches of
 * compiles, so that it suits the machine and its load. */
static double seconds_to_execute(const Batch *batch, double usual_seconds) {
    enum { LEAST_SECONDS = 3, USUAL_BATCHES = 25, THOROUGH_SLOWDOWN = 2 };
    return MAX(LEAST_SECONDS, USUAL_BATCHES * usual_seconds) *
           (batch->oracles & ORACLE_HASTY ? 1 : THOROUGH_SLOWDOWN);
}

static void report(const Campaign *campaign, Progress progress) {
    const FuzzCounts *counts = &campaign->counts;
    progress_report(
        progress,
        "%" G_GUINT64_FORMAT " mutants, %" G_GUINT64_FORMAT " valid, %u kept, %" G_GUINT64_FORMAT
        " run; %u new culprits; %" G_GINT64_FORMAT " s left",
        counts->mutants, counts->valid, counts->kept, counts->executed, counts->suspects,
        MAX(campaign->deadline - g_get_monotonic_time(), 0) / G_USEC_PER_SEC);
}

void campaign_search(Campaign *campaign, Progress progress) {
    g_autoptr(Workers) workers = campaign_workers(campaign, run_batch, BATCH_SECONDS);
    const FuzzOptions *options = campaign->options;
    guint ahead = MAX((guint)BATCHES_AHEAD, 4 * options->jobs);
    guint64 batches = 0;
    guint64 mutants = 0;
    double usual_seconds = 0;
    for (guint failures = 0; workers;) {
        while (!workers_have_stopped(workers) && workers_pending(workers) < ahead &&
               (!options->most_mutants || mutants < options->most_mutants)) {
            Batch *batch =
                ++batches % BATCHES_AN_EXECUTION ? NULL : to_execute_next(campaign->to_execute);
            if (batch) {
                batch->most_seconds = seconds_to_execute(batch, usual_seconds);
            } else {
                batch = schedule_next(campaign->schedule);
                mutants += MAX(batch->mutants->len, 1U);
            }
            workers_add(workers, batch);
        }
        Batch *batch = workers_take(workers, progress);
        if (!batch)
            break;
        if (!(batch->oracles & ORACLE_EXECUTE))
            usual_seconds += (batch->seconds - usual_seconds) / BATCHES_AN_EXECUTION;
        failures = batch->error ? failures + 1 : 0;
        if (failures == MAX_FAILURES)
            error_fail(&campaign->error, "%s", batch->error->message);
        /* One that was cut short says nothing of its command. */
        if (!workers_have_stopped(workers) || batch->has_started || batch->ran)
            learn(campaign, batch);
        batch_free(batch);
        report(campaign, progress);
    }
}
