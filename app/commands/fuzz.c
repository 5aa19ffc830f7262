#include "debugger/fuzz/fuzz.h"

#include "app/attach/probes.h"
#include "app/lit/folder.h"
#include "app/shell/ask.h"
#include "app/shell/launch_options.h"
#include "app/shell/shell.h"
#include "debugger/reduce/reduce.h"
#include "history/ask/words.h"
#include "ir/escape.h"

#include <stdio.h>

enum {
    USUAL_SECONDS = 300,
    USUAL_REDUCE_SECONDS = 4,
    USUAL_MEGABYTES = 1024,
    MEGABYTE_BITS = 20,
    EXIT_OWN_FAILURE = 125,
};

typedef struct {
    char *folder;
    GStrv substitutions;
    double seconds, reduce_seconds;
    gint64 seed, mutants;
    int jobs, memory, disk;
    gboolean json, yes, keeps_to_suite;
} Arguments;

static void clear_arguments(Arguments *arguments) {
    g_free(arguments->folder);
    g_strfreev(arguments->substitutions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, clear_arguments)

static bool check_arguments(const Arguments *given, GError **error) {
    if (!given->folder)
        return error_set(error, ERROR_USAGE, "name the campaign's folder with -o");
    if (!(given->seconds >= 0 && given->seconds <= G_MAXINT))
        return error_set(error, ERROR_USAGE, "--time takes a number of seconds");
    if (!(given->reduce_seconds > 0 && given->reduce_seconds <= G_MAXINT))
        return error_set(error, ERROR_USAGE, "--reduce-time takes a number of seconds above 0");
    if (given->seed < 0 || given->seed > G_MAXUINT32)
        return error_set(error, ERROR_USAGE, "--seed takes 0 to %u", G_MAXUINT32);
    if (given->jobs < 1 || given->jobs > REDUCE_MAX_JOBS)
        return error_set(error, ERROR_USAGE, "--jobs takes 1 to %d", REDUCE_MAX_JOBS);
    if (given->mutants < 0 || given->memory < 1 || given->disk < 1)
        return error_set(error, ERROR_USAGE,
                         "--mutants, --memory and --disk take a number above 0");
    return launch_check_substitutions(given->substitutions, error);
}

static void clear_test(void *test) {
    g_strfreev(((FuzzTest *)test)->command);
}

/* With the flags of the compilers that are piped into it. NULL unless all are the same *-opt tool.
 */
static GStrv whole_command(const RunLine *line) {
    const char *program = line->command[line->tool];
    g_auto(GStrv) words = lit_line_command(line);
    if (g_regex_match_simple("[-_](translate|compile)(-\\d+)?$", program, G_REGEX_RAW, 0))
        return NULL;
    if (!line->source)
        return g_steal_pointer(&words);
    g_auto(GStrv) earlier = whole_command(line->source);
    if (!earlier || line->tool != line->source->tool ||
        !g_str_equal(earlier[line->tool], words[line->tool]))
        return NULL;
    g_autoptr(GStrvBuilder) joined = g_strv_builder_new();
    g_strv_builder_addv(joined, (const char **)earlier);
    g_strv_builder_addv(joined, (const char **)words + line->tool + 1);
    return g_strv_builder_end(joined);
}

/* `problem` is set to the first reason for leaving a file out, and `unused` counts those. */
static GArray *list_commands(const GPtrArray *files, guint *unused, char **problem) {
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(FuzzTest));
    g_array_set_clear_func(tests, clear_test);
    for (guint i = 0; i < files->len; i++) {
        const LitTest *file = files->pdata[i];
        const char *cause = file->problem;
        guint before = tests->len;
        for (guint k = 0; k < file->lines->len; k++) {
            const RunLine *line = file->lines->pdata[k];
            FuzzTest test = {file->path, line->problem ? NULL : whole_command(line), line->tool};
            if (test.command)
                g_array_append_val(tests, test);
            else if (!cause)
                cause = line->problem ? line->problem : "it runs no *-opt tool";
        }
        if (tests->len == before && cause && !(*unused)++)
            *problem = g_strdup_printf("%s: %s", file->path, cause);
    }
    return tests;
}

static bool may_run(Shell *shell, const GArray *tests, GError **error) {
    g_autoptr(GString) text =
        g_string_new("fuzz runs these compilers with the flags of the RUN lines, "
                     "and runs the programs that they compile:");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tests->len; i++) {
        const FuzzTest *test = &g_array_index(tests, FuzzTest, i);
        if (g_hash_table_add(seen, test->command[test->tool]))
            ir_escape_append(g_string_append(text, "\n  "), ir_slice(test->command[test->tool]));
    }
    return shell_confirm(shell, g_string_append(text, "\nRun them?")->str) ||
           error_fail(error, "fuzzing has to run the tests' compilers; --yes would allow it");
}

static void print_row(json_t *row, bool json) {
    if (json) {
        ask_print_json(json_incref(row));
        return;
    }
    const char *pass = json_string_value(json_array_get(data_get(row, "passes"), 0));
    g_autofree char *plain = history_plain_name(data_text(row, "subject"));
    g_autofree char *line = g_strconcat(plain, pass ? ", in " : "", pass ? pass : "",
                                        data_is(row, "severity", "error") ? "" : " (a warning)",
                                        data_flag(row, "absurd") ? " (absurd input)" : "", NULL);
    g_autofree char *title = ir_escape(line);
    g_autofree char *file =
        ir_escape(data_given(row, "file") ? data_text(row, "file") : "its test has been moved");
    printf("%3" G_GINT64_FORMAT ". %s\n     %s\n", data_number(row, "rank"), title, file);
}

static void print_summary(Shell *shell, const FuzzResult *result) {
    const FuzzCounts *counts = &result->counts;
    g_autoptr(GString) text = g_string_new("");
    if (counts->is_disk_full)
        g_string_append(text, "the search ended early, since the folder has grown past --disk\n");
    if (counts->seeds)
        g_string_append_printf(text,
                               "%u seed%s from %u test%s gave %" G_GUINT64_FORMAT
                               " mutants: %" G_GUINT64_FORMAT " valid, %u kept, %" G_GUINT64_FORMAT
                               " run as programs\n",
                               counts->seeds, history_plural(counts->seeds), counts->files,
                               history_plural(counts->files), counts->mutants, counts->valid,
                               counts->kept, counts->executed);
    g_string_append_printf(text, "culprits: %u in the folder, %u new, %u not confirmed",
                           result->rows->len, counts->confirmed, counts->unconfirmed);
    guint waiting = counts->suspects - counts->confirmed - counts->unconfirmed;
    if (waiting)
        g_string_append_printf(text, "\n%u more are yet to be reduced: run it again with --time=0",
                               waiting);
    shell_say(shell, text->str);
}

static int fuzz(const Arguments *given, const GArray *tests, Shell *shell, GError **error) {
    FuzzOptions options = {.tests = tests,
                           .folder = given->folder,
                           .seed = (guint32)given->seed,
                           .seconds = given->seconds,
                           .most_mutants = (guint64)given->mutants,
                           .reduce_seconds = given->reduce_seconds,
                           .keeps_to_suite = given->keeps_to_suite,
                           .jobs = (unsigned)given->jobs,
                           .memory_bytes = (guint64)given->memory << MEGABYTE_BITS,
                           .disk_bytes = (guint64)given->disk << MEGABYTE_BITS,
                           .probes = &probes_for_launch,
                           .progress = shell_progress(shell)};
    g_auto(FuzzResult) result = {0};
    if ((!given->yes && !may_run(shell, tests, error)) || !fuzz_run(&options, &result, error))
        return 0;
    print_summary(shell, &result);
    for (guint i = 0; i < result.rows->len; i++)
        print_row(result.rows->pdata[i], given->json);
    if (!result.rows->len && given->seconds > 0 && !result.counts.valid &&
        progress_goes_on(options.progress))
        error_fail(error, "no mutant was compiled, so the search has shown nothing");
    return result.rows->len > 0;
}

static int run_fuzz(const Command *command, char **words, GError **error) {
    g_auto(Arguments) given = {.seconds = USUAL_SECONDS,
                               .reduce_seconds = USUAL_REDUCE_SECONDS,
                               .seed = 1,
                               .jobs = (int)MIN(g_get_num_processors(), (guint)REDUCE_MAX_JOBS),
                               .memory = USUAL_MEGABYTES,
                               .disk = USUAL_MEGABYTES};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&given.folder,
         "Write the tests to FOLDER, and go on from what it holds", "FOLDER"},
        {"time", 0, 0, G_OPTION_ARG_DOUBLE, &given.seconds,
         "Search for this long (300); reducing comes after it", "SECONDS"},
        {"mutants", 0, 0, G_OPTION_ARG_INT64, &given.mutants,
         "End the search after about N mutants", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &given.seed, "Make the random choices from N (1)", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &given.jobs,
         "Run N compiles at once (one for each core)", "N"},
        {"reduce-time", 0, 0, G_OPTION_ARG_DOUBLE, &given.reduce_seconds,
         "Cut at each culprit's test for this long (4)", "SECONDS"},
        {"memory", 0, 0, G_OPTION_ARG_INT, &given.memory,
         "Kill a compile that has more memory (1024)", "MB"},
        {"disk", 0, 0, G_OPTION_ARG_INT, &given.disk, "End the search when FOLDER is larger (1024)",
         "MB"},
        {"suite-passes", 0, 0, G_OPTION_ARG_NONE, &given.keeps_to_suite,
         "Try no pass that none of the tests runs", NULL},
        {"subst", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&given.substitutions,
         "In a RUN line, put VALUE for a %NAME or for a tool's name", "NAME=VALUE"},
        {"yes", 'y', 0, G_OPTION_ARG_NONE, &given.yes, "Run the tests' compilers without asking",
         NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Print one JSON object a line", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) paths = command_parse(command, entries, words, 1, G_MAXUINT, error);
    if (!paths || !check_arguments(&given, error))
        return 0;
    /* Compiles run in folders of their own. */
    for (char **path = paths; *path; path++) {
        g_autofree char *relative = *path;
        *path = g_canonicalize_filename(relative, NULL);
    }
    g_autoptr(GPtrArray) files = lit_folder_read(paths, given.substitutions, error);
    if (!files)
        return 0;
    guint unused = 0;
    g_autofree char *problem = NULL;
    g_autoptr(GArray) tests = list_commands(files, &unused, &problem);
    if (!tests->len)
        return error_fail(error, "no test has a RUN line that can be used%s%s", problem ? "\n" : "",
                          problem ? problem : "");
    Shell *shell = shell_open(true);
    g_autofree char *warning = unused ? g_strdup_printf("left out %u test%s, such as %s", unused,
                                                        history_plural(unused), problem)
                                      : NULL;
    if (warning)
        shell_say(shell, warning);
    int status = fuzz(&given, tests, shell, error);
    shell_close(shell);
    return status;
}

const Command command_fuzz = {
    "fuzz",
    "-o FOLDER [--time=SECONDS] [--seed=N] [-j N] [--subst NAME=VALUE] [--yes] [--json] PATH...",
    "Mutate lit tests to find the compiler's bugs, and write a reduced test for each.", run_fuzz,
    EXIT_OWN_FAILURE};
