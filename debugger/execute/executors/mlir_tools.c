#include "debugger/execute/executors/mlir_tools.h"

#include "debugger/execute/harness.h"
#include "debugger/execute/lowering.h"
#include "history/store/steps.h"
#include "ir/temporary.h"

#include <glib/gstdio.h>

#define LOWERED_FILE "lowered.mlir"

enum { TOOL_SECONDS = 60, MAX_CAUSE_BYTES = 200 };

/* `name` is relative to the folder that truly holds `program`. */
static char *find_beside(const char *program, const char *name) {
    g_autofree char *found = program ? g_find_program_in_path(program) : NULL;
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    g_autofree char *path = folder ? g_canonicalize_filename(name, folder) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static char *find_program(const char *name) {
    g_autofree char *found = g_find_program_in_path(name);
    return found ? g_canonicalize_filename(found, NULL) : NULL;
}

static char *find_jit(GError **error) {
    const char *chosen = g_getenv("IRSTEP_MLIR_RUNNER");
    bool is_chosen = chosen && *chosen;
    char *jit = is_chosen ? NULL : find_beside(launch_default_compiler(), "mlir-runner");
    jit = jit ? jit : find_program(is_chosen ? chosen : "mlir-runner");
    if (!jit && is_chosen)
        error_fail(error, "cannot run IRSTEP_MLIR_RUNNER, '%s': not found", chosen);
    else if (!jit)
        error_fail(error,
                   "running a program needs mlir-runner, which is not beside %s or on the PATH; "
                   "set IRSTEP_MLIR_RUNNER",
                   launch_default_compiler());
    return jit;
}

static void add_library(GString *flag, const char *jit, const char *name) {
    g_autofree char *relative = g_strconcat("../lib/", name, NULL);
    g_autofree char *library = name ? find_beside(jit, relative) : NULL;
    if (library)
        g_string_append_printf(flag, ",%s", library);
}

static char *libraries_flag(const Tool *tool, const char *jit, GError **error) {
    g_autofree char *preload = tool->launch.probes->preload();
    g_autofree char *runtime = find_beside(preload, "irstep-runtime.so");
    if (!runtime) {
        error_fail(error, "irstep-runtime.so is missing: install irstep again");
        return NULL;
    }
    GString *flag = g_string_append(g_string_new("--shared-libs="), runtime);
    add_library(flag, jit, "libmlir_c_runner_utils.so");
    add_library(flag, jit, "libmlir_runner_utils.so");
    return g_string_free(flag, FALSE);
}

MlirTools *mlir_tools_new(const ExecutorPlan *plan, GError **error) {
    g_autoptr(MlirTools) tools = g_new0(MlirTools, 1);
    tools->progress = plan->progress;
    tools->recorded_as =
        (Launch){.probes = plan->tool->launch.probes, .check = WIRE_CHECK_INCREMENTAL};
    g_autofree char *opt = find_program(launch_default_compiler());
    if (!opt) {
        error_fail(error, "running a program needs '%s', which is not found; set IRSTEP_MLIR_OPT",
                   launch_default_compiler());
        return NULL;
    }
    tools->opt = g_strdupv((char *[]){opt, TOOL_INPUT, "--mlir-disable-threading", NULL});
    tools->jit = find_jit(error);
    tools->libraries = tools->jit ? libraries_flag(plan->tool, tools->jit, error) : NULL;
    if (!tools->libraries ||
        (plan->lowering && !(tools->custom = lowering_command(plan->tool, plan->lowering, error))))
        return NULL;
    tools->folder = temporary_folder(error);
    return tools->folder ? g_steal_pointer(&tools) : NULL;
}

void mlir_tools_free(MlirTools *tools) {
    temporary_remove(tools->folder);
    g_strfreev(tools->opt);
    g_strfreev(tools->custom);
    g_free(tools->jit);
    g_free(tools->libraries);
    g_free(tools);
}

void mlir_tools_empty_folder(const MlirTools *tools) {
    g_autoptr(GDir) listing = g_dir_open(tools->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(tools->folder, name, NULL);
        g_remove(path);
    }
}

bool mlir_tools_write(const MlirTools *tools, const char *name, IrSlice contents, GError **error) {
    g_autofree char *path = g_build_filename(tools->folder, name, NULL);
    return g_file_set_contents_full(path, contents.data, (gssize)contents.size,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* The first error, without its place in a file that is gone. */
static char *complaint(const Trial *trial) {
    const char *text = trial->errors->str;
    const char *mark = strstr(text, "error: ");
    if (trial->timed_out)
        return g_strdup("it took too long");
    if (trial->status > HISTORY_SIGNAL_STATUS || !*text)
        return g_strdup_printf("the tool ended with status %d", trial->status);
    text = mark ? mark + strlen("error: ") : text;
    return g_strndup(text, MIN(strcspn(text, "\n"), MAX_CAUSE_BYTES));
}

static Trial *start(MlirTools *tools, TrialPlan plan, const GString *text) {
    plan.placeholder = TOOL_INPUT;
    plan.directory = tools->folder;
    plan.seconds += TOOL_SECONDS;
    plan.hides_frames = true;
    Trial *trial = trial_run(&plan, ir_string_slice(text), tools->progress);
    tools->is_interrupted = !trial;
    return trial;
}

static bool fail(const Trial *trial, const char *lead, GError **error) {
    if (!trial)
        return error_fail(error, "interrupted");
    g_autofree char *cause = trial->error ? g_strdup(trial->error->message) : complaint(trial);
    return error_fail(error, "%s: %s", lead, cause);
}

static bool has_succeeded(const Trial *trial) {
    return trial && !trial->error && !trial->status;
}

static bool read_output(const MlirTools *tools, const char *name, GString *text, GError **error) {
    g_autofree char *path = g_build_filename(tools->folder, name, NULL);
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, error))
        return false;
    g_string_append_len(g_string_truncate(text, 0), contents, (gssize)size);
    return true;
}

bool mlir_tools_transform(MlirTools *tools, char *const *tool, const char *const *flags,
                          GString *text, Trial **recording, GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)tool);
    g_strv_builder_add_many(words, "-o", LOWERED_FILE, NULL);
    g_strv_builder_addv(words, (const char **)flags);
    g_auto(GStrv) command = g_strv_builder_end(words);
    if (recording) {
        *recording =
            start(tools, (TrialPlan){.command = command, .recorded_as = &tools->recorded_as}, text);
        if (has_succeeded(*recording) && history_last_step((*recording)->history) != HISTORY_NONE)
            return read_output(tools, LOWERED_FILE, text, error);
        g_clear_pointer(recording, trial_free);
    }
    g_autoptr(Trial) trial = start(tools, (TrialPlan){.command = command}, text);
    /* A pass may report an op that it cannot lower, and go on. */
    return has_succeeded(trial) && !strstr(trial->errors->str, ": error: ")
               ? read_output(tools, LOWERED_FILE, text, error)
               : fail(trial, "it does not lower", error);
}

bool mlir_tools_run(MlirTools *tools, const char *library, double seconds, GString *text,
                    GError **error) {
    g_autoptr(GString) libraries = g_string_new(tools->libraries);
    add_library(libraries, tools->jit, library);
    char *command[] = {tools->jit,     TOOL_INPUT, "-e", HARNESS_ENTRY, "--entry-point-result=void",
                       libraries->str, NULL};
    g_autoptr(Trial) trial =
        start(tools, (TrialPlan){.command = command, .seconds = seconds}, text);
    return has_succeeded(trial) ? read_output(tools, RUNTIME_RESULTS_FILE, text, error)
                                : fail(trial, "mlir-runner cannot run it", error);
}
