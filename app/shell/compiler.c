#include "app/shell/compiler.h"

#include "app/attach/probes.h"
#include "app/lit/pick.h"
#include "debugger/live/live.h"
#include "history/store/evidence.h"
#include "history/store/kept.h"
#include "views/match.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct ViewRun {
    Compiler *compiler;
    Launch launch; /* it owns the command and the recording's path, and borrows the rest */
    Live *live;
    bool is_kept;
};

static bool reads_standard_input(const Launch *launch) {
    if (g_strv_contains((const char *const *)launch->command, "-"))
        return true;
    for (char **word = launch->command + 1; *word; word++)
        if (**word != '-' && g_file_test(*word, G_FILE_TEST_EXISTS))
            return false;
    return launch->is_default;
}

static bool spool_standard_input(GError **error) {
    int copy = memfd_create("irstep-input", MFD_CLOEXEC);
    char buffer[1 << 16];
    ssize_t count = -1;
    while (copy >= 0 && (count = read(STDIN_FILENO, buffer, sizeof buffer)) > 0 &&
           write(copy, buffer, (size_t)count) == count) {
    }
    bool whole = count == 0 && lseek(copy, 0, SEEK_SET) == 0 && dup2(copy, STDIN_FILENO) >= 0;
    if (!whole)
        error_fail(error, "cannot read standard input: %s", g_strerror(errno));
    if (copy >= 0)
        close(copy);
    return whole;
}

bool compiler_init(Compiler *compiler, GError **error) {
    compiler->recordings = g_ptr_array_new_with_free_func(g_free);
    if (!isatty(STDIN_FILENO) && lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 &&
        reads_standard_input(&compiler->launch) && !spool_standard_input(error))
        return false;
    compiler->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    return true;
}

static GStrv meta_lines(History *history, const char *key) {
    g_autofree char *text = history_meta(history, key);
    return text && *text ? g_strsplit(text, "\n", -1) : NULL;
}

void compiler_init_from(Compiler *compiler, History *history) {
    Launch *launch = &compiler->launch;
    compiler->recordings = g_ptr_array_new_with_free_func(g_free);
    compiler->input_start = -1;
    launch->probes = &probes_for_launch;
    launch->command = history_command(history);
    launch->directory = history_meta(history, "directory");
    launch->only_passes = meta_lines(history, "only_passes");
    launch->only_symbols = meta_lines(history, "only_symbols");
    g_autofree char *check = history_meta(history, "check");
    for (WireCheck each = WIRE_CHECK_AUTO; each <= WIRE_CHECK_FULL; each++)
        if (g_strcmp0(check, launch_check_word(each)) == 0)
            launch->check = each;
}

void compiler_clear(Compiler *compiler) {
    launch_clear(&compiler->launch);
    g_clear_pointer(&compiler->recordings, g_ptr_array_unref);
}

static char *offers(void *context) {
    const Launch *launch = &((Compiler *)context)->launch;
    g_autoptr(GPtrArray) lines = launch->given ? pick_offers(launch) : NULL;
    return lines ? run_lines_describe(lines) : NULL;
}

static bool pick(void *context, const char *label, int part, GError **error) {
    return pick_command(&((Compiler *)context)->launch, label, part, error);
}

static void stop(ViewRun *run) {
    bool is_empty = !run->live || history_step_count(live_history(run->live)) == 0;
    live_free(run->live);
    if (!is_empty)
        g_ptr_array_add(run->compiler->recordings, g_steal_pointer(&run->launch.recording));
    else if (run->is_kept && run->launch.recording)
        unlink(run->launch.recording);
    g_strfreev(run->launch.command);
    g_free(run->launch.recording);
    g_free(run);
}

static bool choose(Live *live, const ViewChoices *choices, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < choices->disabled->len; i++) {
        g_auto(GStrv) spellings = view_pattern_globs(choices->disabled->pdata[i]);
        g_strv_builder_addv(builder, (const char **)spellings);
    }
    g_auto(GStrv) globs = g_strv_builder_end(builder);
    return live_choose(live, choices->skips, globs, error);
}

/* Only the first run goes where -o says: each later one is a new recording. */
static ViewRun *start(void *context, const ViewChoices *choices, GError **error) {
    Compiler *compiler = context;
    if (!compiler->launch.command) {
        error_fail(error, "this recording holds no command to run");
        return NULL;
    }
    ViewRun *run = g_new0(ViewRun, 1);
    run->compiler = compiler;
    run->launch = compiler->launch;
    run->launch.command = g_strdupv(compiler->launch.command);
    run->is_kept = !g_steal_pointer(&compiler->launch.recording);
    if (run->is_kept)
        run->launch.recording = kept_new_path(run->launch.command, error);
    if (choices->check_full)
        run->launch.check = WIRE_CHECK_FULL;
    if (compiler->input_start >= 0)
        lseek(STDIN_FILENO, compiler->input_start, SEEK_SET);
    run->live = run->launch.recording ? live_start(&run->launch, LIVE_DETACHED, error) : NULL;
    if (run->live && choose(run->live, choices, error))
        return run;
    stop(run);
    return NULL;
}

static History *history_of(ViewRun *run) {
    return live_history(run->live);
}

static ViewRunStatus status(ViewRun *run) {
    static const ViewRunState states[] = {[LIVE_RUNNING] = VIEW_RUNNING,
                                          [LIVE_PAUSED] = VIEW_PAUSED,
                                          [LIVE_PAUSED_BEFORE_ATTEMPT] = VIEW_PAUSED_BEFORE_ATTEMPT,
                                          [LIVE_ENDED] = VIEW_ENDED};
    LivePosition position = live_position(run->live);
    return (ViewRunStatus){states[live_state(run->live)], position.pid, position.rule, position.op,
                           position.address};
}

static void allow(ViewRun *run, int64_t steps, bool pause_on_invalid) {
    live_allow(run->live, steps, pause_on_invalid);
}

static void allow_until_attempt(ViewRun *run, int64_t attempt) {
    live_allow_until_attempt(run->live, attempt);
}

static void wait_a_moment(ViewRun *run, int wake_file) {
    live_wait(run->live, wake_file);
}

/* The compiler's own words say best what is wrong with an input or a flag. */
static void explain_failure(ViewRun *run, GError **error) {
    g_autoptr(GError) cause = NULL;
    int exit_status = live_exit_status(run->live, &cause);
    g_autoptr(GString) text = history_stderr(live_history(run->live), 0, G_MAXINT64);
    g_autofree char *name = g_path_get_basename(run->launch.command[0]);
    g_autofree char *reason =
        cause ? g_strdup(cause->message)
              : g_strdup_printf("%s exited with status %d before it loaded any IR", name,
                                exit_status);
    const char *link = cause ? "\nThe compiler wrote:\n" : ":\n";
    error_fail(error, "%s%s%s", reason, text->len ? link : "", g_strchomp(text->str));
}

ViewCompiler compiler_for_views(Compiler *compiler) {
    return (ViewCompiler){.context = compiler,
                          .offers = offers,
                          .pick = pick,
                          .start = start,
                          .stop = stop,
                          .history = history_of,
                          .status = status,
                          .allow = allow,
                          .allow_until_attempt = allow_until_attempt,
                          .wait = wait_a_moment,
                          .explain_failure = explain_failure};
}
