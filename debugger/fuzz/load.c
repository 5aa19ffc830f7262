/* Has the compiler parse the tests, and the mutants that earlier campaigns kept. */
#include "debugger/fuzz/campaign.h"
#include "debugger/trials/tool.h"
#include "history/change.h"
#include "history/store/steps.h"
#include "ir/decode.h"

enum { LOAD_SECONDS = 60, SAMPLES_A_LOAD = 200 };

/* A test, or else some of Campaign.kept. */
typedef struct {
    SeedFile *file;
    guint first, count;
    GString *text;
    Trial *trial;
} Load;

static void run_load(void *job, void *context, Progress progress) {
    Load *load = job;
    const Campaign *campaign = context;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)load->file->compiler->words);
    g_strv_builder_add_many(words, TOOL_INPUT, "--allow-unregistered-dialect", NULL);
    if (load->count || load->file->is_split)
        g_strv_builder_add(words, "--split-input-file");
    g_auto(GStrv) command = g_strv_builder_end(words);
    Launch launch = {.probes = campaign->options->probes, .may_bind = true};
    TrialPlan plan = {.command = command,
                      .placeholder = TOOL_INPUT,
                      .seconds = G_MAXINT, /* the probe may have to be built */
                      .most.seconds = LOAD_SECONDS,
                      .hides_frames = true,
                      .recorded_as = &launch};
    load->trial = trial_run(&plan, ir_string_slice(load->text), progress);
}

static void add_module(Campaign *campaign, const Load *load, const Ir *ir,
                       const HistoryStep *step) {
    const IrOp *root = history_root(load->trial->history, ir, step->number);
    guint number = batch_part_number(step);
    if (root && !load->count)
        corpus_add_test(campaign->corpus, load->file, ir, root);
    if (!root || !number || number > load->count)
        return;
    const Sample *sample = campaign->kept->pdata[load->first + number - 1];
    Seed *seed = corpus_add_mutant(campaign->corpus, sample->file, ir, root);
    if (seed)
        seed->command = sample->command;
    campaign->counts.kept += seed != NULL;
}

/* `cause` is set to the first reason that a compiler could not be recorded. */
static void take_load(Campaign *campaign, Load *load, GError **cause) {
    History *history = load->trial ? load->trial->history : NULL;
    if (load->trial && load->trial->error)
        error_fail(cause, "%s", load->trial->error->message);
    g_autoptr(HistoryCursor) cursor = history ? history_cursor_new(history) : NULL;
    guint before = campaign->corpus->seeds->len;
    HistoryStep step;
    for (int64_t at = 0; history && history_step(history, at, &step); at++) {
        const Ir *ir =
            step.rule.kind == WIRE_STEP_LOAD && step.verdict != WIRE_INVALID && !step.frame.parent
                ? history_seek(cursor, at)
                : NULL;
        if (ir)
            add_module(campaign, load, ir, &step);
    }
    guint added = load->count ? 0 : campaign->corpus->seeds->len - before;
    campaign->counts.seeds += added;
    campaign->counts.files += added > 0;
    g_clear_pointer(&cursor, history_cursor_free);
    trial_free(load->trial);
    g_string_free(load->text, TRUE);
    g_free(load);
}

static Load *load_of_file(SeedFile *file) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    g_file_get_contents(file->path, &contents, &size, NULL);
    IrSlice text = {contents ? contents : "", size};
    ir_take_encoding(&text);
    return g_memdup2(&(Load){.file = file, .text = g_string_new_len(text.data, (gssize)text.size)},
                     sizeof(Load));
}

static Load *load_of_samples(const GPtrArray *samples, guint first) {
    Load load = {((const Sample *)samples->pdata[first])->file, first, 0, g_string_new(""), NULL};
    while (first + load.count < samples->len && load.count < SAMPLES_A_LOAD) {
        const Sample *sample = samples->pdata[first + load.count];
        if (sample->file->compiler != load.file->compiler)
            break;
        batch_append_part(load.text, sample->text, ++load.count);
    }
    return g_memdup2(&load, sizeof load);
}

void campaign_load(Campaign *campaign, Progress progress) {
    g_autoptr(Workers) workers = campaign_workers(campaign, run_load, 0);
    if (!workers)
        return;
    g_autoptr(GError) cause = NULL;
    const GPtrArray *files = campaign->corpus->files;
    guint next_file = 0;
    guint next_sample = 0;
    do {
        while (!workers_have_stopped(workers) &&
               workers_pending(workers) < 2 * campaign->options->jobs &&
               (next_file < files->len || next_sample < campaign->kept->len)) {
            Load *load = next_file < files->len ? load_of_file(files->pdata[next_file++])
                                                : load_of_samples(campaign->kept, next_sample);
            next_sample += load->count;
            workers_add(workers, load);
        }
        progress_report(progress, "reading the tests: %u of %u, with %u seeds", next_file,
                        files->len, campaign->counts.seeds);
        Load *load = workers_take(workers, progress);
        if (load)
            take_load(campaign, load, &cause);
    } while (workers_pending(workers));
    g_ptr_array_set_size(campaign->kept, 0);
    if (!campaign->counts.seeds && !workers_have_stopped(workers))
        error_fail(
            &campaign->error, "no test gave a seed: %s",
            cause ? cause->message
                  : "none has a module or a function of up to 300 ops that the compiler accepts");
}
