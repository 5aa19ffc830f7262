/* The commands that answer a question with a report. */
#include "history/ask/blame.h"
#include "history/ask/details.h"
#include "history/ask/flow.h"
#include "history/ask/resolve.h"
#include "history/ask/stats.h"
#include "history/ask/whynot.h"
#include "history/explain/why.h"
#include "history/store/evidence.h"
#include "ir/print/print.h"
#include "views/commands/complete.h"
#include "views/commands/table.h"
#include "views/listing/names.h"

#include <inttypes.h>

static void say_no_findings(ViewContext *context, HistoryReport *report) {
    bool growing = history_state(debugger_history(context->debugger)) == HISTORY_GROWING;
    history_report_add(report, HISTORY_NONE, 0, "no findings%s",
                       growing ? " so far; 'continue' runs on" : "");
    if (!growing)
        history_report_add(report, HISTORY_NONE, 0,
                           "If an op looks wrong, 'blame' lists the steps that made it so.");
}

static bool do_why(ViewContext *context, const ViewCall *call, GError **error) {
    const GPtrArray *findings = debugger_findings(context->debugger);
    bool all = g_str_equal(call->rest, "all");
    guint64 number = 0;
    if (*call->rest && !all &&
        !(findings->len &&
          g_ascii_string_to_unsigned(call->rest, 10, 1, findings->len, &number, NULL)))
        return error_fail(error, "no finding '%s'; 'findings' lists them", call->rest);
    g_autoptr(GPtrArray) chosen =
        *call->rest ? g_ptr_array_new() : debugger_nearest_findings(context->debugger);
    for (guint i = 0; i < findings->len; i++)
        if (all || i + 1 == number)
            g_ptr_array_add(chosen, findings->pdata[i]);
    HistoryReport *report = history_report_new();
    why_report_findings(report, debugger_history(context->debugger), chosen);
    if (findings->len == 0)
        say_no_findings(context, report);
    bool partial = !*call->rest && chosen->len < findings->len;
    view_show_report(context, partial ? "Why: this step; ':why all' has more" : "Why", report, 0);
    return true;
}

static bool do_findings(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    for (guint i = 0; i < debugger_findings(context->debugger)->len; i++) {
        const HistoryFinding *finding = debugger_findings(context->debugger)->pdata[i];
        int64_t step = history_finding_anchor(finding);
        history_report_add(report, step, finding->op, "%u  step %-4" PRId64 " %s: %s: %.*s", i + 1,
                           step, finding->is_error ? "error" : "warning", finding->word,
                           (int)strcspn(finding->message, "\n"), finding->message);
    }
    if (debugger_findings(context->debugger)->len == 0)
        say_no_findings(context, report);
    view_show_report(context, "Findings", report, 0);
    return true;
}

static bool do_verify(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool nested = !view_take_flag(&rest, "--no-nested");
    ViewTarget target;
    if (!view_resolve_target(context, rest, &target, error))
        return false;
    HistoryReport *report = history_report_new();
    why_report_validity(report, debugger_history(context->debugger), target.ir, target.step,
                        target.op, nested);
    view_show_report(context, "Verify", report, 0);
    return true;
}

static bool do_blame(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    g_autofree char *name = view_take_word(&rest);
    gint64 operand = -1;
    if (*rest && !g_ascii_string_to_signed(rest, 10, 0, G_MAXINT32, &operand, NULL))
        return view_fail_usage(call, error);
    HistoryTarget target = {0};
    if (*name) {
        view_begin_question(context);
        bool known = history_resolve(debugger_history(context->debugger),
                                     debugger_scratch(context->debugger), name,
                                     debugger_step(context->debugger)->number, &target, error);
        if (!view_end_question(context, error) || !known)
            return false;
    } else {
        ViewTarget cursor = view_browser_target(view_layout_browser(context->layout));
        const IrSpan *span = cursor.word ? &cursor.word->span : NULL;
        target = (HistoryTarget){.op = cursor.op->node.id, .step = cursor.step};
        operand = span ? span->operand : -1;
        const IrValue *value =
            span && span->kind == IR_SPAN_DEFINITION ? ir_value(cursor.ir, span->id) : NULL;
        if (value && value->owner && !ir_value_op(value))
            target.argument = span->id;
    }
    view_begin_question(context);
    g_autoptr(HistoryBlame) blame =
        history_blame(debugger_history(context->debugger), debugger_scratch(context->debugger),
                      target, (int32_t)operand, error);
    if (!view_end_question(context, error) || !blame)
        return false;
    view_show_report(context, "Blame",
                     history_blame_report(debugger_history(context->debugger), blame), 0);
    return true;
}

static bool do_whynot(ViewContext *context, const ViewCall *call, GError **error) {
    ViewTarget target;
    if (!view_resolve_target(context, call->rest, &target, error))
        return false;
    view_show_report(context, "Why not",
                     history_whynot_report(debugger_history(context->debugger), target.ir,
                                           target.step, target.op),
                     0);
    return true;
}

/* Namespaces would push the op, and what tells two templates apart, off the screen. */
static HistoryReport *shorten_names(HistoryReport *report) {
    for (guint i = 0; i < report->lines->len; i++) {
        HistoryLine *line = &g_array_index(report->lines, HistoryLine, i);
        g_autofree char *full = line->text;
        line->text = view_short_name(full);
    }
    return report;
}

static bool do_stats(ViewContext *context, const ViewCall *call, GError **error) {
    static const char *const orders[] = {"time", "attempts", "applied", "rolled-back", "name"};
    for (HistoryStatsOrder order = 0; order < G_N_ELEMENTS(orders); order++) {
        if (!*call->rest || g_str_equal(call->rest, orders[order])) {
            view_show_report(
                context, "Stats",
                shorten_names(history_stats_report(debugger_history(context->debugger), order)),
                VIEW_REPORT_WIDE);
            return true;
        }
    }
    return view_fail_usage(call, error);
}

static HistoryReport *make_details(void *data) {
    ViewContext *context = data;
    ViewTarget target = view_browser_target(view_layout_browser(context->layout));
    return history_details_report(debugger_history(context->debugger), target.ir, target.step,
                                  target.op);
}

static bool do_details(ViewContext *context, const ViewCall *call, GError **error) {
    if (*call->rest) {
        view_layout_close_report(context->layout);
        if (!view_jump_to_named(context, call->rest, error))
            return false;
    }
    view_follow_report(context, "Details", make_details, 0);
    return true;
}

static bool do_flow(ViewContext *context, const ViewCall *call, GError **error) {
    ViewTarget target;
    if (!view_resolve_target(context, call->rest, &target, error))
        return false;
    const IrRegion *region = history_flow_region(target.op);
    if (!region)
        return error_fail(error, "there is no region with a block here");
    bool dominators = call->command->variant;
    view_show_report(context, dominators ? "Dominator tree" : "Control-flow graph",
                     (dominators ? history_dominators_report
                                 : history_cfg_report)(target.ir, target.step, region),
                     VIEW_REPORT_WIDE);
    return true;
}

/* The attempts of one rule that gave one reason. */
typedef struct {
    HistoryAttempt attempt;
    uint32_t first_op;
    guint count;
} Tally;

static void tally_visit(GArray *tallies, const HistoryVisit *visit) {
    for (guint i = 0; i < visit->attempts->len; i++) {
        Tally next = {g_array_index(visit->attempts, HistoryAttempt, i), visit->op, 1};
        Tally *tally = (void *)tallies->data;
        guint left = tallies->len;
        while (left && (tally->attempt.rule != next.attempt.rule ||
                        tally->attempt.reason != next.attempt.reason)) {
            left--;
            tally++;
        }
        if (left)
            tally->count++;
        else
            g_array_append_val(tallies, next);
    }
}

/* `own` chooses the visits to `op`, or those to all others. */
static void add_attempts(ViewContext *context, HistoryReport *report, const char *heading,
                         const GArray *visits, uint32_t op, bool own) {
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (guint i = 0; i < visits->len; i++)
        if ((g_array_index(visits, HistoryVisit, i).op == op) == own)
            tally_visit(tallies, &g_array_index(visits, HistoryVisit, i));
    if (tallies->len)
        history_report_add(report, HISTORY_NONE, 0, "%s", heading);
    HistoryRule rule;
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        if (!history_rule(debugger_history(context->debugger), tally->attempt.rule, &rule))
            continue;
        g_autofree char *title = history_step_title(&(HistoryStep){.rule = rule});
        g_autofree char *name = view_short_name(title);
        g_autofree char *times = g_strdup_printf(" (%u times)", tally->count);
        history_report_add(report, HISTORY_NONE, tally->first_op, "  %s%s%s: %s",
                           rule.kind == WIRE_STEP_FOLD ? "fold " : "", name,
                           tally->count > 1 ? times : "",
                           *tally->attempt.reason ? tally->attempt.reason : "no reason given");
    }
}

static HistoryReport *make_attempts(void *data) {
    ViewContext *context = data;
    HistoryReport *report = history_report_new();
    const HistoryStep *step = debugger_step(context->debugger);
    g_autoptr(GArray) before =
        history_visits(debugger_history(context->debugger), step->number - 1, step->number - 1, 0);
    add_attempts(context, report, "Declined on this step's op:", before, step->op, true);
    add_attempts(context, report, "Declined on other ops since the step before:", before, step->op,
                 false);
    if (step->number == history_step_count(debugger_history(context->debugger)) - 1) {
        g_autoptr(GArray) after =
            history_visits(debugger_history(context->debugger), step->number, step->number, 0);
        add_attempts(context, report, "Declined after this step:", after, 0, false);
    }
    if (report->lines->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "nothing declined since the step before");
    return report;
}

static bool do_attempts(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    view_follow_report(context, "Attempts", make_attempts, 0);
    return true;
}

static bool do_stderr(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    g_autoptr(GArray) steps = history_stderr_steps(debugger_history(context->debugger));
    guint nearest = 0;
    for (guint i = 0; i < steps->len; i++) {
        int64_t step = g_array_index(steps, int64_t, i);
        g_autoptr(GString) text = history_stderr(debugger_history(context->debugger), step, step);
        nearest = step <= debugger_step(context->debugger)->number ? report->lines->len : nearest;
        history_report_add(report, step, 0, "── step %" PRId64, step);
        history_report_add_lines(report, step, 0, "", g_strdelimit(text->str, "\t", ' '));
    }
    if (steps->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "the compiler has written nothing to stderr");
    view_show_report(context, "The compiler's stderr", report, 0);
    view_report_select(view_layout_report(context->layout), nearest);
    return true;
}

static bool do_outline(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    const IrOp *root = view_layout_browser(context->layout)->change->root;
    const IrOp *cursor = view_browser_target(view_layout_browser(context->layout)).op;
    guint nearest = 0;
    for (const IrOp *op = root; op;) {
        int depth = 0;
        for (const IrOp *outer = ir_op_parent(op); outer; outer = ir_op_parent(outer))
            depth += *outer->form->symbol != '\0';
        if (*op->form->symbol) {
            nearest = ir_op_contains(op, cursor) ? report->lines->len : nearest;
            g_autofree char *text =
                ir_print_op_summary(view_layout_browser(context->layout)->change->diff.after, op);
            history_report_add(report, HISTORY_NONE, op->node.id, "%*s%s", 2 * depth, "", text);
        }
        op = *op->form->symbol && op != root && !ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE)
                 ? ir_op_walk_over(root, op)
                 : ir_op_walk(root, op);
    }
    if (report->lines->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "this IR has no symbol");
    view_show_report(context, "Outline", report, VIEW_REPORT_WIDE);
    view_report_select(view_layout_report(context->layout), nearest);
    return true;
}

// clang-format off
const ViewCommand view_ask_commands[] = {
    {"why", "[N|all]", "Explain this step's findings, or all", do_why, .complete = view_complete_usage, .group = "Ask"},
    {"findings", "", "List the findings; each leads to its culprit", do_findings, .flags = 0},
    {"verify", "[--no-nested] [OP]", "Show what is invalid in an op and those inside it", do_verify, .flags = VIEW_NEEDS_PROBE, .complete = view_complete_op},
    {"blame", "[OP [OPERAND]]", "Trace an op or operand back to the source", do_blame, .complete = view_complete_op},
    {"whynot", "[OP]", "List the patterns tried on an op, and their reasons", do_whynot, .flags = VIEW_NEEDS_PROBE, .complete = view_complete_op},
    {"attempts", "", "List the patterns that declined before this step", do_attempts, .flags = VIEW_NEEDS_PROBE},
    {"stats", "[time|attempts|applied|rolled-back|name]", "Count each pattern's attempts and time", do_stats, .flags = VIEW_NEEDS_PROBE, .complete = view_complete_usage},
    {"stderr", "", "Show what the compiler wrote, by step", do_stderr, .flags = 0},
    {"details", "[OP]", "Show an op's types, attributes, source and users", do_details, .complete = view_complete_op},
    {"cfg", "[OP]", "Draw a region's control-flow graph", do_flow, false, .complete = view_complete_op},
    {"dominators", "[OP]", "Draw a region's dominator tree", do_flow, true, .complete = view_complete_op},
    {"outline", "", "List the symbols", do_outline, .flags = 0},
    {0},
};
// clang-format on
