#include "debugger/trials/tool.h"

#include "debugger/trials/library.h"

#define LOADING_FLAGS "load-dialect-plugin|load-pass-plugin|irdl-file"
#define WRITING_FLAGS                                                                              \
    "o|mlir-pass-pipeline-crash-reproducer|mlir-generate-reproducer|log-actions-to|"               \
    "mlir-print-ir-(before|after|tree-dir)|(iree-[a-z-]+-)?dump-[a-z-]+-(to|file)"

/* Each may have its value in the next word. */
static const char WITH_VALUE[] = "^--?(" LOADING_FLAGS "|" WRITING_FLAGS "|pass-pipeline)$";
static const char ONLY_OUTPUT[] =
    "^--?(" WRITING_FLAGS "|mlir-print-ir-[a-z-]+|mlir-pass-pipeline-local-reproducer|"
    "(iree-[a-z-]+-)?dump-[a-z-]+|iree-opt-export-parameters|"
    "mlir-timing[a-z-]*|mlir-pass-statistics[a-z-]*)(=|$)";
static const char FOR_ANY_PIPELINE[] =
    "^--?(" LOADING_FLAGS "|allow-unregistered-dialect|no-implicit-module|verify-each|"
    "mlir-very-unsafe-disable-verifier-on-parsing)(=|$)";
static const char OPT_TOOL[] = "^[^-][^=]*[-_](opt|translate)(-\\d+)?$";

static bool matches(const char *pattern, const char *word) {
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

/* A name with no slash is looked for on a path. */
static char *anchor_program(const char *path, const char *directory) {
    return strchr(path, '/') && directory ? g_canonicalize_filename(path, directory)
                                          : g_strdup(path);
}

static gboolean anchor_match(const GMatchInfo *match, GString *out, void *directory) {
    g_autofree char *name = g_match_info_fetch(match, 0);
    g_autofree char *path = g_canonicalize_filename(name, directory);
    bool is_file = strchr(name, '/') ? g_file_test(path, G_FILE_TEST_EXISTS)
                                     : g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_string_append(out, is_file ? path : name);
    return FALSE;
}

/* The value of a flag, or of a pass's option, may name a file: a plugin, a transform library. */
static char *anchor_files(const char *word, const char *directory) {
    if (!directory)
        return g_strdup(word);
    g_autoptr(GRegex) values =
        g_regex_new(matches("^--?(" LOADING_FLAGS ")=", word)
                        ? "(?<==)[^/].*"
                        : "(?<=[=,{\"])(?!/)[^\\s=,{}()\"]*[./][^\\s=,{}()\"]*",
                    G_REGEX_RAW, 0, NULL);
    char *anchored =
        g_regex_replace_eval(values, word, -1, 0, 0, anchor_match, (void *)directory, NULL);
    return anchored ? anchored : g_strdup(word);
}

/* Another compiler than an *-opt or *-translate tool may read another language. */
static bool is_input(const char *word, bool is_opt, const char *directory) {
    if (*word == '-')
        return is_opt && !word[1];
    g_autofree char *path = g_canonicalize_filename(word, directory);
    return matches("\\.mlir(bc)?$", word) ||
           (is_opt && (strchr(word, '/') || g_file_test(path, G_FILE_TEST_IS_REGULAR)));
}

static void read_flags(Tool *tool, char *const *words, bool is_opt) {
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (; *words; words++) {
        bool is_split = words[1] && matches(WITH_VALUE, *words);
        g_autofree char *word = g_strjoin("=", words[0], is_split ? words[1] : NULL, NULL);
        words += is_split;
        if (!tool->has_input && is_input(word, is_opt, tool->launch.directory)) {
            tool->has_input = true;
            g_strv_builder_add(flags, TOOL_INPUT);
        } else if (!matches(ONLY_OUTPUT, word)) {
            g_autofree char *anchored = anchor_files(word, tool->launch.directory);
            g_strv_builder_add(flags, anchored);
        }
    }
    if (is_opt && !tool->has_input) {
        tool->has_input = true;
        g_strv_builder_add(flags, TOOL_INPUT);
    }
    tool->flags = g_strv_builder_end(flags);
}

/* The index of the program that a leading `env A=B` starts, or else 0. */
static guint skip_env(char *const *command) {
    guint at = 0;
    while (command[at + 1] && matches(at ? "^\\w+=" : "(^|/)env$", command[at]))
        at++;
    return *command[at] == '-' ? 0 : at;
}

static void read_command(Tool *tool, char *const *command, const char *chosen) {
    guint at = 0;
    g_assert(command[0]);
    while (command[at] && !matches(OPT_TOOL, command[at]))
        at++;
    bool is_opt = command[at] != NULL;
    at = is_opt ? at : skip_env(command);
    g_autofree char *here = g_get_current_dir();
    guint count = chosen ? 1 : at + 1;
    tool->compiler = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        tool->compiler[i] =
            chosen ? anchor_program(chosen, here)
                   : anchor_program(command[i], i == 0 || i == at ? tool->launch.directory : NULL);
    read_flags(tool, command + at + 1, is_opt);
    tool->reads_mlir = tool->has_input || chosen;
    tool->has_input &= is_opt || !chosen;
}

/* A *-translate or *-compile tool takes no pipeline and prints no MLIR, but the *-opt tool of its
 * project does. NULL if there is none. */
static GStrv find_opt(char *const *compiler) {
    guint last = g_strv_length((char **)compiler) - 1;
    g_autoptr(GRegex) suffix =
        g_regex_new("(?<=[-_])(translate|compile)(?=(-\\d+)?$)", G_REGEX_RAW, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(suffix, compiler[last], -1, 0, "opt", 0, NULL);
    g_autofree char *found = matches(OPT_TOOL, name) ? g_find_program_in_path(name) : NULL;
    if (!found)
        return NULL;
    GStrv words = g_strdupv((char **)compiler);
    g_free(words[last]);
    words[last] = g_steal_pointer(&name);
    return words;
}

void tool_init(Tool *tool, History *history, const char *compiler, const LaunchProbes *probes) {
    *tool = (Tool){.launch.probes = probes};
    launch_read_recording(&tool->launch, history);
    if (tool->launch.directory && !g_path_is_absolute(tool->launch.directory))
        g_clear_pointer(&tool->launch.directory, g_free);
    char *standard[] = {(char *)launch_default_compiler(), NULL};
    read_command(tool, tool->launch.command ? tool->launch.command : standard, compiler);
    tool->has_input &= tool->launch.command != NULL;
    guint last = g_strv_length(tool->compiler) - 1;
    tool->opt = find_opt(tool->compiler);
    if (!tool->opt && !compiler && !matches(OPT_TOOL, tool->compiler[last]))
        tool->opt = library_opt(history, tool->compiler, probes);
    if (!tool->opt)
        tool->opt = g_strdupv(tool->compiler);
}

void tool_clear(Tool *tool) {
    g_strfreev(tool->compiler);
    g_strfreev(tool->opt);
    g_strfreev(tool->flags);
    launch_clear(&tool->launch);
}

GStrv tool_pipeline_command(const Tool *tool, const char *pipeline) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)tool->opt);
    g_strv_builder_add(words, TOOL_INPUT);
    for (char **flag = tool->flags; *flag; flag++)
        if (matches(FOR_ANY_PIPELINE, *flag))
            g_strv_builder_add(words, *flag);
    if (pipeline) {
        g_autofree char *flag = g_strconcat("--pass-pipeline=", pipeline, NULL);
        g_autofree char *anchored = anchor_files(flag, tool->launch.directory);
        g_strv_builder_add(words, anchored);
    }
    return g_strv_builder_end(words);
}

GStrv tool_recorded_command(const Tool *tool) {
    if (!tool->has_input)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)tool->compiler);
    g_strv_builder_addv(words, (const char **)tool->flags);
    return g_strv_builder_end(words);
}

char *const *tool_flags_of(const Tool *tool, char *const *command) {
    return command + g_strv_length(library_runs(command) ? tool->opt : tool->compiler);
}

/* A program's name with no slash is looked for on a path. */
GStrv tool_anchor_command(char *const *command) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char *const *word = command; *word; word++) {
        bool is_file =
            (word != command || strchr(*word, '/')) && g_file_test(*word, G_FILE_TEST_IS_REGULAR);
        g_autofree char *path = is_file ? g_canonicalize_filename(*word, NULL) : NULL;
        g_strv_builder_add(words, path ? path : *word);
    }
    return g_strv_builder_end(words);
}

GStrv tool_parse_command(const char *text, GError **error) {
    g_auto(GStrv) words = NULL;
    return g_shell_parse_argv(text, NULL, &words, error) ? tool_anchor_command(words) : NULL;
}

GStrv tool_add_flag(char *const *command, const char *flag) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)command);
    if (flag)
        g_strv_builder_add(words, flag);
    return g_strv_builder_end(words);
}
