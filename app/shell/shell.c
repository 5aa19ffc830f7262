#include "app/shell/shell.h"

#include "app/shell/progress.h"
#include "ir/escape.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct Shell {
    ProgressLine line;
    bool holds_signals, is_holding;
    sigset_t held, old_mask;
    int interruption;
};

Shell *shell_open(bool holds_signals) {
    Shell *shell = g_new(Shell, 1);
    *shell = (Shell){.line = progress_line_start(), .holds_signals = holds_signals};
    sigemptyset(&shell->held);
    sigaddset(&shell->held, SIGINT);
    sigaddset(&shell->held, SIGTERM);
    sigaddset(&shell->held, SIGHUP);
    return shell;
}

void shell_close(Shell *shell) {
    progress_line_clear(&shell->line);
    fflush(stdout);
    /* A script that runs irstep stops at Ctrl-C only if irstep dies of it. */
    if (shell->interruption)
        raise(shell->interruption);
    if (shell->is_holding)
        pthread_sigmask(SIG_SETMASK, &shell->old_mask, NULL);
    g_free(shell);
}

static bool show(void *context, const char *text) {
    Shell *shell = context;
    progress_line_show_text(&shell->line, text);
    if (!shell->holds_signals)
        return true;
    if (!shell->is_holding)
        pthread_sigmask(SIG_BLOCK, &shell->held, &shell->old_mask);
    shell->is_holding = true;
    int taken = sigtimedwait(&shell->held, NULL, &(struct timespec){0});
    shell->interruption = taken > 0 ? taken : shell->interruption;
    return !shell->interruption;
}

Progress shell_progress(Shell *shell) {
    return (Progress){show, shell};
}

void shell_clear_progress(Shell *shell) {
    progress_line_clear(&shell->line);
}

void shell_say(void *shell, const char *text) {
    if (shell)
        shell_clear_progress(shell);
    g_autoptr(GString) safe = g_string_new("irstep: ");
    ir_escape_append_lines(safe, ir_slice(text));
    fprintf(stderr, "%s\n", safe->str);
}

bool shell_confirm(void *shell, const char *text) {
    const char *last_line = strrchr(text, '\n');
    g_autofree char *reason = g_strndup(text, last_line ? (size_t)(last_line - text) : 0);
    if (*reason)
        shell_say(shell, reason);
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return false;
    g_autofree char *safe = ir_escape(last_line ? last_line + 1 : text);
    fprintf(stderr, "%s [y/N] ", safe);
    char answer[sizeof "yes\n"];
    return fgets(answer, sizeof answer, stdin) &&
           g_regex_match_simple("^y(es)?$", answer, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
