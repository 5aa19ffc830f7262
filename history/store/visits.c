/* A row of visit_runs has its first visit in columns, and three characters of `later` for each
 * further one. Characters, because plain SQL can turn those into numbers. */
#include "history/store/visits.h"

#include "history/store/database.h"

enum { MAX_RUN_VISITS = 256, ZERO_CHARACTER = '!' };

/* Each is a number from 0. The steps and the op are differences from the visit before. */
typedef enum { LATER_STEPS, LATER_OP, LATER_OUTCOME, LATER_FIELDS } LaterField;

char *history_visits_view(void) {
    g_autofree char *steps = g_strdup_printf("(unicode(later) - %d)", ZERO_CHARACTER);
    g_autofree char *op = g_strdup_printf("(unicode(substr(later, 2, 1)) - %d)", ZERO_CHARACTER);
    g_autofree char *outcome =
        g_strdup_printf("(unicode(substr(later, 3, 1)) - %d)", ZERO_CHARACTER);
    return g_strdup_printf(
        "CREATE VIEW visit_rows AS WITH RECURSIVE visits AS (SELECT first_visit AS visit,"
        " after_step, op, trial, parent, exhausted, frame, later FROM visit_runs UNION ALL"
        " SELECT visit + 1, after_step + %s, op + %s / 2 * (1 - %s %% 2 * 2), %s / 2, parent,"
        " %s %% 2, frame, substr(later, %d) FROM visits WHERE later != '' ORDER BY 1)"
        " SELECT after_step, op, trial, parent, exhausted, frame, visit AS rowid FROM visits;",
        steps, op, op, outcome, outcome, LATER_FIELDS + 1);
}

/* SQLite reads a surrogate, U+FFFE and U+FFFF as U+FFFD. */
static bool is_character(uint64_t code) {
    return code <= G_MAXUINT32 && g_unichar_validate((gunichar)code) && (code | 1) != 0xFFFF;
}

static bool extend_run(HistoryVisitRun *run, const HistoryVisit *visit) {
    const HistoryVisit *last = &run->last;
    if (run->count == 0 || run->count == MAX_RUN_VISITS || visit->frame != last->frame ||
        visit->parent != last->parent)
        return false;
    int64_t distance = (int64_t)visit->op - last->op;
    const uint64_t fields[LATER_FIELDS] = {
        [LATER_STEPS] = (uint64_t)(visit->after_step - last->after_step),
        [LATER_OP] = (uint64_t)(2 * ABS(distance)) + (distance < 0),
        [LATER_OUTCOME] = (2 * (uint64_t)visit->trial) + visit->exhausted};
    for (int i = 0; i < LATER_FIELDS; i++)
        if (!is_character(ZERO_CHARACTER + fields[i]))
            return false;
    for (int i = 0; i < LATER_FIELDS; i++)
        g_string_append_unichar(run->later, (gunichar)(ZERO_CHARACTER + fields[i]));
    return true;
}

void history_put_visit(History *history, HistoryVisitRun *run, const HistoryVisit *visit) {
    if (!extend_run(run, visit)) {
        history_save_visits(history, run);
        run->first = *visit;
    }
    run->last = *visit;
    run->count++;
}

void history_save_visits(History *history, HistoryVisitRun *run) {
    const HistoryVisit *first = &run->first;
    if (run->count)
        HISTORY_RUN(history, "INSERT INTO visit_runs VALUES(?,?,?,?,?,?,?,?)", "iiuunuut",
                    run->saved + 1, first->after_step, first->op, first->trial, first->parent,
                    (uint32_t)first->exhausted, first->frame, run->later->str);
    run->saved += run->count;
    run->count = 0;
    g_string_truncate(run->later, 0);
}

void history_put_attempt(History *history, uint32_t trial, uint32_t position, uint32_t rule,
                         uint32_t reason) {
    HISTORY_RUN(history, "INSERT INTO trial_rows VALUES(?,?,?,?)", "uuuu", trial, position, rule,
                reason);
}

static GArray *load_trial(History *history, uint32_t trial) {
    GArray *attempts = g_array_new(FALSE, FALSE, sizeof(HistoryAttempt));
    sqlite3_stmt *row = history_query(
        history, "SELECT rule, reason FROM trial_rows WHERE trial = ? ORDER BY position", "u",
        trial);
    while (history_row(history, row)) {
        HistoryAttempt attempt = {history_column_u32(row, 0),
                                  history_name(history, history_column_u32(row, 1))};
        g_array_append_val(attempts, attempt);
    }
    return attempts;
}

/* In format 1, visit_rows is a table, whose rows read as runs of one visit. */
#define RUNS(history, before, after)                                                               \
    ((history)->version < 2 ? before " FROM (SELECT rowid, *, '' AS later FROM visit_rows) " after \
                            : before " FROM visit_runs " after)

/* The first rowid after all the runs that start before the step. Runs are stored in order, so
 * bisection does the work of an index without its room. */
static int64_t first_run_from(History *history, int64_t step) {
    int64_t low = 1;
    int64_t high =
        history_scalar(history, history_query(history, RUNS(history, "SELECT max(rowid)", ""), ""));
    for (high = MIN(high, G_MAXINT64 / 2) + 1; low < high;) {
        int64_t middle = low + ((high - low) / 2);
        sqlite3_stmt *row = history_query(
            history, RUNS(history, "SELECT after_step", "WHERE rowid >= ? ORDER BY rowid LIMIT 1"),
            "i", middle);
        if (history_scalar(history, row) < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Turns `visit` into the next of its run. False at the end. */
static bool read_later(History *history, const char **later, HistoryVisit *visit) {
    if (!**later)
        return false;
    uint32_t fields[LATER_FIELDS];
    for (int i = 0; i < LATER_FIELDS; i++, *later = g_utf8_next_char(*later)) {
        gunichar character = g_utf8_get_char_validated(*later, -1);
        if (character < ZERO_CHARACTER || !is_character(character) ||
            visit->after_step > G_MAXUINT32) {
            history_fail(history, ERROR_DAMAGED, "a run of visits is malformed");
            return false;
        }
        fields[i] = character - ZERO_CHARACTER;
    }
    visit->after_step += fields[LATER_STEPS];
    visit->op += fields[LATER_OP] % 2 ? 0U - (fields[LATER_OP] / 2) : fields[LATER_OP] / 2;
    visit->trial = fields[LATER_OUTCOME] / 2;
    visit->exhausted = fields[LATER_OUTCOME] % 2;
    return true;
}

static void clear_visit(void *element) {
    g_array_unref(((HistoryVisit *)element)->attempts);
}

GArray *history_visits(History *history, int64_t first, int64_t last, uint32_t op) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(HistoryVisit));
    g_array_set_clear_func(found, clear_visit);
    last = MIN(last, history->step_count);
    /* The last run that starts before `first` may reach it. */
    int64_t from = first_run_from(history, first) - 1;
    int64_t to = first_run_from(history, last + 1);
    sqlite3_stmt *row =
        history_query(history,
                      RUNS(history, "SELECT after_step, op, parent, exhausted, trial, frame, later",
                           "WHERE rowid >= ? AND rowid < ?"),
                      "ii", from, to);
    while (history_row(history, row)) {
        HistoryVisit visit = {.after_step = history_column_step(row, 0),
                              .op = history_column_u32(row, 1),
                              .parent = history_column_step(row, 2),
                              .exhausted = history_column_u32(row, 3) != 0,
                              .trial = history_column_u32(row, 4),
                              .frame = history_column_u32(row, 5)};
        const char *later = history_column_text(row, 6);
        do {
            if (visit.after_step < first || visit.after_step > last || (op && visit.op != op))
                continue;
            visit.attempts = load_trial(history, visit.trial);
            g_array_append_val(found, visit);
        } while (read_later(history, &later, &visit));
    }
    return found;
}
