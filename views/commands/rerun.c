/* The commands that start the compiler again: what-if choices, RUN lines and a native debugger. */
#include "views/drive.h"
#include "views/commands/handlers.h"
#include "views/match.h"
#include "views/panes/report.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEBUGGER_POLL_MILLISECONDS = 20 };

static const char *when_it_applies(const ViewSession *session) {
    return session->run ? "going forward now reruns the compiler" : "'rerun' tries it";
}

bool view_apply_choices(ViewSession *session, GError **error) {
    return !session->choices_pending || !session->run ||
           view_drive_rerun(session, session->step.number, error);
}

bool view_choose_pattern(ViewSession *session, const char *glob, bool enabled, GError **error) {
    ViewChoices *choices = &session->choices;
    guint index;
    bool disabled = g_ptr_array_find_with_equal_func(choices->disabled, glob, g_str_equal, &index);
    if (session->imported)
        return error_fail(error, "an imported log has no patterns, and no command to rerun");
    if (disabled != enabled)
        return error_fail(error, "pattern %s is %s disabled", glob, enabled ? "not" : "already");
    if (enabled)
        g_ptr_array_remove_index(choices->disabled, index);
    else
        g_ptr_array_add(choices->disabled, g_strdup(glob));
    /* A skip names an attempt by its serial, which any earlier difference changes. */
    if (choices->skips->len)
        view_say(session, "the skips no longer apply, and are dropped");
    g_array_set_size(choices->skips, 0);
    session->choices_pending = true;
    if (!enabled && !view_pattern_is_known(session->history, glob))
        view_say(session, "no pattern of that name has been tried so far");
    view_say(session, "pattern %s is %s; %s", glob, enabled ? "enabled" : "disabled",
             when_it_applies(session));
    return true;
}

/* The step that `word` names, or else the first pattern or fold after the step on show. */
static bool find_rewrite(ViewSession *session, const char *word, HistoryStep *step,
                         GError **error) {
    int64_t number;
    if (*word)
        return history_parse_step(session->history, word, &number, error) &&
               history_step(session->history, number, step) &&
               (step->attempt != HISTORY_NONE ||
                error_fail(error, "step %" PRId64 " is no pattern and no fold", number));
    for (number = session->step.number + 1; view_drive_reach(session, number, number, false) &&
                                            history_step(session->history, number, step);
         number++)
        if (step->attempt != HISTORY_NONE && !step->frame.auxiliary)
            return true;
    view_drive_pause(session);
    return error_fail(error, "no pattern or fold comes after this step; name one by its step");
}

bool view_do_skip(ViewSession *session, const ViewCall *call, GError **error) {
    GArray *skips = session->choices.skips;
    if (g_str_equal(call->rest, "none")) {
        session->choices_pending |= skips->len > 0;
        g_array_set_size(skips, 0);
        view_say(session, "nothing is skipped; %s", when_it_applies(session));
        return true;
    }
    if (!view_apply_choices(session, error))
        return false;
    if (session->choices_pending)
        return error_fail(error, "'rerun' with the choices so far before you skip more");
    HistoryStep step;
    if (!find_rewrite(session, call->rest, &step, error))
        return false;
    while (skips->len && g_array_index(skips, int64_t, skips->len - 1) >= step.attempt)
        g_array_set_size(skips, skips->len - 1);
    g_array_append_val(skips, step.attempt);
    session->choices_pending = true;
    g_autofree char *title = history_step_title(&step);
    view_say(session, "will skip step %" PRId64 ", %s; %s", step.number, title,
             when_it_applies(session));
    return step.number > session->step.number || view_show(session, step.number - 1, HISTORY_NONE);
}

bool view_do_rerun(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool confirmed = view_take_flag(&rest, "--yes");
    bool check_full = view_take_flag(&rest, "--check=full");
    confirmed |= view_take_flag(&rest, "--yes");
    if (*rest)
        return view_fail_usage(call, error);
    if (!confirmed && !view_drive_confirm(session, error))
        return false;
    session->choices.check_full |= check_full;
    return view_drive_rerun(session, session->step.number, error);
}

bool view_do_run(ViewSession *session, const ViewCall *call, GError **error) {
    const ViewCompiler *compiler = session->compiler;
    g_autofree char *offers = compiler->offers(compiler->context);
    if (!offers)
        return error_fail(error, "'run' needs an input with RUN lines, opened with no pass");
    const char *rest = call->rest;
    g_autofree char *label = view_take_word(&rest);
    gint64 part = 0;
    if (*rest && !g_ascii_string_to_signed(rest, 10, 1, G_MAXINT, &part, NULL))
        return view_fail_usage(call, error);
    if (!*label) {
        HistoryReport *report = history_report_new();
        history_report_add_lines(report, HISTORY_NONE, 0, "", offers);
        view_report_show(session, "RUN lines: ':run LINE [PART]' debugs one", report,
                         VIEW_REPORT_ASIDE);
        return true;
    }
    if (!compiler->pick(compiler->context, label, (int)part, error))
        return false;
    g_array_set_size(session->choices.skips, 0);
    return view_drive_rerun(session, 0, error);
}

static void add_command(GStrvBuilder *words, bool lldb, const char *command) {
    g_strv_builder_add_many(words, lldb ? "-o" : "-ex", command, NULL);
}

/* The breakpoint for the coming pattern or fold, or NULL. A fold has no address of its own. */
static char *stop_command(const ViewSession *session, ViewRunStatus status, bool lldb) {
    HistoryRule rule;
    if (status.address)
        return g_strdup_printf(lldb ? "breakpoint set -o true -a 0x%" PRIx64 : "tbreak *0x%" PRIx64,
                               status.address);
    if (status.state == VIEW_PAUSED_BEFORE_ATTEMPT &&
        history_rule(session->history, status.rule, &rule) && rule.kind == WIRE_STEP_FOLD)
        return g_strconcat(lldb ? "breakpoint set -o true -n " : "tbreak ", "mlir::Operation::fold",
                           NULL);
    return NULL;
}

/* The compiler waits for irstep, and may go on only once the breakpoint is set: so the debugger
 * sends SIGUSR1 at that point. */
static GStrv debugger_command(const ViewSession *session, ViewRunStatus status, GError **error) {
    g_auto(GStrv) own = NULL;
    if (!g_shell_parse_argv(session->options.debugger, NULL, &own, error))
        return NULL;
    g_autofree char *program = g_path_get_basename(own[0]);
    bool lldb = strstr(program, "lldb") != NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)own);
    g_autofree char *pid = g_strdup_printf("%d", status.pid);
    /* Two lines for each of LLVM's libraries would bring up the pager. */
    if (!lldb)
        g_strv_builder_add_many(words, "-iex", "set print symbol-loading off", NULL);
    g_strv_builder_add_many(words, "-p", pid, NULL);
    g_autofree char *stop = stop_command(session, status, lldb);
    g_autofree char *ready =
        g_strdup_printf("%sshell kill -USR1 %d", lldb ? "platform " : "", getpid());
    if (stop)
        add_command(words, lldb, stop);
    if (status.state == VIEW_PAUSED_BEFORE_ATTEMPT)
        add_command(words, lldb, ready);
    if (stop)
        add_command(words, lldb, "continue");
    return g_strv_builder_end(words);
}

static void prepare_debugger(void *context) {
    sigprocmask(SIG_SETMASK, context, NULL);
}

/* To the debugger, a compiler that waits for irstep looks like one that hangs. */
static void say_waiting(const ViewSession *session) {
    if (session->compiler->status(session->run).state != VIEW_PAUSED)
        return;
    printf("irstep: the compiler has made step %" PRId64 ", and waits. Press Ctrl-C, then quit\n",
           history_step_count(session->history) - 1);
    fflush(stdout);
}

static void serve_debugger(ViewSession *session, GPid debugger) {
    session->nudged = false;
    while (waitpid(debugger, NULL, WNOHANG) == 0) {
        if (view_drive_is_moving(session)) {
            view_drive_poll(session, session->signals);
            say_waiting(session);
        } else {
            poll(&(struct pollfd){.fd = session->signals, .events = POLLIN}, 1,
                 DEBUGGER_POLL_MILLISECONDS);
        }
        view_take_signals(session);
        if (session->nudged)
            session->compiler->allow(session->run, history_step_count(session->history) + 1, false);
        session->nudged = false;
        if (session->quitting)
            kill(debugger, SIGTERM);
    }
    /* Ctrl-C was meant for the debugger. */
    session->interrupted = session->quitting;
}

static bool attach(ViewSession *session, GError **error) {
    g_auto(GStrv) command =
        debugger_command(session, session->compiler->status(session->run), error);
    if (!command)
        return false;
    const ViewFront *front = session->front;
    if (front)
        front->lend_terminal(front->context, true);
    puts("irstep: quit the debugger to return");
    fflush(stdout);
    GPid debugger;
    bool started = g_spawn_async(NULL, command, NULL,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                     G_SPAWN_CHILD_INHERITS_STDIN,
                                 prepare_debugger, &session->old_signal_mask, &debugger, error);
    if (started)
        serve_debugger(session, debugger);
    if (front)
        front->lend_terminal(front->context, false);
    if (started && view_drive_is_moving(session))
        view_drive_poll(session, session->signals);
    return view_show(session, history_step_count(session->history) - 1, HISTORY_NONE) && started;
}

static bool stop_before(ViewSession *session, const HistoryStep *step, GError **error) {
    int64_t attempt = step->attempt;
    int64_t number = step->number;
    if (!view_drive_rerun(session, number - 1, error))
        return false;
    session->compiler->allow_until_attempt(session->run, attempt);
    while (view_drive_is_moving(session) && view_pulse(session, "running to step %" PRId64, number))
        view_drive_poll(session, session->signals);
    if (session->compiler->status(session->run).state == VIEW_PAUSED_BEFORE_ATTEMPT)
        return true;
    view_drive_pause(session);
    return error_fail(error, "the new run did not come to the pattern of step %" PRId64, number);
}

bool view_do_gdb(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool confirmed = view_take_flag(&rest, "--yes");
    g_autofree char *program = view_take_word(&(const char *){session->options.debugger});
    g_autofree char *path = g_find_program_in_path(program);
    if (!path)
        return error_fail(error, "cannot find '%s'; name another with 'set debugger'", program);
    if (!*rest && session->run && view_drive_is_moving(session))
        return attach(session, error);
    if (!view_apply_choices(session, error))
        return false;
    if (session->choices_pending)
        return error_fail(error, "'rerun' with the choices so far first");
    HistoryStep step = session->step;
    bool crashed_here = !*rest && step.result == HISTORY_CRASHED && step.attempt != HISTORY_NONE;
    return (crashed_here || find_rewrite(session, rest, &step, error)) &&
           (confirmed || view_drive_confirm(session, error)) &&
           stop_before(session, &step, error) && attach(session, error);
}
