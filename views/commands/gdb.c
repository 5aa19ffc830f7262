/* The commands that lead to the compiler's C++: gdb or lldb, its backtrace, and its source. */
#include "history/store/calls.h"
#include "history/store/source_files.h"
#include "views/commands/complete.h"
#include "views/commands/editor.h"
#include "views/commands/rerun.h"
#include "views/commands/table.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEBUGGER_POLL_MILLISECONDS = 20 };

static void add_command(GStrvBuilder *words, bool lldb, const char *command) {
    g_strv_builder_add_many(words, lldb ? "-o" : "-ex", command, NULL);
}

/* gdb matches a whole path only if it can open the file. Where it finds no such line it would ask
 * whether to wait for a library, though the compiler has loaded its own already. */
static char *stop_at_line(const HistoryCxxLine *line, bool lldb) {
    g_autofree char *file = g_file_test(line->file, G_FILE_TEST_EXISTS)
                                ? g_strdup(line->file)
                                : g_path_get_basename(line->file);
    return g_strdup_printf(lldb ? "breakpoint set -o true -f '%s' -l %u"
                                : "with breakpoint pending off -- tbreak -source '%s' -line %u",
                           file, line->line);
}

/* The breakpoint for the coming pattern or fold, or NULL. A fold has no address of its own. */
static char *stop_command(const ViewContext *context, Live *live, const HistoryCxxLine *line,
                          bool lldb) {
    LivePosition position = live_position(live);
    HistoryRule rule;
    if (line->file && !position.rule)
        return NULL;
    /* In optimized code a debugger may miss a line, but not the start of a function. */
    if (line->file && !position.address)
        return stop_at_line(line, lldb);
    if (position.address)
        return g_strdup_printf(lldb ? "breakpoint set -o true -a 0x%" PRIx64 : "tbreak *0x%" PRIx64,
                               position.address);
    if (live_state(live) == LIVE_PAUSED_BEFORE_ATTEMPT &&
        history_rule(debugger_history(context->debugger), position.rule, &rule) &&
        rule.kind == WIRE_STEP_FOLD)
        return g_strconcat(lldb ? "breakpoint set -o true -n " : "tbreak ", "mlir::Operation::fold",
                           NULL);
    return NULL;
}

/* The compiler waits for irstep, and may go on only once the breakpoint is set: so the debugger
 * sends SIGUSR1 at that point. */
static GStrv debugger_command(const ViewContext *context, Live *live, const HistoryCxxLine *line,
                              GError **error) {
    g_auto(GStrv) own = NULL;
    if (!g_shell_parse_argv(context->options->debugger, NULL, &own, error))
        return NULL;
    g_autofree char *program = g_path_get_basename(own[0]);
    bool lldb = strstr(program, "lldb") != NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)own);
    g_autofree char *pid = g_strdup_printf("%d", live_position(live).pid);
    /* Two lines for each of LLVM's libraries would bring up the pager. */
    if (!lldb)
        g_strv_builder_add_many(words, "-iex", "set print symbol-loading off", NULL);
    g_strv_builder_add_many(words, "-p", pid, NULL);
    g_autofree char *stop = stop_command(context, live, line, lldb);
    g_autofree char *ready =
        g_strdup_printf("%sshell kill -USR1 %d", lldb ? "platform " : "", getpid());
    if (stop)
        add_command(words, lldb, stop);
    /* A rewrite has no start to stop at, so the compiler waits inside its first call. */
    g_autofree char *climb =
        g_strdup_printf("python while gdb.selected_frame().older() and not (lambda at: at.line == "
                        "%u and at.symtab and '/include/' not in at.symtab.filename and 'probe/' "
                        "not in at.symtab.filename)(gdb.selected_frame().find_sal()): "
                        "gdb.selected_frame().older().select()",
                        line->line);
    if (line->file && !stop && !lldb)
        add_command(words, lldb, climb);
    if (line->file && !stop)
        add_command(words, lldb, lldb ? "thread backtrace" : "frame");
    if (live_state(live) == LIVE_PAUSED_BEFORE_ATTEMPT)
        add_command(words, lldb, ready);
    if (stop)
        add_command(words, lldb, "continue");
    g_autofree char *next =
        line->file && live_position(live).address ? stop_at_line(line, lldb) : NULL;
    if (next)
        add_command(words, lldb, next);
    return g_strv_builder_end(words);
}

static void prepare_debugger(void *context) {
    sigprocmask(SIG_SETMASK, context, NULL);
}

/* To the debugger, a compiler that waits for irstep looks like one that hangs. */
static void say_waiting(const ViewContext *context) {
    if (live_state(debugger_live(context->debugger)) != LIVE_PAUSED)
        return;
    printf("irstep: the compiler has made step %" PRId64 ", and waits. Press Ctrl-C, then quit\n",
           history_step_count(debugger_history(context->debugger)) - 1);
    fflush(stdout);
}

static void serve_debugger(ViewContext *context, GPid child) {
    context->signals->debugger_ready = false;
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (debugger_is_running(context->debugger)) {
            debugger_poll(context->debugger, context->signals->file);
            say_waiting(context);
        } else {
            poll(&(struct pollfd){.fd = context->signals->file, .events = POLLIN}, 1,
                 DEBUGGER_POLL_MILLISECONDS);
        }
        view_signals_take(context->signals);
        if (context->signals->debugger_ready)
            live_allow(debugger_live(context->debugger),
                       history_step_count(debugger_history(context->debugger)) + 1, false);
        context->signals->debugger_ready = false;
        if (context->signals->quitting)
            kill(child, SIGTERM);
    }
    /* Ctrl-C was meant for the debugger. */
    view_signals_forget_interrupt(context->signals);
}

static bool attach(ViewContext *context, const HistoryCxxLine *line, GError **error) {
    g_auto(GStrv) command =
        debugger_command(context, debugger_live(context->debugger), line, error);
    if (!command)
        return false;
    const ViewScreenOps *screen = context->console->screen;
    if (screen)
        screen->lend_terminal(screen->context, true);
    puts("irstep: quit the debugger to return");
    fflush(stdout);
    GPid child;
    bool started = g_spawn_async(NULL, command, NULL,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                     G_SPAWN_CHILD_INHERITS_STDIN,
                                 prepare_debugger, &context->signals->old_mask, &child, error);
    if (started)
        serve_debugger(context, child);
    if (screen)
        screen->lend_terminal(screen->context, false);
    if (started && debugger_is_running(context->debugger))
        debugger_poll(context->debugger, context->signals->file);
    return debugger_seek(context->debugger,
                         history_step_count(debugger_history(context->debugger)) - 1,
                         HISTORY_NONE) &&
           started;
}

static bool do_gdb(ViewContext *context, const ViewCall *call, GError **error) {
    gboolean confirmed = FALSE;
    const GOptionEntry entries[] = {VIEW_FLAG("yes", &confirmed), G_OPTION_ENTRY_NULL};
    g_autofree char *rest = view_parse_options(call, entries, error);
    if (!rest)
        return false;
    g_autofree char *program = view_take_word(&(const char *){context->options->debugger});
    g_autofree char *path = g_find_program_in_path(program);
    if (!path)
        return error_fail(error, "cannot find '%s'; name another with 'set debugger'", program);
    if (!*rest && debugger_live(context->debugger) && debugger_is_running(context->debugger))
        return attach(context, &(HistoryCxxLine){0}, error);
    if (!debugger_apply_choices(context->debugger, error))
        return false;
    if (debugger_choices(context->debugger)->pending)
        return error_fail(error, "'rerun' with the choices so far first");
    HistoryStep step = *debugger_step(context->debugger);
    History *history = debugger_history(context->debugger);
    int64_t number = step.number;
    if (*rest && (!history_parse_step(history, rest, &number, error) ||
                  !history_step(history, number, &step)))
        return false;
    bool is_chosen = step.rule.kind == WIRE_STEP_REWRITE ||
                     (!*rest && step.result == HISTORY_CRASHED && step.attempt != HISTORY_NONE);
    if (!is_chosen && !view_find_rewrite(context, rest, &step, error))
        return false;
    g_auto(HistoryCxxLine) line = {0};
    if (!history_line_behind(history, step.number, 0, &line) && step.attempt == HISTORY_NONE)
        return error_fail(error,
                          "the C++ line of step %" PRId64 " is not known: compile the pass with -g",
                          step.number);
    /* The name comes from a recording, and goes into a debugger's command. */
    if (line.file && strpbrk(line.file, "'\"`\\\n"))
        history_cxx_line_clear(&line);
    return (confirmed || view_confirm_rerun(context, error)) &&
           debugger_rerun_to_attempt(context->debugger, &step, error) &&
           attach(context, &line, error);
}

static bool show_kept_file(ViewContext *context, const HistoryCxxLine *line) {
    const HistorySourceFile *file =
        history_source_file(debugger_history(context->debugger), line->file);
    if (file->origin != HISTORY_SOURCE_KEPT || g_file_test(line->file, G_FILE_TEST_IS_REGULAR))
        return false;
    HistoryReport *report = history_report_new();
    for (guint i = 0; i < file->lines->len; i++) {
        IrSlice text = g_array_index(file->lines, IrSlice, i);
        history_report_add(report, HISTORY_NONE, 0, "%c%5u  %.*s", i + 1 == line->line ? '>' : ' ',
                           i + 1, (int)text.size, text.data);
    }
    view_show_report(context, line->file, report, VIEW_REPORT_WIDE);
    view_report_select(view_layout_report(context->layout), line->line - 1);
    return true;
}

static bool do_code(ViewContext *context, G_GNUC_UNUSED const ViewCall *call, GError **error) {
    History *history = debugger_history(context->debugger);
    const IrOp *op = view_browser_target(view_layout_browser(context->layout)).op;
    int64_t step = debugger_step(context->debugger)->number;
    g_auto(HistoryCxxLine) line = {0};
    if (!(op && history_line_behind(history, step, op->node.id, &line)) &&
        !history_line_behind(history, step, 0, &line) &&
        !(op && history_line_behind(history, op->stamp.born, op->node.id, &line)))
        return error_fail(
            error, "no C++ line is known for this step or this op: compile the pass with -g");
    return show_kept_file(context, &line) || view_edit_file(context, line.file, line.line, error);
}

// clang-format off
const ViewCommand view_gdb_commands[] = {
    {"gdb", "[--yes] [STEP]", "Attach gdb or lldb just before the coming pattern", do_gdb, .flags = VIEW_NEEDS_PROBE | VIEW_TRAVELS, .complete = view_complete_usage},
    {"where", "", "List what this step lies in, or a busy compiler's C++ frames", view_do_where, .alias = "bt"},
    {"code", "", "Open the C++ line behind this op or step in $EDITOR", do_code, .flags = VIEW_NEEDS_PROBE},
    {0},
};
// clang-format on
