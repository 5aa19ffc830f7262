/* The commands that lead to the compiler's C++: gdb or lldb, its backtrace, and its source. */
#include "debugger/glob.h"
#include "debugger/native/names.h"
#include "debugger/native/patterns.h"
#include "debugger/trace/trace.h"
#include "history/ask/whynot.h"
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

#define WHY_NO_LINE ": compile the pass with -g. A bare setter, such as setAttr, has none even then"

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

/* These names go into a debugger's command, and may come from a recording. */
static bool is_safe_to_quote(const char *name) {
    return !strpbrk(name, "'\"`\\\n");
}

/* False unless the compiler waits before an attempt of this kind. */
static bool is_before(Live *live, WireStepKind kind, HistoryRule *rule) {
    return live_state(live) == LIVE_PAUSED_BEFORE_ATTEMPT &&
           history_rule(live_history(live), live_position(live).rule, rule) && rule->kind == kind;
}

/* The address of a pattern is that of MLIR's wrapper, into which its own method may be inlined. */
static char *stop_in_pattern(Live *live, const HistoryRule *rule, bool lldb) {
    g_autoptr(GArray) patterns = history_patterns(live_history(live));
    g_autoptr(GHashTable) binaries = native_binaries_new();
    for (guint i = 0; i < patterns->len; i++) {
        const HistoryPattern *pattern = &g_array_index(patterns, HistoryPattern, i);
        g_auto(HistoryCxxLine) own = {0};
        if (history_pattern_has_rule(pattern, rule) &&
            native_pattern_line(binaries, pattern, &own) && is_safe_to_quote(own.file))
            return stop_at_line(&own, lldb);
    }
    return g_strdup_printf(lldb ? "breakpoint set -o true -a 0x%" PRIx64 : "tbreak *0x%" PRIx64,
                           live_position(live).address);
}

/* Goes on from MLIR's fold to the op's own, if it has one. The fold's address is that of a wrapper
 * whose name has the op's class. NULL with no line tables, since gdb then misses an inlined one. */
static char *advance_to_folder(Live *live) {
    uint64_t offset = 0;
    NativeBinary *binary = live_binary_at(live, live_position(live).address, &offset);
    const char *symbol =
        binary && native_binary_has_lines(binary) ? native_binary_symbol(binary, offset) : NULL;
    g_autofree char *name = symbol ? native_readable_name(symbol) : g_strdup("");
    const char *start = "mlir::RegisteredOperationName::Model<";
    const char *end = g_str_has_prefix(name, start) ? g_strrstr(name, ">::foldHook") : NULL;
    return end && is_safe_to_quote(name)
               ? g_strdup_printf("python stop = gdb.Breakpoint('%.*s::fold', temporary=True); "
                                 "stop.condition = '!$_caller_matches(\".*@plt\", 0)'; "
                                 "stop.delete() if stop.pending else gdb.execute('continue')",
                                 (int)(end - name - strlen(start)), name + strlen(start))
               : NULL;
}

/* A conversion tests every op in the same function. */
static char *stop_in_legality_test(LivePosition position, bool lldb) {
    return g_strdup_printf(
        lldb ? "breakpoint set -o true -a 0x%" PRIx64 " -c '$%s == 0x%" PRIx64 "'"
             : "tbreak *0x%" PRIx64 " if $%s == 0x%" PRIx64,
        position.address, processor_here()->second_argument_name, position.op_address);
}

static bool is_before_legality_test(LivePosition position) {
    return position.address && !position.rule;
}

/* The breakpoint for the coming pattern, fold or test of legality, or NULL. */
static char *stop_command(Live *live, const HistoryCxxLine *line, bool lldb) {
    LivePosition position = live_position(live);
    HistoryRule rule;
    if (is_before_legality_test(position))
        return stop_in_legality_test(position, lldb);
    /* In optimized code a debugger may miss a line, but not the start of a function. */
    if (position.address && is_before(live, WIRE_STEP_PATTERN, &rule))
        return stop_in_pattern(live, &rule, lldb);
    if (line->file)
        return position.rule ? stop_at_line(line, lldb) : NULL;
    if (is_before(live, WIRE_STEP_FOLD, &rule))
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
    g_autofree char *stop = stop_command(live, line, lldb);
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
    g_autofree char *advance =
        !lldb && !line->file && is_before(live, WIRE_STEP_FOLD, &(HistoryRule){0})
            ? advance_to_folder(live)
            : NULL;
    if (advance)
        add_command(words, lldb, advance);
    bool is_legality = is_before_legality_test(live_position(live));
    bool is_pattern =
        live_position(live).address && is_before(live, WIRE_STEP_PATTERN, &(HistoryRule){0});
    g_autofree char *next =
        line->file && (is_pattern || is_legality) ? stop_at_line(line, lldb) : NULL;
    if (next)
        add_command(words, lldb, next);
    if (next && is_legality)
        add_command(words, lldb, "continue");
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

/* The compiler may make `steps` more. */
static void serve_debugger(ViewContext *context, GPid child, int64_t steps) {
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
                       history_step_count(debugger_history(context->debugger)) + steps, false);
        context->signals->debugger_ready = false;
        if (context->signals->quitting)
            kill(child, SIGTERM);
    }
    /* Ctrl-C was meant for the debugger. */
    view_signals_forget_interrupt(context->signals);
}

static bool attach(ViewContext *context, const HistoryCxxLine *line, int64_t steps,
                   GError **error) {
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
        serve_debugger(context, child, steps);
    if (screen)
        screen->lend_terminal(screen->context, false);
    if (started && debugger_is_running(context->debugger))
        debugger_poll(context->debugger, context->signals->file);
    return debugger_seek(context->debugger,
                         history_step_count(debugger_history(context->debugger)) - 1,
                         HISTORY_NONE) &&
           started;
}

/* A recording holds no fold that declined. This is the first try of it in the last driver that had
 * the op by the step on show, or else in the first after that. */
static bool find_fold(Debugger *debugger, const IrOp *op, HistoryStep *step, GError **error) {
    History *history = debugger_history(debugger);
    int64_t next = debugger_step(debugger)->number + 1;
    *step = (HistoryStep){.op = op->node.id,
                          .rule = {0, WIRE_STEP_FOLD, "", op->form->name, "", "", .benefit = 0}};
    HistoryFrame frame;
    for (uint32_t id = 1;
         history_frame(history, id, &frame) && (!step->frame.id || frame.first_step <= next);
         id++) {
        const IrOp *scope = op;
        while (scope && scope->node.id != frame.op)
            scope = ir_op_parent(scope);
        if (scope && (frame.kind == WIRE_FRAME_GREEDY || frame.kind == WIRE_FRAME_CONVERSION) &&
            (frame.end_step == HISTORY_NONE || frame.end_step > op->stamp.born))
            step->frame = frame;
    }
    step->number = MAX(step->frame.first_step, (int64_t)op->stamp.born + 1);
    return step->frame.id || error_fail(error, "no driver that folds had this %s", op->form->name);
}

static bool find_op(ViewContext *context, const char *word, ViewTarget *target, GError **error) {
    return view_resolve_target(context, word, target, error) &&
           (target->op || error_fail(error, "no op is selected"));
}

/* The first verdict of a callback in the last conversion that had one by `step`, or else in the
 * first after that. */
static const Trace *choose_verdict(const GArray *traces, int64_t step) {
    const Trace *chosen = NULL;
    for (guint i = 0; i < traces->len; i++) {
        const Trace *each = &g_array_index(traces, Trace, i);
        if ((each->kind == TRACE_LEGAL || each->kind == TRACE_ILLEGAL) && each->lines &&
            (!chosen || (each->frame != chosen->frame && each->after_step <= step)))
            chosen = each;
    }
    return chosen;
}

/* A recording holds no test of legality, so a trace first finds the callback. */
static bool debug_legality(ViewContext *context, const char *word, bool confirmed, GError **error) {
    Debugger *debugger = context->debugger;
    ViewTarget target;
    if (!find_op(context, word, &target, error) ||
        !(confirmed || view_confirm_rerun(context, error)))
        return false;
    g_autoptr(GArray) no_tries = g_array_new(FALSE, FALSE, sizeof(HistoryTry));
    TracePlan plan = {.history = debugger_history(debugger),
                      .launch = &debugger_compiler(debugger)->launch,
                      .op = target.op->node.id,
                      .step = target.step,
                      .tries = no_tries,
                      .progress = view_as_progress(context->progress)};
    g_auto(TraceResult) result = {0};
    if (!trace_run(&plan, &result, error))
        return false;
    const Trace *verdict = choose_verdict(result.traces, debugger_step(debugger)->number);
    HistoryFrame conversion;
    if (!verdict || !history_frame(plan.history, verdict->frame, &conversion))
        return error_fail(error, "no conversion asked a callback whether this %s is legal",
                          target.op->form->name);
    bool has_line = verdict->entry.file && is_safe_to_quote(verdict->entry.file);
    return debugger_rerun_to_legality(debugger, &conversion, plan.op, error) &&
           attach(context, has_line ? &verdict->entry : &(HistoryCxxLine){0},
                  verdict->after_step - conversion.first_step + 2, error);
}

/* The last attempt of a pattern on an op is given as the step that it would have made. */
static bool find_decline(ViewContext *context, const char *glob, const char *op, HistoryStep *step,
                         GError **error) {
    History *history = debugger_history(context->debugger);
    ViewTarget target;
    if (!find_op(context, op, &target, error))
        return false;
    if (g_str_equal(glob, "fold"))
        return find_fold(context->debugger, target.op, step, error);
    g_autoptr(GArray) tries = history_tries(history, target.op->node.id);
    for (guint i = tries->len; i-- > 0;) {
        const HistoryTry *try = &g_array_index(tries, HistoryTry, i);
        *step = (HistoryStep){.number = try->last_after_step + 1, .op = target.op->node.id};
        if (try->step == HISTORY_NONE && history_rule(history, try->rule, &step->rule) &&
            glob_matches_pattern(glob, &step->rule))
            return history_frame(history, try->frame, &step->frame) ||
                   history_check(history, error);
    }
    return error_fail(error, "no pattern named %s declined this %s; 'whynot' lists those that did",
                      glob, target.op->form->name);
}

static bool find_step(ViewContext *context, const char *word, HistoryStep *step,
                      HistoryCxxLine *line, GError **error) {
    History *history = debugger_history(context->debugger);
    *step = *debugger_step(context->debugger);
    int64_t number = step->number;
    if (*word && (!history_parse_step(history, word, &number, error) ||
                  !history_step(history, number, step)))
        return false;
    bool is_chosen = step->rule.kind == WIRE_STEP_REWRITE ||
                     (!*word && step->result == HISTORY_CRASHED && step->attempt != HISTORY_NONE);
    if (!is_chosen && !view_find_rewrite(context, word, step, error))
        return false;
    if (!history_line_behind(history, step->number, 0, line) && step->attempt == HISTORY_NONE)
        return error_fail(error, "the C++ line of step %" PRId64 " is not known" WHY_NO_LINE,
                          step->number);
    if (line->file && !is_safe_to_quote(line->file))
        history_cxx_line_clear(line);
    return true;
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
        return attach(context, &(HistoryCxxLine){0}, 1, error);
    if (!debugger_apply_choices(context->debugger, error))
        return false;
    if (debugger_choices(context->debugger)->pending)
        return error_fail(error, "'rerun' with the choices so far first");
    const char *op = rest;
    g_autofree char *subject = view_take_word(&op);
    if (g_str_equal(subject, "legality"))
        return debug_legality(context, op, confirmed, error);
    HistoryStep step;
    g_auto(HistoryCxxLine) line = {0};
    bool is_step = !*rest || g_ascii_isdigit(*rest) || *rest == '-' || g_str_equal(rest, "last");
    if (!(is_step ? find_step(context, rest, &step, &line, error)
                  : find_decline(context, subject, op, &step, error)))
        return false;
    return (confirmed || view_confirm_rerun(context, error)) &&
           debugger_rerun_to_attempt(context->debugger, &step, error) &&
           attach(context, &line, 1, error);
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
        return error_fail(error, "no C++ line is known for this step or this op" WHY_NO_LINE);
    return show_kept_file(context, &line) || view_edit_file(context, line.file, line.line, error);
}

// clang-format off
const ViewCommand view_gdb_commands[] = {
    {"gdb", "[--yes] [STEP|PATTERN [OP]]", "Attach gdb or lldb in the coming pattern, or in one that declined", do_gdb, .flags = VIEW_NEEDS_PROBE | VIEW_TRAVELS, .complete = view_complete_pattern},
    {"where", "", "List what this step lies in, or a busy compiler's C++ frames", view_do_where, .alias = "bt"},
    {"code", "", "Open the C++ line behind this op or step in $EDITOR", do_code, .flags = VIEW_NEEDS_PROBE},
    {0},
};
// clang-format on
