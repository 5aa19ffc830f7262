#include "debugger/trials/library.h"

#include "debugger/trials/tool.h"

#define SCRIPT "irstep-library-opt.py"

enum { MAX_COMPLAINT_BYTES = 1000 };

/* That of the environment in which one of `libraries` is installed, or NULL. */
static char *installed_python(char *const *libraries) {
    g_autoptr(GRegex) packages =
        g_regex_new("/lib(64)?/python[^/]*/(site|dist)-packages/.*", G_REGEX_RAW, 0, NULL);
    for (; *libraries; libraries++) {
        g_autofree char *path =
            g_regex_replace_literal(packages, *libraries, -1, 0, "/bin/python3", 0, NULL);
        if (!g_str_equal(path, *libraries) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* A bare name may mean another Python by now, and pytest or a shell script names none. */
static char *find_python(const char *program, char *const *libraries) {
    bool is_python = g_regex_match_simple("(^|/)python[\\d.]*$", program, G_REGEX_RAW, 0);
    char *installed = is_python && strchr(program, '/') ? NULL : installed_python(libraries);
    return installed ? installed : is_python ? g_strdup(program) : NULL;
}

GStrv library_opt(History *history, char *const *compiler, const LaunchProbes *probes) {
    g_autofree char *patched = history_meta(history, "patched");
    g_auto(GStrv) libraries = g_strsplit(patched ? g_strchomp(patched) : "", "\n", -1);
    guint last = g_strv_length((char **)compiler) - 1;
    g_autofree char *python = find_python(compiler[last], libraries);
    g_autofree char *preload = python && probes ? probes->preload() : NULL;
    if (!preload)
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < last; i++)
        g_strv_builder_add(words, compiler[i]);
    g_autofree char *script = g_canonicalize_filename("../" SCRIPT, preload);
    g_strv_builder_add_many(words, python, script, NULL);
    for (char **library = libraries; *library; library++) {
        g_autofree char *flag = g_strconcat("--library=", *library, NULL);
        g_strv_builder_add(words, flag);
    }
    return g_strv_builder_end(words);
}

/* Its index, which is never 0; or 0. */
static guint find_script(char *const *command) {
    for (guint i = 0; command[i]; i++)
        if (g_str_has_suffix(command[i], "/" SCRIPT))
            return i;
    return 0;
}

const char *library_python(char *const *command) {
    guint script = find_script(command);
    return script ? command[script - 1] : NULL;
}

bool library_program_init(LibraryProgram *program, char *const *command, IrSlice ir, double seconds,
                          Progress progress, GError **error) {
    *program = (LibraryProgram){0};
    g_auto(GStrv) asking = tool_add_flag(command, "--print-program");
    TrialPlan plan = {.command = asking, .placeholder = TOOL_INPUT, .seconds = seconds};
    g_autoptr(Trial) trial = trial_run(&plan, ir, progress);
    if (!trial || trial->error)
        return error_fail(error, "%s", trial ? trial->error->message : "interrupted");
    g_auto(GStrv) lines = g_strsplit(trial->output->str, "\n", -1);
    guint count = g_strv_length(lines);
    if (trial->status || count < 3) {
        g_autofree char *path = g_build_filename(trial->folder, TRIAL_FILE, NULL);
        g_string_replace(trial->errors, path, TRIAL_FILE, 0);
        g_string_truncate(trial->errors, MAX_COMPLAINT_BYTES);
        return error_fail(error, "the compiler's Python package cannot run this\n%s",
                          trial->timed_out ? "it took too long to load"
                                           : g_strchomp(trial->errors->str));
    }
    guint script = find_script(command);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; i < script; i++)
        g_strv_builder_add(words, command[i]);
    /* A package may print something as it is imported. */
    g_strv_builder_add_many(words, "-c", lines[count - 3], TOOL_INPUT, NULL);
    program->command = g_strv_builder_end(words);
    program->package = g_strdup(lines[count - 2]);
    return true;
}

void library_program_clear(LibraryProgram *program) {
    g_strfreev(program->command);
    g_free(program->package);
    *program = (LibraryProgram){0};
}
