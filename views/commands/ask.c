/* The commands that answer a question with a report. */
#include "history/ask/blame.h"
#include "history/ask/details.h"
#include "history/ask/flow.h"
#include "history/ask/stats.h"
#include "history/ask/whynot.h"
#include "history/explain/why.h"
#include "history/store/evidence.h"
#include "ir/print/print.h"
#include "views/commands/handlers.h"
#include "views/match.h"
#include "views/panes/browser.h"
#include "views/panes/report.h"

static void say_no_findings(ViewSession *session, HistoryReport *report) {
    bool growing = history_state(session->history) == HISTORY_GROWING;
    history_report_add(report, HISTORY_NONE, 0, "no findings%s",
                       growing ? " so far; 'continue' runs on" : "");
    if (!growing)
        history_report_add(report, HISTORY_NONE, 0,
                           "If an op looks wrong, 'blame' lists the steps that made it so.");
}

bool view_do_why(ViewSession *session, const ViewCall *call, GError **error) {
    const GPtrArray *findings = session->findings;
    bool all = g_str_equal(call->rest, "all");
    guint64 number = 0;
    if (*call->rest && !all &&
        !(findings->len &&
          g_ascii_string_to_unsigned(call->rest, 10, 1, findings->len, &number, NULL)))
        return error_fail(error, "no finding '%s'; 'findings' lists them", call->rest);
    g_autoptr(GPtrArray) chosen =
        *call->rest ? g_ptr_array_new() : view_findings_to_explain(session);
    for (guint i = 0; i < findings->len; i++)
        if (all || i + 1 == number)
            g_ptr_array_add(chosen, findings->pdata[i]);
    HistoryReport *report = history_report_new();
    why_report_findings(report, session->history, chosen);
    if (findings->len == 0)
        say_no_findings(session, report);
    bool partial = !*call->rest && chosen->len < findings->len;
    view_report_show(session, partial ? "Why: this step; ':why all' has more" : "Why", report, 0);
    return true;
}

bool view_do_findings(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    for (guint i = 0; i < session->findings->len; i++) {
        const HistoryFinding *finding = session->findings->pdata[i];
        int64_t step = history_finding_anchor(finding);
        history_report_add(report, step, finding->op, "%u  step %-4" PRId64 " %s: %s: %.*s", i + 1,
                           step, finding->is_error ? "error" : "warning", finding->word,
                           (int)strcspn(finding->message, "\n"), finding->message);
    }
    if (session->findings->len == 0)
        say_no_findings(session, report);
    view_report_show(session, "Findings", report, 0);
    return true;
}

bool view_do_verify(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool nested = !view_take_flag(&rest, "--no-nested");
    ViewTarget target;
    if (!view_browser_resolve(session, rest, &target, error))
        return false;
    HistoryReport *report = history_report_new();
    why_report_validity(report, session->history, target.ir, target.step, target.op, nested);
    view_report_show(session, "Verify", report, 0);
    return true;
}

bool view_do_blame(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    g_autofree char *name = view_take_word(&rest);
    gint64 operand = -1;
    if (*rest && !g_ascii_string_to_signed(rest, 10, 0, G_MAXINT32, &operand, NULL))
        return view_fail_usage(call, error);
    HistoryTarget target = {0};
    if (*name) {
        view_begin_question(session);
        bool known = history_resolve(session->history, session->spare, name, session->step.number,
                                     &target, error);
        if (!view_end_question(session, error) || !known)
            return false;
    } else {
        ViewTarget cursor = view_browser_target(session);
        const IrSpan *span = cursor.word ? &cursor.word->span : NULL;
        target = (HistoryTarget){.op = cursor.op->node.id, .step = cursor.step};
        operand = span ? span->operand : -1;
        const IrValue *value =
            span && span->kind == IR_SPAN_DEFINITION ? ir_value(cursor.ir, span->id) : NULL;
        if (value && value->owner && !ir_value_op(value))
            target.argument = span->id;
    }
    view_begin_question(session);
    g_autoptr(HistoryBlame) blame =
        history_blame(session->history, session->spare, target, (int32_t)operand, error);
    if (!view_end_question(session, error) || !blame)
        return false;
    view_report_show(session, "Blame", history_blame_report(session->history, blame), 0);
    return true;
}

bool view_do_whynot(ViewSession *session, const ViewCall *call, GError **error) {
    ViewTarget target;
    if (!view_browser_resolve(session, call->rest, &target, error))
        return false;
    view_report_show(session, "Why not",
                     history_whynot_report(session->history, target.ir, target.step, target.op), 0);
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

bool view_do_stats(ViewSession *session, const ViewCall *call, GError **error) {
    static const char *const orders[] = {"time", "attempts", "applied", "rolled-back", "name"};
    for (HistoryStatsOrder order = 0; order < G_N_ELEMENTS(orders); order++) {
        if (!*call->rest || g_str_equal(call->rest, orders[order])) {
            view_report_show(session, "Stats",
                             shorten_names(history_stats_report(session->history, order)),
                             VIEW_REPORT_WIDE);
            return true;
        }
    }
    return view_fail_usage(call, error);
}

static HistoryReport *make_details(ViewSession *session) {
    ViewTarget target = view_browser_target(session);
    return history_details_report(session->history, target.ir, target.step, target.op);
}

bool view_do_details(ViewSession *session, const ViewCall *call, GError **error) {
    if (*call->rest) {
        view_report_close(session);
        if (!view_do_select(session, call, error))
            return false;
    }
    view_report_follow(session, "Details", make_details, 0);
    return true;
}

bool view_do_flow(ViewSession *session, const ViewCall *call, GError **error) {
    ViewTarget target;
    if (!view_browser_resolve(session, call->rest, &target, error))
        return false;
    const IrRegion *region = history_flow_region(target.op);
    if (!region)
        return error_fail(error, "there is no region with a block here");
    bool dominators = call->command->variant;
    view_report_show(session, dominators ? "Dominator tree" : "Control-flow graph",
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
static void add_attempts(ViewSession *session, HistoryReport *report, const char *heading,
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
        if (!history_rule(session->history, tally->attempt.rule, &rule))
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

static HistoryReport *make_attempts(ViewSession *session) {
    HistoryReport *report = history_report_new();
    const HistoryStep *step = &session->step;
    g_autoptr(GArray) before =
        history_visits(session->history, step->number - 1, step->number - 1, 0);
    add_attempts(session, report, "Declined on this step's op:", before, step->op, true);
    add_attempts(session, report, "Declined on other ops since the step before:", before, step->op,
                 false);
    if (step->number == history_step_count(session->history) - 1) {
        g_autoptr(GArray) after = history_visits(session->history, step->number, step->number, 0);
        add_attempts(session, report, "Declined after this step:", after, 0, false);
    }
    if (report->lines->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "nothing declined since the step before");
    return report;
}

bool view_do_attempts(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    view_report_follow(session, "Attempts", make_attempts, 0);
    return true;
}

bool view_do_stderr(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    g_autoptr(GArray) steps = history_stderr_steps(session->history);
    guint nearest = 0;
    for (guint i = 0; i < steps->len; i++) {
        int64_t step = g_array_index(steps, int64_t, i);
        g_autoptr(GString) text = history_stderr(session->history, step, step);
        nearest = step <= session->step.number ? report->lines->len : nearest;
        history_report_add(report, step, 0, "── step %" PRId64, step);
        history_report_add_lines(report, step, 0, "", g_strdelimit(text->str, "\t", ' '));
    }
    if (steps->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "the compiler has written nothing to stderr");
    view_report_show(session, "The compiler's stderr", report, 0);
    view_pane_report.move(session, (int)nearest);
    return true;
}

bool view_do_outline(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    HistoryReport *report = history_report_new();
    const IrOp *root = session->change->root;
    const IrOp *cursor = view_browser_target(session).op;
    guint nearest = 0;
    for (const IrOp *op = root; op;) {
        int depth = 0;
        for (const IrOp *outer = ir_op_parent(op); outer; outer = ir_op_parent(outer))
            depth += *outer->form->symbol != '\0';
        if (*op->form->symbol) {
            nearest = ir_op_contains(op, cursor) ? report->lines->len : nearest;
            g_autofree char *text = ir_print_op_summary(session->change->diff.after, op);
            history_report_add(report, HISTORY_NONE, op->node.id, "%*s%s", 2 * depth, "", text);
        }
        op = *op->form->symbol && op != root && !ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE)
                 ? ir_op_walk_over(root, op)
                 : ir_op_walk(root, op);
    }
    if (report->lines->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "this IR has no symbol");
    view_report_show(session, "Outline", report, VIEW_REPORT_WIDE);
    view_pane_report.move(session, (int)nearest);
    return true;
}
