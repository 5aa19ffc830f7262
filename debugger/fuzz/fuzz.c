#include "debugger/fuzz/campaign.h"

enum { DISK_LOOK_MICROSECONDS = 2000000 };

void fuzz_result_clear(FuzzResult *result) {
    g_clear_pointer(&result->rows, g_ptr_array_unref);
}

Workers *campaign_workers(Campaign *campaign, WorkersRun run, double seconds) {
    const FuzzOptions *options = campaign->options;
    return workers_new((WorkersPlan){run, campaign, options->jobs, seconds, options->memory_bytes},
                       &campaign->error);
}

static FuzzCompiler *compiler_of(Campaign *campaign, const FuzzTest *test) {
    g_auto(GStrv) words = fuzz_compiler_words(test->command, test->tool);
    for (guint i = 0; i < campaign->compilers->len; i++) {
        FuzzCompiler *compiler = campaign->compilers->pdata[i];
        if (g_strv_equal((const char *const *)compiler->words, (const char *const *)words))
            return compiler;
    }
    FuzzCompiler *compiler =
        fuzz_compiler_new(g_steal_pointer(&words), campaign->options->progress);
    g_ptr_array_add(campaign->compilers, compiler);
    return compiler;
}

static void add_tests(Campaign *campaign) {
    const GArray *tests = campaign->options->tests;
    SeedFile *file = NULL;
    for (guint i = 0; i < tests->len; i++) {
        const FuzzTest *test = &g_array_index(tests, FuzzTest, i);
        FuzzCompiler *compiler = compiler_of(campaign, test);
        if (!file || file->compiler != compiler || !g_str_equal(file->path, test->path))
            file = corpus_add_file(campaign->corpus, test->path, compiler);
        char *const *flags = test->command + test->tool + 1;
        g_ptr_array_add(file->commands, fuzz_command_read(compiler, flags, true));
        for (; *flags; flags++)
            file->is_split |= g_str_has_prefix(*flags + strspn(*flags, "-"), "split-input-file");
    }
}

static void free_suspect(void *data) {
    Suspect *suspect = data;
    g_free(suspect->culprit);
    g_ptr_array_unref(suspect->samples);
    g_free(suspect);
}

/* The limits of the search. */
typedef struct {
    Campaign *campaign;
    gint64 next_disk_look;
} Limits;

static bool is_within_limits(void *context, const char *text) {
    Limits *limits = context;
    Campaign *campaign = limits->campaign;
    Progress progress = campaign->options->progress;
    gint64 now = g_get_monotonic_time();
    if (now >= limits->next_disk_look) {
        limits->next_disk_look = now + DISK_LOOK_MICROSECONDS;
        campaign->counts.is_disk_full |=
            fuzz_folder_bytes(campaign->folder) > campaign->options->disk_bytes;
    }
    return (text ? progress_report(progress, "%s", text) : progress_goes_on(progress)) &&
           now < campaign->deadline && !campaign->counts.is_disk_full && !campaign->error;
}

static void run_stages(Campaign *campaign) {
    Limits limits = {campaign, 0};
    Progress bounded = {is_within_limits, &limits};
    add_tests(campaign);
    campaign_read_folder(campaign);
    if (progress_goes_on(bounded))
        campaign_load(campaign, bounded);
    if (campaign->corpus->seeds->len && progress_goes_on(bounded))
        campaign_search(campaign, bounded);
    if (!campaign->error && progress_goes_on(campaign->options->progress))
        campaign_confirm(campaign);
}

bool fuzz_run(const FuzzOptions *options, FuzzResult *result, GError **error) {
    *result = (FuzzResult){0};
    gint64 start = g_get_monotonic_time();
    FuzzFolder *folder = fuzz_folder_open(options->folder, options->seed, error);
    if (!folder)
        return false;
    /* A campaign that is resumed must not make the same mutants again. */
    const guint32 seeds[] = {options->seed, (guint32)fuzz_folder_log_bytes(folder)};
    Campaign campaign = {.options = options,
                         .folder = folder,
                         .compilers = g_ptr_array_new_with_free_func(fuzz_compiler_free),
                         .corpus = corpus_new(),
                         .chance = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds)),
                         .to_execute = to_execute_new(),
                         .kept = g_ptr_array_new_with_free_func(sample_free),
                         .suspects = g_ptr_array_new_with_free_func(free_suspect),
                         .suspects_named = g_hash_table_new(g_str_hash, g_str_equal),
                         .deadline = start + (gint64)(options->seconds * G_USEC_PER_SEC)};
    campaign.schedule = schedule_new(campaign.corpus, campaign.chance, options->keeps_to_suite);
    run_stages(&campaign);
    *result = (FuzzResult){campaign.counts, fuzz_folder_rows(folder)};
    g_hash_table_unref(campaign.suspects_named);
    g_ptr_array_unref(campaign.suspects);
    g_ptr_array_unref(campaign.kept);
    to_execute_free(campaign.to_execute);
    schedule_free(campaign.schedule);
    g_rand_free(campaign.chance);
    corpus_free(campaign.corpus);
    g_ptr_array_unref(campaign.compilers);
    fuzz_folder_close(folder);
    if (campaign.error)
        g_propagate_error(error, campaign.error);
    return !campaign.error;
}
