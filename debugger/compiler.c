#include "debugger/compiler.h"

#include "history/store/evidence.h"
#include "history/store/kept.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct CompilerRun {
    Compiler *compiler;
    Launch launch; /* it owns the command and the recording's path, and borrows the rest */
    Guide *guide;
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
    if (!isatty(STDIN_FILENO) && lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 &&
        reads_standard_input(&compiler->launch) && !spool_standard_input(error))
        return false;
    compiler->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    return true;
}

void compiler_init_from(Compiler *compiler, History *history) {
    compiler->input_start = -1;
    launch_read_recording(&compiler->launch, history);
}

void compiler_clear(Compiler *compiler) {
    launch_clear(&compiler->launch);
    g_clear_pointer(&compiler->recordings, g_ptr_array_unref);
    g_clear_error(&compiler->not_undone);
}

void compiler_stop(CompilerRun *run) {
    bool is_empty = !run->guide || history_step_count(live_history(compiler_live(run))) == 0;
    guide_end(run->guide, run->compiler->not_undone ? NULL : &run->compiler->not_undone);
    if (!run->compiler->recordings)
        run->compiler->recordings = g_ptr_array_new_with_free_func(g_free);
    if (!is_empty)
        g_ptr_array_add(run->compiler->recordings, g_steal_pointer(&run->launch.recording));
    else if (run->is_kept && run->launch.recording)
        unlink(run->launch.recording);
    g_strfreev(run->launch.command);
    g_free(run->launch.recording);
    g_free(run);
}

CompilerRun *compiler_start(Compiler *compiler, const Choices *choices, GError **error) {
    if (!compiler->launch.command) {
        error_fail(error, "this recording holds no command to run");
        return NULL;
    }
    CompilerRun *run = g_new0(CompilerRun, 1);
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
    run->guide = run->launch.recording ? guide_start(&run->launch, choices, NULL, error) : NULL;
    if (run->guide)
        return run;
    compiler_stop(run);
    return NULL;
}

Live *compiler_live(const CompilerRun *run) {
    return guide_live(run->guide);
}

Guide *compiler_guide(const CompilerRun *run) {
    return run->guide;
}

/* The compiler's own words say best what is wrong with an input or a flag. */
void compiler_explain_failure(CompilerRun *run, GError **error) {
    g_autoptr(GError) cause = NULL;
    int exit_status = live_exit_status(compiler_live(run), &cause);
    g_autoptr(GString) text = history_stderr(live_history(compiler_live(run)), 0, G_MAXINT64);
    g_autofree char *name = g_path_get_basename(run->launch.command[0]);
    g_autofree char *reason =
        cause ? g_strdup(cause->message)
              : g_strdup_printf("%s exited with status %d before it loaded any IR", name,
                                exit_status);
    const char *link = cause ? "\nThe compiler wrote:\n" : ":\n";
    error_fail(error, "%s%s%s", reason, text->len ? link : "", g_strchomp(text->str));
}
