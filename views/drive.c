#include "views/drive.h"

#include "views/match.h"

#include <poll.h>

enum { FOLLOW_MILLISECONDS = 100 };

/* What-if choices are kept in the meta table, so that a rerun of a rerun repeats them. */
static const char SKIPS_KEY[] = "skipped_attempts";
static const char DISABLED_KEY[] = "disabled_patterns";

static void store_choices(History *history, const ViewChoices *choices) {
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < choices->skips->len; i++)
        g_string_append_printf(text, "%s%" PRId64, i ? "\n" : "",
                               g_array_index(choices->skips, int64_t, i));
    if (text->len)
        history_set_meta(history, SKIPS_KEY, text->str);
    g_string_truncate(text, 0);
    for (guint i = 0; i < choices->disabled->len; i++)
        g_string_append_printf(text, "%s%s", i ? "\n" : "", (char *)choices->disabled->pdata[i]);
    if (text->len)
        history_set_meta(history, DISABLED_KEY, text->str);
}

static GStrv meta_lines(History *history, const char *key) {
    g_autofree char *text = history_meta(history, key);
    return g_strsplit(text ? text : "", "\n", -1);
}

static void load_choices(History *history, ViewChoices *choices) {
    g_auto(GStrv) skips = meta_lines(history, SKIPS_KEY);
    for (char **line = skips; *line; line++) {
        int64_t attempt = g_ascii_strtoll(*line, NULL, 10);
        g_array_append_val(choices->skips, attempt);
    }
    g_auto(GStrv) disabled = meta_lines(history, DISABLED_KEY);
    for (char **line = disabled; *line; line++)
        g_ptr_array_add(choices->disabled, g_strdup(*line));
}

/* True if there was anything new. */
static bool follow(History *history, int wake_file) {
    if (history_refresh(history))
        return true;
    poll(&(struct pollfd){.fd = wake_file, .events = POLLIN}, 1, FOLLOW_MILLISECONDS);
    return false;
}

bool view_drive_open(ViewSession *session, const char *path, GError **error) {
    g_autoptr(History) history = history_open(path, error);
    if (!history)
        return false;
    while (history_step_count(history) == 0 && history_state(history) == HISTORY_GROWING &&
           !history_failure(history) && view_pulse(session, "waiting for step 0"))
        follow(history, session->signals);
    if (history_step_count(history) == 0)
        return error_fail(error, "%s has no steps: the compiler never loaded any IR", path);
    load_choices(history, &session->choices);
    view_session_adopt(session, g_steal_pointer(&history), NULL);
    return history_check(session->history, error);
}

bool view_drive_start(ViewSession *session, GError **error) {
    const ViewCompiler *compiler = session->compiler;
    ViewRun *run = compiler->start(compiler->context, &session->choices, error);
    if (!run)
        return false;
    History *history = compiler->history(run);
    store_choices(history, &session->choices);
    while (compiler->status(run).state == VIEW_RUNNING && view_pulse(session, "loading the IR")) {
        compiler->wait(run, session->signals);
        view_take_signals(session);
    }
    if (history_step_count(history) == 0) {
        if (session->interrupted)
            error_fail(error, "interrupted before the compiler loaded any IR");
        else
            compiler->explain_failure(run, error);
        compiler->stop(run);
        return false;
    }
    session->choices_pending = false;
    view_session_adopt(session, history, run);
    return history_check(history, error);
}

bool view_drive_rerun(ViewSession *session, int64_t step, GError **error) {
    if (!view_drive_start(session, error))
        return false;
    view_say(session, "reran the compiler, into a new recording");
    if (!view_drive_reach(session, step, step, false)) {
        view_drive_pause(session);
        view_say(session, "this run has not come to step %" PRId64, step);
    }
    view_show(session, MIN(step, history_step_count(session->history) - 1), HISTORY_NONE);
    return true;
}

bool view_drive_confirm(ViewSession *session, GError **error) {
    if (session->run)
        return true;
    g_autofree char *command = history_meta(session->history, "command");
    g_autofree char *directory = history_meta(session->history, "directory");
    if (!command)
        return error_fail(error, "this recording holds no command to run");
    /* A new line in the stored text must not pass for a line of the question. */
    g_autofree char *escaped_command = g_strescape(command, "\"\\");
    g_autofree char *escaped_directory = g_strescape(directory ? directory : ".", "\"\\");
    g_autofree char *question =
        g_strdup_printf("The recording holds this command:\n  %s\nRun it in %s?", escaped_command,
                        escaped_directory);
    return view_confirm(session, question, error);
}

char *view_drive_activity(ViewSession *session) {
    ViewRunStatus status = session->run ? session->compiler->status(session->run)
                                        : (ViewRunStatus){.state = VIEW_ENDED};
    HistoryRule rule;
    if (status.state != VIEW_RUNNING || !history_rule(session->history, status.rule, &rule))
        return NULL;
    g_autofree char *title = history_rule_title(&rule);
    g_autofree char *name = view_short_name(title);
    return g_strdup_printf("running %s on %s", name, rule.op_name);
}

bool view_drive_is_moving(ViewSession *session) {
    return session->run ? session->compiler->status(session->run).state == VIEW_RUNNING
                        : history_state(session->history) == HISTORY_GROWING;
}

bool view_drive_poll(ViewSession *session, int wake_file) {
    int64_t count = history_step_count(session->history);
    if (session->run)
        session->compiler->wait(session->run, wake_file);
    else
        follow(session->history, wake_file);
    bool news = count != history_step_count(session->history) || !view_drive_is_moving(session);
    if (news)
        view_session_reload(session);
    return news;
}

static bool has_more(ViewSession *session) {
    return history_state(session->history) == HISTORY_GROWING && !history_failure(session->history);
}

bool view_drive_reach(ViewSession *session, int64_t needed, int64_t allowed,
                      bool pause_on_invalid) {
    History *history = session->history;
    if (history_step_count(history) > needed)
        return true;
    if (session->run)
        session->compiler->allow(session->run, MIN(allowed, INT64_MAX - 1) + 1, pause_on_invalid);
    while (history_step_count(history) <= needed && has_more(session)) {
        /* It may have paused for an earlier limit in the very moment that it was given this one. */
        if (session->run && !view_drive_is_moving(session))
            session->compiler->allow(session->run, MIN(needed, INT64_MAX - 1) + 1, false);
        view_drive_poll(session, session->signals);
        view_take_signals(session);
        g_autofree char *activity = view_drive_activity(session);
        if (!view_pulse(session, "step %" PRId64 ", %s", history_step_count(history) - 1,
                        activity ? activity : (session->run ? "running" : "following the writer")))
            break;
    }
    return history_step_count(history) > needed;
}

void view_drive_pause(ViewSession *session) {
    if (!session->run || !view_drive_is_moving(session))
        return;
    session->compiler->allow(session->run, 0, false);
    view_drive_poll(session, session->signals);
}
