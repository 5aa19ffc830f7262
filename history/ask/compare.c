#include "history/ask/compare.h"

#include "history/ask/canon.h"
#include "history/ask/words.h"
#include "history/change.h"
#include "history/store/visits.h"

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

static Walker start_walker(History *history, HistoryCursor *cursor) {
    return (Walker){.history = history,
                    .cursor = cursor,
                    .canon =
                        history_canon_new(history_terms(history), history_is_imported(history)),
                    .step.number = HISTORY_NONE};
}

bool history_same_ir(History *const histories[2], HistoryCursor *const cursors[2],
                     const int64_t steps[2]) {
    Walker first = start_walker(histories[0], cursors[0]);
    Walker second = start_walker(histories[1], cursors[1]);
    bool is_same = is_same_ir(&first, steps[0], &second, steps[1]);
    history_canon_free(first.canon);
    history_canon_free(second.canon);
    return is_same;
}

HistoryComparison history_compare(History *first, History *second, Progress progress) {
    Walker walkers[] = {start_walker(first, history_cursor_new(first)),
                        start_walker(second, history_cursor_new(second))};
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

bool history_compare_decline(const HistoryComparison *comparison, int which,
                             HistoryDecline *decline) {
    const HistorySide *side = &comparison->sides[which];
    const HistorySide *other = &comparison->sides[1 - which];
    HistoryStep wanted;
    if ((comparison->parting != HISTORY_PART_REWRITE && side->step != HISTORY_NONE) ||
        !history_step(other->history, other->step, &wanted))
        return false;
    int64_t before = (side->step >= 0 ? side->step : history_step_count(side->history)) - 1;
    g_autoptr(GArray) visits = history_visits(side->history, before, before, wanted.op);
    for (guint i = 0; i < visits->len; i++) {
        const GArray *attempts = g_array_index(visits, HistoryVisit, i).attempts;
        for (guint k = 0; k < attempts->len; k++) {
            HistoryAttempt attempt = g_array_index(attempts, HistoryAttempt, k);
            *decline =
                (HistoryDecline){.reason = attempt.reason, .after_step = before, .op = wanted.op};
            if (history_rule(side->history, attempt.rule, &decline->rule) && *decline->rule.name &&
                is_same_rule(&decline->rule, &wanted.rule))
                return true;
        }
    }
    return false;
}
