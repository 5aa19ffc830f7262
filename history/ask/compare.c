#include "history/ask/compare.h"

#include "history/ask/canon.h"
#include "history/ask/words.h"
#include "history/change.h"
#include "history/store/visits.h"
#include "ir/print/hunks.h"
#include "ir/print/print.h"

enum { CONTEXT_LINES = 2, MAX_DIFF_LINES = 60, TERM_LIMIT = 120 };

typedef struct {
    History *history;
    HistoryCursor *cursor;
    HistoryCanon *canon;
    HistoryStep step;
    bool ended;
    uint32_t op;
} Walker;

static void advance(Walker *walker) {
    do
        walker->ended = !history_step(walker->history, walker->step.number + 1, &walker->step);
    while (!walker->ended && walker->step.frame.auxiliary);
}

static const IrOp *root_at(Walker *walker, int64_t step) {
    history_canon_restart(walker->canon);
    return history_root(walker->history, history_seek(walker->cursor, step), step);
}

/* When it is true, the two sides also number their nodes alike from here on. */
static bool is_same_ir(Walker *a, int64_t a_step, Walker *b, int64_t b_step) {
    const IrOp *a_root = root_at(a, a_step);
    const IrOp *b_root = root_at(b, b_step);
    const IrOp *x = a_root;
    const IrOp *y = b_root;
    while (x && y && g_string_equal(history_canon_op(a->canon, x), history_canon_op(b->canon, y))) {
        x = ir_op_walk(a_root, x);
        y = ir_op_walk(b_root, y);
    }
    a->op = x ? x->node.id : 0;
    b->op = y ? y->node.id : 0;
    return !x && !y;
}

static bool is_same_rule(const HistoryRule *a, const HistoryRule *b) {
    return a->kind == b->kind &&
           (a->kind == WIRE_STEP_LOAD ||
            (g_str_equal(a->name, b->name) && g_str_equal(a->op_name, b->op_name)));
}

/* The pass's own step, or one of its rewrites. */
static bool is_by_pass(const HistoryRule *rule) {
    return rule->kind == WIRE_STEP_PASS || rule->kind == WIRE_STEP_REWRITE;
}

/* Equal edits to equal IR give equal IR, so the whole is walked only where the edits differ. */
static HistoryParting compare_step(Walker *a, Walker *b) {
    if (a->ended || b->ended)
        return HISTORY_PART_END;
    const HistoryRule *one = &a->step.rule;
    const HistoryRule *other = &b->step.rule;
    if (!is_same_rule(one, other))
        return is_by_pass(one) && is_by_pass(other) && g_str_equal(one->name, other->name)
                   ? HISTORY_PART_EFFECT
                   : HISTORY_PART_REWRITE;
    if ((a->step.result == HISTORY_CRASHED) != (b->step.result == HISTORY_CRASHED))
        return HISTORY_PART_END;
    if (g_string_equal(history_canon_step(a->canon, a->cursor, a->step.number),
                       history_canon_step(b->canon, b->cursor, b->step.number)) ||
        is_same_ir(a, a->step.number, b, b->step.number))
        return HISTORY_PART_NEVER;
    return a->step.rule.kind == WIRE_STEP_LOAD ? HISTORY_PART_INPUT : HISTORY_PART_EFFECT;
}

static Walker start_walker(History *history) {
    return (Walker){.history = history,
                    .cursor = history_cursor_new(history),
                    .canon =
                        history_canon_new(history_terms(history), history_is_imported(history)),
                    .step.number = HISTORY_NONE};
}

HistoryComparison history_compare(History *first, History *second,
                                  bool (*show)(void *context, const char *text), void *context) {
    Progress progress = {show, context};
    Walker walkers[] = {start_walker(first), start_walker(second)};
    HistoryComparison result = {0};
    for (; progress_at_step(progress, result.common_steps); result.common_steps++) {
        advance(&walkers[0]);
        advance(&walkers[1]);
        if (walkers[0].ended && walkers[1].ended)
            break;
        result.parting = compare_step(&walkers[0], &walkers[1]);
        if (result.parting != HISTORY_PART_NEVER)
            break;
    }
    for (size_t i = 0; i < 2; i++)
        result.sides[i] =
            (HistorySide){walkers[i].history,
                          walkers[i].ended ? HISTORY_NONE : walkers[i].step.number, walkers[i].op};
    result.same_ending =
        result.parting == HISTORY_PART_NEVER ||
        is_same_ir(&walkers[0], history_last_step(first), &walkers[1], history_last_step(second));
    for (size_t i = 0; i < 2; i++) {
        history_cursor_free(walkers[i].cursor);
        history_canon_free(walkers[i].canon);
    }
    return result;
}

static bool is_alike(History *history, const HistoryStep *step, const HistoryStep *model,
                     const char *model_passes, bool by_place) {
    if (!is_same_rule(&step->rule, &model->rule) ||
        !g_str_equal(step->rule.action, model->rule.action) ||
        !g_str_equal(step->symbol, model->symbol) ||
        (by_place && (step->location.line != model->location.line ||
                      step->location.column != model->location.column)))
        return false;
    g_autofree char *passes = history_words_passes(history, step->frame.id);
    return g_str_equal(passes, model_passes);
}

/* Lists the numbers (int64_t) of the steps that are like `model`. */
static GArray *find_alike(History *history, const HistoryStep *model, const char *passes,
                          bool by_place) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(int64_t));
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++)
        if (is_alike(history, &step, model, passes, by_place))
            g_array_append_val(found, number);
    return found;
}

int64_t history_counterpart(History *from, int64_t step, History *to) {
    HistoryStep model;
    if (!history_step(from, step, &model))
        return HISTORY_NONE;
    g_autofree char *passes = history_words_passes(from, model.frame.id);
    for (int by_place = 1; by_place >= 0; by_place--) {
        g_autoptr(GArray) old = find_alike(from, &model, passes, by_place);
        g_autoptr(GArray) new = find_alike(to, &model, passes, by_place);
        /* With no place to go by, only equal counts tell which is which. */
        for (guint i = 0; (by_place || old->len == new->len) && i < MIN(old->len, new->len); i++)
            if (g_array_index(old, int64_t, i) == step)
                return g_array_index(new, int64_t, i);
    }
    return HISTORY_NONE;
}

const char *history_parting_word(HistoryParting parting) {
    static const char *const words[] = {"none", "input", "rewrite", "effect", "end"};
    return words[parting];
}

static void add_diff(HistoryReport *report, HistoryChange *change, const IrStyle *style,
                     int64_t step) {
    g_autoptr(GString) text = g_string_new("");
    ir_hunks(&change->diff, style, change->root, CONTEXT_LINES, text);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", MAX_DIFF_LINES + 1);
    for (size_t i = 0; lines[i] && *lines[i]; i++) {
        if (i < MAX_DIFF_LINES)
            history_report_add(report, step, 0, "    %s", lines[i]);
        else
            history_report_add(report, step, 0, "    ... 'irstep diff' shows the rest");
    }
    if (text->len == 0)
        history_report_add(report, step, 0, "    (it changed nothing)");
}

/* Why the other side's pattern did not apply on this one. */
static void add_decline(HistoryReport *report, const HistorySide *side, const HistorySide *other) {
    HistoryStep wanted;
    if (!history_step(other->history, other->step, &wanted))
        return;
    int64_t before = (side->step >= 0 ? side->step : history_step_count(side->history)) - 1;
    g_autoptr(GArray) visits = history_visits(side->history, before, before, wanted.op);
    for (guint i = 0; i < visits->len; i++) {
        const GArray *attempts = g_array_index(visits, HistoryVisit, i).attempts;
        for (guint k = 0; k < attempts->len; k++) {
            HistoryAttempt attempt = g_array_index(attempts, HistoryAttempt, k);
            HistoryRule rule;
            if (!history_rule(side->history, attempt.rule, &rule) || !*rule.name ||
                !is_same_rule(&rule, &wanted.rule))
                continue;
            g_autofree char *label = history_rule_label(&rule);
            history_report_add(report, before, wanted.op, "  %s was tried here, and declined%s%s",
                               label, *attempt.reason ? ": " : "", attempt.reason);
            return;
        }
    }
}

static void add_step(HistoryReport *report, const HistorySide *side, const HistoryStep *step) {
    g_autofree char *title = history_words_step(step);
    g_autofree char *passes = history_words_passes(side->history, step->frame.id);
    g_autoptr(GString) line = g_string_new(title);
    if (*step->symbol)
        g_string_append_printf(line, "  in @%s", step->symbol);
    if (*passes && step->rule.kind != WIRE_STEP_PASS)
        g_string_append_printf(line, "  (%s)", passes);
    if (step->result != HISTORY_APPLIED)
        g_string_append_printf(line, "  [%s]", history_result_word(step->result));
    if (step->verdict == WIRE_INVALID)
        g_string_append(line, "  [invalid]");
    history_report_add(report, step->number, step->op, "%s, step %" G_GINT64_FORMAT ": %s",
                       history_path(side->history), step->number, line->str);
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.term_limit = TERM_LIMIT, .revealed = revealed};
    g_autoptr(HistoryChange) change = history_change_new(side->history);
    if (!history_change_seek_step(change, step->number, &style))
        return;
    const IrOp *op = ir_op(change->diff.after, side->op);
    if (op) {
        g_autofree char *text = ir_print_op_summary(change->diff.after, op);
        history_report_add(report, step->number, side->op, "  first difference: %s", text);
    }
    if (step->rule.kind != WIRE_STEP_LOAD)
        add_diff(report, change, &style, step->number);
    else if (op)
        history_report_add_source(report, step->number, side->op, 4, side->history,
                                  history_op_location(history_terms(side->history), op->location));
}

HistoryReport *history_compare_report(const HistoryComparison *comparison) {
    static const char *const reasons[] = {[HISTORY_PART_INPUT] = "they load different IR",
                                          [HISTORY_PART_REWRITE] = "they do different things",
                                          [HISTORY_PART_EFFECT] =
                                              "the same step leaves different IR",
                                          [HISTORY_PART_END] = "one goes no further"};
    HistoryReport *report = history_report_new();
    int64_t common = comparison->common_steps;
    if (comparison->parting == HISTORY_PART_NEVER) {
        history_report_add(report, HISTORY_NONE, 0,
                           "The recordings never part: they have the same %" G_GINT64_FORMAT
                           " step%s, with the same IR after each.",
                           common, history_plural(common));
        return report;
    }
    history_report_add(report, HISTORY_NONE, 0,
                       "The recordings part after %" G_GINT64_FORMAT " common step%s: %s.", common,
                       history_plural(common), reasons[comparison->parting]);
    for (size_t i = 0; i < 2; i++) {
        const HistorySide *side = &comparison->sides[i];
        HistoryStep step;
        history_report_add(report, HISTORY_NONE, 0, "%s", "");
        if (history_step(side->history, side->step, &step))
            add_step(report, side, &step);
        else
            history_report_add(report, HISTORY_NONE, 0, "%s has no more steps.",
                               history_path(side->history));
        if (comparison->parting == HISTORY_PART_REWRITE || side->step == HISTORY_NONE)
            add_decline(report, side, &comparison->sides[1 - i]);
    }
    history_report_add(report, HISTORY_NONE, 0, "%s", "");
    history_report_add(report, HISTORY_NONE, 0, "They end in %s IR.",
                       comparison->same_ending ? "the same" : "different");
    return report;
}
