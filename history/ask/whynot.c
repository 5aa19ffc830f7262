#include "history/ask/whynot.h"

#include "history/store/search.h"
#include "history/store/visits.h"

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
            old->last_after_step = visit->after_step;
            return;
        }
    }
    HistoryTry new = {visit->frame,      attempt.rule, attempt.reason,   1,
                      visit->after_step, HISTORY_NONE, visit->after_step};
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
            HistoryTry applied = {step.frame.id, step.rule.id, "",        1,
                                  number - 1,    number,       number - 1};
            g_array_append_val(list.tries, applied);
            list.mergeable = list.tries->len;
        }
    }
    return list.tries;
}

/* A failure passes outward through the nested steps, so the innermost of the last such chain is
 * the op that started it. */
HistoryTarget history_obstacle(History *history, const HistoryStep *step) {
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
    return found ? (HistoryTarget){.op = found->op, .step = found->after_step} : (HistoryTarget){0};
}
