#include "history/ask/whynot.h"

#include "history/ask/words.h"
#include "history/store/cursor.h"
#include "history/store/search.h"
#include "history/store/visits.h"
#include "ir/print/print.h"

enum { MAX_APPLIED_SHOWN = 20 };

/* Declines are merged until the op's next rewrite, after which they speak of another op. */
typedef struct {
    GArray *tries;
    guint mergeable; /* the first that a decline may be merged into */
} Tries;

static void add_decline(Tries *list, const HistoryVisit *visit, HistoryAttempt attempt) {
    for (guint i = list->tries->len; i-- > list->mergeable;) {
        HistoryTry *old = &g_array_index(list->tries, HistoryTry, i);
        if (old->frame != visit->frame)
            break;
        if (old->rule == attempt.rule && g_str_equal(old->reason, attempt.reason)) {
            old->count++;
            return;
        }
    }
    HistoryTry new = {visit->frame,      attempt.rule, attempt.reason, 1,
                      visit->after_step, HISTORY_NONE};
    g_array_append_val(list->tries, new);
}

static void add_visit(Tries *list, const HistoryVisit *visit) {
    bool had_patterns = false;
    if (list->tries->len) {
        HistoryTry last = g_array_index(list->tries, HistoryTry, list->tries->len - 1);
        had_patterns = last.frame == visit->frame && last.rule;
    }
    if (visit->attempts->len == 0 && visit->exhausted && !had_patterns)
        add_decline(list, visit, (HistoryAttempt){0, ""});
    for (guint i = 0; i < visit->attempts->len; i++)
        add_decline(list, visit, g_array_index(visit->attempts, HistoryAttempt, i));
}

GArray *history_tries(History *history, uint32_t op) {
    Tries list = {g_array_new(FALSE, FALSE, sizeof(HistoryTry)), 0};
    g_autoptr(GArray) visits = history_visits(history, 0, history_step_count(history), op);
    g_autoptr(GArray) rewrites = history_rewrites_of(history, op);
    guint next = 0;
    for (guint i = 0; i <= rewrites->len; i++) {
        int64_t number = i < rewrites->len ? g_array_index(rewrites, int64_t, i) : G_MAXINT64;
        for (; next < visits->len && g_array_index(visits, HistoryVisit, next).after_step < number;
             next++)
            add_visit(&list, &g_array_index(visits, HistoryVisit, next));
        HistoryStep step;
        if (history_step(history, number, &step)) {
            HistoryTry applied = {step.frame.id, step.rule.id, "", 1, number - 1, number};
            g_array_append_val(list.tries, applied);
            list.mergeable = list.tries->len;
        }
    }
    return list.tries;
}

static void add_heading(HistoryReport *report, History *history, const HistoryTry *try,
                        uint32_t op) {
    HistoryFrame frame;
    if (!history_frame(history, try->frame, &frame))
        return;
    const HistoryFrameKind *kind = history_frame_kind(frame.kind);
    g_autofree char *passes = history_words_passes(history, frame.id);
    history_report_add(report, HISTORY_NONE, 0, "%s", "");
    history_report_add(report, try->after_step, op, "%s: %s, after step %" G_GINT64_FORMAT,
                       *passes ? passes : "outside any pass",
                       kind->is_driver ? kind->title : "no driver", try->after_step);
}

/* A failure passes outward through the nested steps, so the innermost of the last such chain is
 * the op that started it. */
static void add_obstacle(HistoryReport *report, History *history, const HistoryStep *step) {
    g_autoptr(GArray) visits = history_visits(history, step->number, step->undone_by - 1, 0);
    const HistoryVisit *found = NULL;
    for (guint i = visits->len; i-- > 0;) {
        const HistoryVisit *visit = &g_array_index(visits, HistoryVisit, i);
        if (!visit->exhausted || visit->parent < step->number)
            continue;
        if (found && visit->parent <= found->parent)
            break;
        found = visit;
    }
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const Ir *ir = found ? history_seek(cursor, found->after_step) : NULL;
    const IrOp *op = ir ? ir_op(ir, found->op) : NULL;
    if (op)
        history_report_add(report, found->after_step, found->op,
                           "               it led to %s (op %u), which could not be legalized",
                           op->form->name, found->op);
}

static void add_applied(HistoryReport *report, History *history, const HistoryTry *try,
                        const char *title) {
    HistoryStep step;
    if (!history_step(history, try->step, &step))
        return;
    if (step.undone_by == HISTORY_NONE) {
        history_report_add(report, step.number, step.op, "  %-12s %s, at step %" G_GINT64_FORMAT,
                           history_result_word(step.result), title, step.number);
        return;
    }
    history_report_add(report, step.number, step.op,
                       "  rolled back  %s: applied at step %" G_GINT64_FORMAT
                       ", undone at %" G_GINT64_FORMAT,
                       title, step.number, step.undone_by);
    add_obstacle(report, history, &step);
}

static void add_try(HistoryReport *report, History *history, const HistoryTry *try,
                    const IrOp *op) {
    HistoryRule rule;
    if (!try->rule || !history_rule(history, try->rule, &rule)) {
        history_report_add(report, try->after_step, op->node.id,
                           "  no pattern   the conversion has none for %s", op->form->name);
        return;
    }
    g_autofree char *title =
        rule.kind == WIRE_STEP_DCE ? g_strdup("removal as dead code") : history_rule_label(&rule);
    if (try->step != HISTORY_NONE) {
        add_applied(report, history, try, title);
        return;
    }
    g_autofree char *times = g_strdup_printf(", %" G_GINT64_FORMAT " times", try->count);
    history_report_add(report, try->after_step, op->node.id, "  declined     %s%s%s", title,
                       try->count > 1 ? times : "",
                       *try->reason || rule.kind != WIRE_STEP_PATTERN ? "" : " (no reason given)");
    if (*try->reason)
        history_report_add_lines(report, try->after_step, op->node.id, "                 ",
                                 try->reason);
}

static void explain_silence(HistoryReport *report, History *history, const IrOp *op) {
    history_report_add(report, HISTORY_NONE, 0, "%s", "");
    if (history_is_imported(history)) {
        history_report_add(report, HISTORY_NONE, 0,
                           "This recording was imported from a log, which holds no attempts.");
        return;
    }
    history_report_add(report, HISTORY_NONE, 0, "No pattern was tried on it.");
    history_report_add(report, HISTORY_NONE, 0,
                       "Either no driver that reached it has a pattern for %s,", op->form->name);
    history_report_add(report, HISTORY_NONE, 0,
                       "or it was already legal, or --pass or --symbol left it out.");
}

HistoryReport *history_whynot_report(History *history, const Ir *ir, int64_t step, const IrOp *op) {
    HistoryReport *report = history_report_new();
    g_autofree char *text = ir_print_op_summary(ir, op);
    g_autofree char *place = history_words_place(op);
    history_report_add(report, step, op->node.id, "%s  (%s)", text, place);
    g_autoptr(GArray) tries = history_tries(history, op->node.id);
    uint32_t frame = 0;
    unsigned applied = 0;
    unsigned hidden = 0;
    for (guint i = 0; i <= tries->len; i++) {
        const HistoryTry *try = i < tries->len ? &g_array_index(tries, HistoryTry, i) : NULL;
        if (!try || try->frame != frame) {
            if (hidden)
                history_report_add(report, HISTORY_NONE, 0, "  ...          %u more", hidden);
            applied = hidden = 0;
            if (!try)
                break;
            add_heading(report, history, try, op->node.id);
            frame = try->frame;
        }
        if (applied >= MAX_APPLIED_SHOWN)
            hidden++;
        else
            add_try(report, history, try, op);
        applied += try->step != HISTORY_NONE;
    }
    if (tries->len == 0)
        explain_silence(report, history, op);
    return report;
}
