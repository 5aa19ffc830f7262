#include "app/shell/launch_options.h"

#include "app/attach/probes.h"
#include "app/lit/pick.h"
#include "ir/options.h"

#include <errno.h>
#include <unistd.h>

/* MLIR's flags often have one dash (-cse), so only an exact name is irstep's. As in gdb, a long
 * name of two letters may have one dash too. */
static const GOptionEntry *find_entry(const GOptionEntry *entries, const char *word) {
    if (word[0] != '-')
        return NULL;
    const char *name = word + 1 + (word[1] == '-');
    size_t length = strcspn(name, "=");
    for (; entries && entries->long_name; entries++) {
        if (word[1] == entries->short_name && word[1] && !word[2])
            return entries;
        if (strlen(entries->long_name) == length &&
            strncmp(name, entries->long_name, length) == 0 && (word[1] == '-' || length == 2))
            return entries;
    }
    return NULL;
}

typedef struct {
    GStrvBuilder *own, *others;
    const char *input;
    char **explicit_command;
} Words;

static void sort_words(Words *sorted, const GOptionEntry *shared, const GOptionEntry *entries,
                       char **words) {
    for (; *words && !g_str_equal(*words, "--"); words++) {
        const GOptionEntry *entry = find_entry(shared, *words);
        entry = entry ? entry : find_entry(entries, *words);
        /* After the input, -o is mlir-opt's unless it names a recording. */
        if (g_str_equal(*words, "-o") && sorted->input &&
            !(words[1] && g_str_has_suffix(words[1], ".irstep")))
            entry = NULL;
        if (entry) {
            const char *value = strchr(*words, '=');
            g_autofree char *word = g_strconcat("--", entry->long_name, value, NULL);
            g_strv_builder_add(sorted->own, word);
            if (entry->arg != G_OPTION_ARG_NONE && !value && words[1])
                g_strv_builder_add(sorted->own, *++words);
        } else if (g_str_equal(*words, "--help")) {
            g_strv_builder_add(sorted->own, *words);
        } else {
            g_strv_builder_add(sorted->others, *words);
            if (!sorted->input && (**words != '-' || g_str_equal(*words, "-")))
                sorted->input = *words;
        }
    }
    sorted->explicit_command = *words ? words + 1 : NULL;
}

bool launch_parse_check(const char *word, WireCheck *check, GError **error) {
    for (*check = WIRE_CHECK_AUTO; *check <= WIRE_CHECK_FULL; ++*check)
        if (!word || g_str_equal(word, launch_check_word(*check)))
            return true;
    error_set(error, ERROR_USAGE, "--check takes auto, incremental or full, not '%s'", word);
    return false;
}

static bool choose_command(Launch *launch, const Words *sorted, GError **error) {
    g_auto(GStrv) others = g_strv_builder_end(sorted->others);
    if (sorted->explicit_command) {
        if (others[1])
            error_set(error, ERROR_USAGE, "'%s' stands before '--', and is no option of irstep",
                      others[1]);
        else if (!*sorted->explicit_command)
            error_set(error, ERROR_USAGE, "no compiler after '--'");
        else
            launch->command = g_strdupv(sorted->explicit_command);
    } else if (!sorted->input && isatty(STDIN_FILENO)) {
        error_set(error, ERROR_USAGE, "no input file");
    } else if (sorted->input && g_str_equal(sorted->input, others[1]) &&
               !g_str_equal(sorted->input, "-") && access(sorted->input, R_OK) != 0) {
        error_fail(error, "%s: %s", sorted->input, g_strerror(errno));
    } else if (sorted->input && g_str_equal(sorted->input, others[1]) &&
               g_file_test(sorted->input, G_FILE_TEST_IS_DIR)) {
        error_fail(error, "%s is a folder: name one input file, or a command after '--'",
                   sorted->input);
    } else {
        launch->command = g_steal_pointer(&others);
        launch->is_default = true;
    }
    return launch->command != NULL;
}

/* The first file among the arguments that ends in .mlir, or else the first that is no program. */
static char *find_input(char *const *command) {
    const char *found = NULL;
    for (guint i = 1; command[i]; i++) {
        const char *word = command[i];
        if (*word == '-' || g_str_equal(command[i - 1], "-o") ||
            !g_file_test(word, G_FILE_TEST_IS_REGULAR))
            continue;
        if (g_str_has_suffix(word, ".mlir"))
            return g_strdup(word);
        if (!found && !g_file_test(word, G_FILE_TEST_IS_EXECUTABLE))
            found = word;
    }
    return g_strdup(found);
}

bool launch_check_timeout(double seconds, GError **error) {
    return (seconds >= 0 && seconds <= G_MAXINT) ||
           error_set(error, ERROR_USAGE, "--timeout takes a number of seconds");
}

bool launch_check_substitutions(char *const *substitutions, GError **error) {
    for (; substitutions && *substitutions; substitutions++) {
        if (**substitutions == '=' || !strchr(*substitutions, '=')) {
            error_set(error, ERROR_USAGE, "--subst takes %%NAME=VALUE or TOOL=PATH, not '%s'",
                      *substitutions);
            return false;
        }
    }
    return true;
}

static bool parse_part(const char *word, int *part, GError **error) {
    gint64 number = 0;
    if (word && !g_ascii_string_to_signed(word, 10, 1, G_MAXINT, &number, NULL)) {
        error_set(error, ERROR_USAGE, "--part takes a number from 1, not '%s'", word);
        return false;
    }
    *part = (int)number;
    return true;
}

bool launch_parse(Launch *launch, const Command *command, const GOptionEntry *entries, char **words,
                  GError **error) {
    g_autofree char *check = NULL;
    g_autofree char *run = NULL;
    g_autofree char *part_word = NULL;
    *launch = (Launch){.probes = &probes_for_launch};
    const GOptionEntry shared[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&launch->recording,
         "Write the recording to REC", "REC"},
        {"check", 0, 0, G_OPTION_ARG_STRING, (void *)&check,
         "How to verify each step: auto (the default), incremental or full", "MODE"},
        {"pass", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&launch->only_passes,
         "Step only inside passes that match; others are one step each", "GLOB"},
        {"symbol", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&launch->only_symbols,
         "Step only inside functions that match", "GLOB"},
        {"max-steps", 0, 0, G_OPTION_ARG_INT64, &launch->max_steps,
         "Stop the compiler after N steps", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &launch->timeout,
         "Stop the compiler after this long, and say where it was", "SECONDS"},
        {"keep-loops", 0, 0, G_OPTION_ARG_NONE, &launch->keep_loops,
         "Never stop a rewrite that seems to loop", NULL},
        {"run", 0, 0, G_OPTION_ARG_FILENAME, (void *)&run,
         "Take the command from the file's Nth RUN line; N.K is its Kth compiler", "N"},
        {"part", 0, 0, G_OPTION_ARG_FILENAME, (void *)&part_word,
         "Compile only the Nth part of a --split-input-file test", "N"},
        {"subst", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&launch->substitutions,
         "In a RUN line, put VALUE for a %NAME or for a tool's name", "NAME=VALUE"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GStrvBuilder) own = g_strv_builder_new();
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    g_strv_builder_add(others, launch_default_compiler());
    Words sorted = {.own = own, .others = others};
    sort_words(&sorted, shared, entries, words);

    g_autoptr(GOptionContext) context = command_context(command);
    g_option_context_add_main_entries(context, shared, NULL);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) own_words = g_strv_builder_end(own);
    g_auto(GStrv) rest = options_parse(context, own_words, error);
    if (rest && launch->max_steps < 0) {
        error_set(error, ERROR_USAGE, "--max-steps cannot be negative");
        return false;
    }
    int part;
    if (!rest || !launch_check_timeout(launch->timeout, error) ||
        !launch_parse_check(check, &launch->check, error) || !parse_part(part_word, &part, error) ||
        !launch_check_substitutions(launch->substitutions, error) ||
        !choose_command(launch, &sorted, error))
        return false;
    launch->given = g_strdupv(launch->command);
    launch->input = find_input(launch->command);
    return pick_command(launch, run, part, error);
}

bool execute_options_check(const ExecuteOptions *options, GError **error) {
    if (options->lowering && !options->is_on)
        return error_set(error, ERROR_USAGE, "--lower needs --execute");
    if (options->executor && (!options->is_on || options->lowering))
        return error_set(error, ERROR_USAGE,
                         "--executor needs --execute, and takes the place of --lower");
    return true;
}

void execute_options_clear(ExecuteOptions *options) {
    g_free(options->lowering);
    g_free(options->executor);
}
