#include "debugger/execute/executors/mlir_tools.h"

#include "debugger/execute/harness.h"
#include "debugger/execute/lowering.h"
#include "debugger/execute/rules.h"
#include "debugger/live/forker.h"
#include "history/store/steps.h"

#include <signal.h>

#define LOWERED_FILE "lowered.mlir"

static char *find_program(const char *name) {
    g_autofree char *found = g_find_program_in_path(name);
    return found ? g_canonicalize_filename(found, NULL) : NULL;
}

static char *find_jit(GError **error) {
    const char *chosen = g_getenv("IRSTEP_MLIR_RUNNER");
    bool is_chosen = chosen && *chosen;
    char *jit = is_chosen ? NULL : scratch_find_beside(launch_default_compiler(), "mlir-runner");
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

/* conda-forge has only the names that end in a version. */
static void add_library(GString *flag, const char *jit, const char *name) {
    g_autofree char *relative = g_strconcat("../lib/", name, "*", NULL);
    g_autofree char *library = name ? scratch_find_beside(jit, relative) : NULL;
    if (library)
        g_string_append_printf(flag, ",%s", library);
}

static char *libraries_flag(const Tool *tool, const char *jit, GError **error) {
    g_autofree char *preload = tool->launch.probes->preload();
    g_autofree char *runtime = scratch_find_beside(preload, "irstep-runtime.so");
    if (!runtime) {
        error_fail(error, "irstep-runtime.so is missing: install irstep again");
        return NULL;
    }
    GString *flag = g_string_append(g_string_new("--shared-libs="), runtime);
    add_library(flag, jit, "libmlir_c_runner_utils.so");
    add_library(flag, jit, "libmlir_runner_utils.so");
    return g_string_free(flag, FALSE);
}

/* The flags are those that the trials will ask for. `program` may be NULL. */
static void start_forker(char *program, const LaunchProbes *probes, unsigned flags) {
    g_auto(GStrv) environment = g_get_environ();
    if (program)
        forker_give_back(forker_take((char *[]){program, NULL}, NULL, environment, probes,
                                     flags | FORKER_BOUND));
}

static void *start_opt(void *probes) {
    g_autofree char *opt = find_program(launch_default_compiler());
    start_forker(opt, probes, FORKER_RECORDED);
    return NULL;
}

/* The thread takes no signal. */
GThread *mlir_tools_start_early(const LaunchProbes *probes) {
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    GThread *thread = g_thread_try_new("tools", start_opt, (void *)probes, NULL);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return thread;
}

void mlir_tools_finish_starting(GThread *thread, const LaunchProbes *probes) {
    g_autofree char *jit = find_jit(NULL);
    start_forker(jit, probes, 0);
    g_thread_join(thread);
}

MlirTools *mlir_tools_new(const ExecutorPlan *plan, GError **error) {
    g_autoptr(MlirTools) tools = g_new0(MlirTools, 1);
    tools->recorded_as = (Launch){
        .probes = plan->tool->launch.probes, .check = WIRE_CHECK_INCREMENTAL, .may_bind = true};
    g_autofree char *opt = find_program(launch_default_compiler());
    if (!opt) {
        error_fail(error, "running a program needs '%s', which is not found; set IRSTEP_MLIR_OPT",
                   launch_default_compiler());
        return NULL;
    }
    tools->opt = g_strdupv((char *[]){opt, TOOL_INPUT, "--mlir-disable-threading", NULL});
    tools->folds = rules_list_folds(plan->history);
    tools->jit = find_jit(error);
    tools->libraries = tools->jit ? libraries_flag(plan->tool, tools->jit, error) : NULL;
    if (!tools->libraries ||
        (plan->lowering && !(tools->custom = lowering_command(plan->tool, plan->lowering, error))))
        return NULL;
    if (plan->lowering)
        tools->custom_folds = lowering_command(plan->tool, LOWERING_FOLDS, NULL);
    return scratch_init(&tools->scratch, plan->progress, error) ? g_steal_pointer(&tools) : NULL;
}

void mlir_tools_free(MlirTools *tools) {
    scratch_clear(&tools->scratch);
    g_strfreev(tools->opt);
    g_strfreev(tools->custom);
    g_strfreev(tools->folds);
    g_strfreev(tools->custom_folds);
    g_free(tools->jit);
    g_free(tools->libraries);
    g_free(tools);
}

static Trial *start(MlirTools *tools, TrialPlan plan, const GString *text) {
    plan.seconds += SCRATCH_TOOL_SECONDS;
    plan.forks_with = tools->recorded_as.probes;
    return scratch_run(&tools->scratch, plan, ir_string_slice(text));
}

bool mlir_tools_transform(MlirTools *tools, MlirTransform how, GString *text, Trial **recording,
                          GError **error) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)how.tool);
    g_strv_builder_add_many(words, "-o", LOWERED_FILE, NULL);
    g_strv_builder_addv(words, (const char **)how.flags);
    g_auto(GStrv) command = g_strv_builder_end(words);
    if (recording) {
        TrialPlan plan = {.command = command,
                          .recorded_as = &tools->recorded_as,
                          .disabled = how.stops_folds ? tools->folds : NULL};
        *recording = start(tools, plan, text);
        if (scratch_has_succeeded(*recording) &&
            history_last_step((*recording)->history) != HISTORY_NONE) {
            tools->has_recorded_opt |= how.tool == tools->opt;
            return scratch_read(&tools->scratch, LOWERED_FILE, text, error);
        }
        if (how.stops_folds && *recording && (*recording)->history &&
            history_step_count((*recording)->history))
            return error_fail(error, "it does not lower without its folds");
        g_clear_pointer(recording, trial_free);
    }
    TrialPlan plan = {.command = command,
                      .shares_forker = tools->has_recorded_opt && how.tool == tools->opt};
    g_autoptr(Trial) trial = start(tools, plan, text);
    /* A pass may report an op that it cannot lower, and go on. */
    return scratch_has_succeeded(trial) && !strstr(trial->errors->str, ": error: ")
               ? scratch_read(&tools->scratch, LOWERED_FILE, text, error)
               : scratch_fail(trial, "it does not lower", error);
}

static const char UNKNOWN_OP[] = "not found for custom op '";

bool mlir_tools_run(MlirTools *tools, const char *library, const char *optimization, double seconds,
                    GString *text, GError **error) {
    g_autoptr(GString) libraries = g_string_new(tools->libraries);
    add_library(libraries, tools->jit, library);
    char *command[] = {
        tools->jit,     TOOL_INPUT,           "-e", HARNESS_ENTRY, "--entry-point-result=void",
        libraries->str, (char *)optimization, NULL};
    TrialPlan plan = {.command = command, .seconds = seconds};
    g_autoptr(Trial) trial = start(tools, plan, text);
    /* The calls are made in children, so that is LLVM's own crash. Other code may not meet it. */
    if (trial && !trial->error && !trial->timed_out && trial->status > HISTORY_SIGNAL_STATUS) {
        command[G_N_ELEMENTS(command) - 2] = "--O1";
        trial_free(trial);
        trial = start(tools, plan, text);
    }
    if (scratch_has_succeeded(trial))
        return scratch_read(&tools->scratch, RUNTIME_RESULTS_FILE, text, error);
    /* mlir-runner knows no dialect but those that it translates. */
    const char *op = trial && !trial->error ? strstr(trial->errors->str, UNKNOWN_OP) : NULL;
    op = op ? op + strlen(UNKNOWN_OP) : NULL;
    return op ? error_fail(error, "it does not lower: %.*s is left", (int)strcspn(op, "'\n"), op)
              : scratch_fail(trial, "mlir-runner cannot run it", error);
}
