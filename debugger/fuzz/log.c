/* What a campaign has to remember, to be resumed or merged. */
#include "debugger/fuzz/campaign.h"
#include "debugger/fuzz/culprit.h"

/* One sample may depend on what was compiled before it, or on luck. */
enum { MAX_SAMPLES = 3 };

void sample_free(void *sample) {
    g_free(((Sample *)sample)->text);
    g_free(sample);
}

static Sample *copy_sample(const Sample *sample) {
    Sample *copy = g_memdup2(sample, sizeof *sample);
    copy->text = g_strdup(sample->text);
    return copy;
}

static Suspect *suspect_named(Campaign *campaign, const char *culprit) {
    Suspect *suspect = g_hash_table_lookup(campaign->suspects_named, culprit);
    if (suspect)
        return suspect;
    suspect = g_new(Suspect, 1);
    *suspect = (Suspect){g_strdup(culprit), g_ptr_array_new_with_free_func(sample_free), false};
    g_ptr_array_add(campaign->suspects, suspect);
    g_hash_table_insert(campaign->suspects_named, suspect->culprit, suspect);
    to_execute_avoid(campaign->to_execute, culprit);
    return suspect;
}

/* Absurd input, or a pass that exists only for tests or that the suite never runs, makes a poorer
 * report. */
static size_t sample_weight(const Sample *sample) {
    enum { A_PASS = 300, AN_UNUSUAL_PASS = 3000, ABSURD_INPUT = 6000 };
    size_t weight = strlen(sample->text) + (culprit_is_absurd(sample->text) ? ABSURD_INPUT : 0);
    const GPtrArray *pipeline = sample->command->pipeline;
    for (guint i = 0; i < pipeline->len; i++) {
        const FuzzPass *pass =
            g_hash_table_lookup(sample->command->compiler->passes_named,
                                ((const PipelinePass *)pipeline->pdata[i])->name);
        weight += A_PASS + (AN_UNUSUAL_PASS * (size_t)(!pass->is_in_suite +
                                                       (2 * fuzz_pass_is_test_only(pass->name))));
    }
    return weight;
}

/* The lightest come first. False if it is not among them. */
static bool add_sample(Suspect *suspect, const Sample *sample) {
    GPtrArray *samples = suspect->samples;
    guint at = 0;
    while (at < samples->len && sample_weight(samples->pdata[at]) <= sample_weight(sample))
        at++;
    if (suspect->has_test || at == MAX_SAMPLES)
        return false;
    g_ptr_array_insert(samples, (gint)at, copy_sample(sample));
    g_ptr_array_set_size(samples, (gint)MIN(samples->len, (guint)MAX_SAMPLES));
    return true;
}

static void write_line(Campaign *campaign, json_t *line, const Sample *sample) {
    if (sample) {
        json_t *flags = json_array();
        const FuzzCommand *command = sample->command;
        for (char **word = command->words + g_strv_length(command->compiler->words); *word; word++)
            json_array_append_new(flags, history_json_text(*word));
        DATA_ADD(line, FIELD("test", sample->file->path), FIELD("flags", flags),
                 FIELD("ir", sample->text));
    }
    fuzz_folder_log(campaign->folder, line, campaign->error ? NULL : &campaign->error);
}

void campaign_keep(Campaign *campaign, const Sample *sample, const GArray *features) {
    json_t *ids = json_array();
    for (guint i = 0; i < features->len; i++)
        json_array_append_new(ids, json_integer((json_int_t)g_array_index(features, guint64, i)));
    write_line(campaign, DATA(FIELD("features", ids)), sample);
}

bool campaign_suspect(Campaign *campaign, const char *culprit, const Sample *sample) {
    Suspect *suspect = suspect_named(campaign, culprit);
    bool is_new = !suspect->has_test && !suspect->samples->len;
    campaign->counts.suspects += is_new;
    if (add_sample(suspect, sample))
        write_line(campaign, DATA(FIELD("suspect", culprit)), sample);
    return is_new;
}

void campaign_acquit(Campaign *campaign, const Suspect *suspect) {
    json_t *texts = json_array();
    for (guint i = 0; i < suspect->samples->len; i++)
        json_array_append_new(texts, json_integer((json_int_t)batch_hash(
                                         ((const Sample *)suspect->samples->pdata[i])->text)));
    write_line(campaign, DATA(FIELD("unconfirmed", suspect->culprit), FIELD("samples", texts)),
               NULL);
}

/* Another machine may have had the suite elsewhere, so the longest shared ending decides. */
static SeedFile *find_file(const Corpus *corpus, const char *path) {
    SeedFile *found = NULL;
    size_t most = 0;
    size_t length = strlen(path);
    for (guint i = 0; i < corpus->files->len; i++) {
        SeedFile *file = corpus->files->pdata[i];
        size_t own = strlen(file->path);
        size_t shared = 0;
        while (shared < MIN(own, length) &&
               file->path[own - 1 - shared] == path[length - 1 - shared])
            shared++;
        found = shared > most ? file : found;
        most = MAX(most, shared);
    }
    return found;
}

typedef struct {
    Campaign *campaign;
    GHashTable *acquitted; /* hashes, of a culprit and a sample's text together */
} LogReader;

static void read_acquittal(void *context, const json_t *line) {
    const LogReader *reader = context;
    DATA_EACH (hash, data_get(line, "samples"))
        g_hash_table_add(reader->acquitted,
                         GSIZE_TO_POINTER((guint64)json_integer_value(hash) ^
                                          batch_hash(data_text(line, "unconfirmed"))));
}

/* The log names no program, and only passes and flags that the suite's compiler is known to have.
 */
static void read_sample(void *context, const json_t *line) {
    const LogReader *reader = context;
    Campaign *campaign = reader->campaign;
    g_auto(GStrv) flags = data_words(data_get(line, "flags"));
    Sample sample = {.file = flags ? find_file(campaign->corpus, data_text(line, "test")) : NULL,
                     .text = (char *)data_text(line, "ir")};
    sample.command = sample.file ? fuzz_command_read(sample.file->compiler, flags, false) : NULL;
    if (!sample.command)
        return;
    const char *culprit = data_text(line, "suspect");
    guint64 hash = batch_hash(sample.text) ^ batch_hash(culprit);
    if (strchr(culprit, ' ') && !g_hash_table_contains(reader->acquitted, GSIZE_TO_POINTER(hash)))
        add_sample(suspect_named(campaign, culprit), &sample);
    guint before = campaign->counts.features;
    DATA_EACH (id, data_get(line, "features"))
        campaign->counts.features +=
            schedule_add_feature(campaign->schedule, (guint64)json_integer_value(id));
    if (campaign->counts.features > before)
        g_ptr_array_add(campaign->kept, copy_sample(&sample));
}

void campaign_read_folder(Campaign *campaign) {
    g_autoptr(GPtrArray) rows = fuzz_folder_rows(campaign->folder);
    for (guint i = 0; i < rows->len; i++)
        suspect_named(campaign, data_text(rows->pdata[i], "culprit"))->has_test = true;
    g_autoptr(GHashTable) acquitted = g_hash_table_new(NULL, NULL);
    LogReader reader = {campaign, acquitted};
    fuzz_folder_read_logs(campaign->folder, read_acquittal, &reader);
    fuzz_folder_read_logs(campaign->folder, read_sample, &reader);
    for (guint i = 0; i < campaign->suspects->len; i++)
        campaign->counts.suspects +=
            ((const Suspect *)campaign->suspects->pdata[i])->samples->len > 0;
}
