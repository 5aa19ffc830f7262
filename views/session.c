#include "views/session.h"

#include "history/store/bookmarks.h"
#include "ir/escape.h"
#include "views/breakpoints.h"
#include "views/panes/browser.h"
#include "views/term/keys.h"
#include "views/panes/report.h"
#include "views/panes/steps.h"
#include "views/term/theme.h"

#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { PULSE_MICROSECONDS = 100000, DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 24 };

static void claim_signals(ViewSession *session) {
    /* SIGXFSZ is taken and dropped: the write that raised it then fails, and says why. */
    static const int taken[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGWINCH, SIGUSR1, SIGXFSZ};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        sigaddset(&set, taken[i]);
    sigprocmask(SIG_BLOCK, &set, &session->old_signal_mask);
    session->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

void view_take_signals(ViewSession *session) {
    for (struct signalfd_siginfo info; read(session->signals, &info, sizeof info) == sizeof info;) {
        int number = (int)info.ssi_signo;
        session->interrupted |= number == SIGINT;
        session->resized |= number == SIGWINCH;
        session->nudged |= number == SIGUSR1;
        if (number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
            session->fatal_signal = number;
            session->interrupted = session->quitting = true;
        }
    }
}

ViewSession *view_session_new(const ViewCompiler *compiler) {
    ViewSession *session = g_new(ViewSession, 1);
    *session = (ViewSession){.base = HISTORY_NONE,
                             .compiler = compiler,
                             .choices = {.skips = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                         .disabled = g_ptr_array_new_with_free_func(g_free)},
                             .keys = view_keys_new(),
                             .theme = g_new0(ViewTheme, 1),
                             .breakpoints = view_breakpoints_new(),
                             .browser = view_browser_new(),
                             .steps = view_steps_new(),
                             .report = view_report_new(),
                             .focus = VIEW_PANE_IR,
                             .width = DEFAULT_WIDTH,
                             .height = DEFAULT_HEIGHT,
                             .message = g_string_new("")};
    claim_signals(session);
    return session;
}

static void close_recording(ViewSession *session) {
    g_clear_pointer(&session->change, history_change_free);
    g_clear_pointer(&session->spare, history_cursor_free);
    g_clear_pointer(&session->findings, g_ptr_array_unref);
    g_clear_pointer(&session->bookmarks, g_array_unref);
    if (session->run)
        session->compiler->stop(session->run);
    else
        history_close(session->history);
}

void view_session_free(ViewSession *session) {
    if (!session)
        return;
    close_recording(session);
    g_array_unref(session->choices.skips);
    g_ptr_array_unref(session->choices.disabled);
    view_keys_free(session->keys);
    view_breakpoints_free(session->breakpoints);
    view_browser_free(session->browser);
    view_steps_free(session->steps);
    view_report_free(session->report);
    g_clear_pointer(&session->search, g_regex_unref);
    g_string_free(session->message, TRUE);
    g_free(session->theme);
    g_free(session->options.debugger);
    g_free(session->progress);
    view_take_signals(session);
    close(session->signals);
    sigprocmask(SIG_SETMASK, &session->old_signal_mask, NULL);
    g_free(session);
}

void view_session_adopt(ViewSession *session, History *history, ViewRun *run) {
    close_recording(session);
    session->history = history;
    session->run = run;
    session->change = history_change_new(history);
    session->spare = history_cursor_new(history);
    g_autofree char *origin = history_meta(history, "origin");
    session->imported = g_strcmp0(origin, "import") == 0;
    session->partial = false;
    view_steps_reset(session->steps);
    view_report_close(session);
    view_session_reload(session);
    view_show(session, 0, HISTORY_NONE);
}

void view_session_reload(ViewSession *session) {
    g_clear_pointer(&session->findings, g_ptr_array_unref);
    g_clear_pointer(&session->bookmarks, g_array_unref);
    session->findings = history_findings(session->history);
    session->bookmarks = history_bookmarks(session->history);
    g_autofree char *unseen = history_meta(session->history, "unseen");
    if (unseen && !session->partial)
        view_say(session, "part of the compile was not recorded: %s", unseen);
    session->partial = unseen != NULL;
}

bool view_show(ViewSession *session, int64_t step, int64_t base) {
    if (!history_step(session->history, step, &session->step))
        return false;
    const IrStyle *style = view_browser_before_seek(session);
    if (!(base == HISTORY_NONE ? history_change_seek_step(session->change, step, style)
                               : history_change_seek(session->change, base, step, style)))
        return false;
    session->base = base;
    view_arrange(session);
    view_browser_after_seek(session);
    view_steps_follow(session);
    return true;
}

void view_say(ViewSession *session, const char *format, ...) {
    if (session->message->len)
        g_string_append_c(session->message, '\n');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(session->message, format, arguments);
    va_end(arguments);
}

void view_say_error(ViewSession *session, const GError *error) {
    view_say(session, "error: %s", error->message);
    session->message_is_error = true;
}

void view_hush(ViewSession *session) {
    g_string_truncate(session->message, 0);
    session->message_is_error = false;
}

/* On one line of a terminal that has no screen on it. Spaces work on any terminal. */
static void say_progress(ViewSession *session) {
    enum { COLUMNS = 72 };
    g_autofree char *safe = ir_escape(session->progress);
    g_autofree char *text = session->progress ? g_str_to_ascii(safe, "C") : NULL;
    if (text)
        fprintf(stderr, "irstep: %-*.*s\r", COLUMNS - 8, COLUMNS - 8, text);
    else
        fprintf(stderr, "%*s\r", COLUMNS, "");
    session->progress_printed = text != NULL;
}

void view_rest(ViewSession *session) {
    if (session->progress_printed)
        say_progress(session);
    session->next_pulse = 0;
}

bool view_pulse(ViewSession *session, const char *format, ...) {
    gint64 now = g_get_monotonic_time();
    if (!session->next_pulse)
        session->next_pulse = now + PULSE_MICROSECONDS;
    if (now < session->next_pulse)
        return !session->interrupted;
    session->next_pulse = now + PULSE_MICROSECONDS;
    view_take_signals(session);
    va_list arguments;
    va_start(arguments, format);
    session->progress = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (session->front)
        session->front->draw(session->front->context);
    else if (isatty(STDERR_FILENO))
        say_progress(session);
    g_clear_pointer(&session->progress, g_free);
    return !session->interrupted;
}

static bool pulse_at_step(void *context, int64_t step) {
    return view_pulse(context, "reading step %" PRId64, step);
}

void view_begin_question(ViewSession *session) {
    history_cursor_set_pulse(session->spare, pulse_at_step, session);
}

bool view_end_question(ViewSession *session, GError **error) {
    history_cursor_set_pulse(session->spare, NULL, NULL);
    if (!session->interrupted)
        return true;
    g_clear_error(error);
    return error_fail(error, "interrupted");
}

bool view_confirm(ViewSession *session, const char *question, GError **error) {
    if (!session->front)
        return error_fail(error, "%s\nWith no screen to ask on, add --yes to the command",
                          question);
    return session->front->confirm(session->front->context, question) ||
           error_fail(error, "not confirmed, so nothing was done");
}
