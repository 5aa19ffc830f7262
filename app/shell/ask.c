#include "app/shell/ask.h"

#include "app/shell/progress.h"
#include "app/shell/reading.h"
#include "debugger/questions/answer.h"
#include "ir/escape.h"

#include <signal.h>
#include <unistd.h>

typedef struct {
    ProgressLine progress;
    /* From the first pulse on, the signals that would end irstep wait for the next, so that the
     * question can stop what it started and keep what it has found. */
    bool holds_signals;
    sigset_t held, old_mask;
    int interruption;
} Shell;

static void say(void *context, const char *text) {
    progress_line_clear(&((Shell *)context)->progress);
    g_autoptr(GString) safe = g_string_new("irstep: ");
    ir_escape_append_lines(safe, ir_slice(text));
    fprintf(stderr, "%s\n", safe->str);
}

static bool confirm(void *context, const char *question) {
    const char *last_line = strrchr(question, '\n');
    g_autofree char *reason = g_strndup(question, last_line ? (size_t)(last_line - question) : 0);
    if (*reason)
        say(context, reason);
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return false;
    g_autofree char *safe = ir_escape(last_line ? last_line + 1 : question);
    fprintf(stderr, "%s [y/N] ", safe);
    char answer[sizeof "yes\n"];
    return fgets(answer, sizeof answer, stdin) &&
           g_regex_match_simple("^y(es)?$", answer, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool pulse(void *context, const char *progress) {
    Shell *shell = context;
    if (!shell->holds_signals) {
        sigemptyset(&shell->held);
        sigaddset(&shell->held, SIGINT);
        sigaddset(&shell->held, SIGTERM);
        sigaddset(&shell->held, SIGHUP);
        pthread_sigmask(SIG_BLOCK, &shell->held, &shell->old_mask);
        shell->holds_signals = true;
    }
    progress_line_show_text(&shell->progress, progress);
    int taken = sigtimedwait(&shell->held, NULL, &(struct timespec){0});
    shell->interruption = taken > 0 ? taken : shell->interruption;
    return !shell->interruption;
}

static void show(void *context, const char *progress) {
    progress_line_show_text(&((Shell *)context)->progress, progress);
}

QuestionFront ask_open_front(void) {
    Shell *shell = g_new(Shell, 1);
    *shell = (Shell){.progress = progress_line_start()};
    return (QuestionFront){
        .say = say, .confirm = confirm, .pulse = pulse, .show = show, .context = shell};
}

void ask_close_front(QuestionFront front) {
    g_autofree Shell *shell = front.context;
    progress_line_clear(&shell->progress);
    fflush(stdout);
    /* A script that runs irstep stops at Ctrl-C only if irstep dies of it. */
    if (shell->interruption)
        raise(shell->interruption);
    if (shell->holds_signals)
        pthread_sigmask(SIG_SETMASK, &shell->old_mask, NULL);
}

int ask_in_shell(const Question *question, char **words, GError **error) {
    g_auto(QuestionCall) call = {0};
    if (!question_parse(&call, question, words, false, error))
        return 0;
    g_autoptr(History) history = reading_open(call.path, error);
    if (!history)
        return 0;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    call.front = ask_open_front();
    call.history = history;
    call.cursor = cursor;
    history_cursor_set_progress(cursor, answer_progress(&call));
    call.step = history_last_step(history);
    answer_question(&call, NULL, error);
    ask_close_front(call.front);
    return call.status;
}
