#include "debugger/repeat/repeat.h"

#include "debugger/live/experiment.h"
#include "debugger/repeat/finding.h"
#include "debugger/repeat/shuffle.h"
#include "history/ask/words.h"
#include "ir/temporary.h"

#include <unistd.h>

/* Two ops have the same order in all of so many random layouts once in 4,000 times. */
enum { MOST_CONFIRMING_RERUNS = 12, MOST_RERUNS = 1000 };

typedef struct {
    TrialPlan plan;
    IrSlice ir;
    bool is_experiment;
    Progress progress;
    RepeatResult *result;

    /* Set by `repeat`. */
    const char *folder, *library;
} Job;

void repeat_result_clear(RepeatResult *result) {
    g_clear_pointer(&result->finding, history_finding_free);
}

static GStrv make_environment(const Job *job, const Experiment *experiment, const char *missed) {
    g_autofree char *layout = g_strdup_printf("%u", job->result->reruns);
    g_autofree char *caches = g_build_filename(job->folder, layout, NULL);
    GStrv environment = experiment              ? g_strdupv(experiment_environment(experiment))
                        : job->plan.environment ? g_strdupv((char **)job->plan.environment)
                                                : experiment_caches_in(caches);
    environment = g_environ_setenv(environment, SHUFFLE_LAYOUT_VARIABLE, layout, TRUE);
    environment = g_environ_setenv(environment, SHUFFLE_MISSED_VARIABLE, missed, TRUE);
    return launch_add_preload(environment, job->library);
}

static bool check_trial(const Job *job, const Trial *trial, GError **error) {
    if (!trial)
        return error_fail(error, "interrupted");
    if (trial->error)
        return error_fail(error, "rerun %u: %s", job->result->reruns, trial->error->message);
    return (!trial->timed_out && history_state(trial->history) == HISTORY_FINISHED) ||
           error_fail(error, "rerun %u had to be stopped, though the first run came to its end",
                      job->result->reruns);
}

static Trial *rerun(const Job *job, GError **error) {
    progress_report(job->progress, "rerun %u, with another layout of the heap",
                    ++job->result->reruns);
    Experiment *experiment =
        job->is_experiment ? experiment_new(job->plan.recorded_as->probes, error) : NULL;
    if (job->is_experiment && !experiment)
        return NULL;
    g_autofree char *missed = g_build_filename(job->folder, "missed", NULL);
    g_auto(GStrv) environment = make_environment(job, experiment, missed);
    TrialPlan plan = job->plan;
    plan.environment = environment;
    g_autoptr(Trial) trial = trial_run(&plan, job->ir, job->progress);
    job->result->has_own_malloc |= g_file_test(missed, G_FILE_TEST_EXISTS);
    return experiment_end(experiment, error) && check_trial(job, trial, error)
               ? g_steal_pointer(&trial)
               : NULL;
}

/* The first run may have had another environment, input or cache than any rerun. So only reruns
 * that differ from each other show that the compile varies. */
static bool confirm(const Job *job, const Ending *odd, GError **error) {
    for (int tries = 0; tries < MOST_CONFIRMING_RERUNS; tries++) {
        g_autoptr(Trial) trial = rerun(job, error);
        if (!trial)
            return false;
        g_auto(Hasher) hasher = hasher_new(trial->history, job->progress);
        g_auto(Ending) ending = ending_read(&hasher);
        EndingsVerdict verdict = endings_compare(odd, &ending).verdict;
        if (verdict && verdict != ENDINGS_UNPAIRED)
            return true;
    }
    return error_fail(error, "the reruns agree with each other, but not with the first run. The "
                             "compiler, its input or its environment must have changed");
}

static bool compare_rerun(const Job *job, const Hasher *first, const Ending *expected,
                          GError **error) {
    g_autoptr(Trial) trial = rerun(job, error);
    if (!trial)
        return false;
    g_auto(Hasher) hasher = hasher_new(trial->history, job->progress);
    g_auto(Ending) ending = ending_read(&hasher);
    EndingsDifference difference = endings_compare(expected, &ending);
    unsigned number = job->result->reruns;
    if (difference.verdict == ENDINGS_UNPAIRED)
        return error_fail(error, "rerun %u did not compile all that the first run did", number);
    /* A rerun that was like the first has confirmed it already. */
    if (difference.verdict && number == 1 && !confirm(job, &ending, error))
        return false;
    if (difference.verdict)
        job->result->finding = repeat_finding((Hasher[]){*first, hasher}, &difference, number);
    return history_check(trial->history, error);
}

static bool repeat(History *history, Job job, unsigned reruns, GError **error) {
    *job.result = (RepeatResult){0};
    if (history_state(history) != HISTORY_FINISHED || history_step_count(history) == 0)
        return error_fail(error, "only a compile that has steps and came to its end is repeated");
    g_autofree char *path =
        launch_own_library(job.plan.recorded_as->probes, "irstep-shuffle.so", error);
    g_autoptr(TemporaryPath) folder = path ? temporary_folder(error) : NULL;
    if (!folder)
        return false;
    int file;
    g_autofree char *library = launch_spell_preload(path, &file);
    job.folder = folder;
    job.library = library;
    g_auto(Hasher) hasher = hasher_new(history, job.progress);
    g_auto(Ending) expected = ending_read(&hasher);
    bool can_tell = true;
    while (can_tell && !job.result->finding && job.result->reruns < reruns)
        can_tell = compare_rerun(&job, &hasher, &expected, error);
    if (file >= 0)
        close(file);
    /* A seek that was interrupted leaves hashes that mean nothing. */
    if (can_tell && history_check(history, error) &&
        (progress_goes_on(job.progress) || error_fail(error, "interrupted")))
        return true;
    repeat_result_clear(job.result);
    return false;
}

bool repeat_trial(History *history, const TrialPlan *plan, IrSlice ir, unsigned reruns,
                  Progress progress, RepeatResult *result, GError **error) {
    return repeat(history, (Job){*plan, ir, .progress = progress, .result = result}, reruns, error);
}

static bool is_altered(History *history) {
    static const char *const KEYS[] = {"skipped_attempts", "disabled_patterns", "edited"};
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        g_autofree char *value = history_meta(history, KEYS[i]);
        if (value && *value)
            return true;
    }
    return false;
}

bool repeat_command(History *history, const Launch *launch, unsigned reruns, Progress progress,
                    RepeatResult *result, GError **error) {
    if (is_altered(history))
        return error_fail(error, "this run was altered by skip, disable or edit. Repeat the one "
                                 "that it came from");
    g_autofree char *here = g_get_current_dir();
    Launch plain = *launch;
    plain.checks_round_trip = false;
    TrialPlan plan = {.command = launch->command,
                      .directory = launch->directory ? launch->directory : here,
                      .seconds = G_MAXINT,
                      .recorded_as = &plain};
    return repeat(history, (Job){plan, ir_slice(""), true, progress, .result = result}, reruns,
                  error);
}

bool repeat_check_count(int64_t reruns, GError **error) {
    return (reruns >= 1 && reruns <= MOST_RERUNS) ||
           error_set(error, ERROR_USAGE, "give a number of reruns from 1 to %d", MOST_RERUNS);
}

bool repeat_store(History *history, const RepeatResult *result, GError **error) {
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    g_ptr_array_add(findings, result->finding);
    return history_amend_findings(history, HISTORY_FINDING_NONDETERMINISM, findings, error);
}

char *repeat_summary(const RepeatResult *result) {
    return g_strdup_printf(
        "%s %u rerun%s with other layouts of the heap. Races between threads are not seen%s",
        result->finding ? "the compile varied within" : "the IR came out the same in",
        result->reruns, history_plural(result->reruns),
        result->has_own_malloc
            ? ". A program of this command has its own malloc, so irstep could not vary its heap"
            : "");
}
