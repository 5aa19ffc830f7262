#include "history/store/steps.h"

#include "history/store/database.h"

enum { PAGE_STEPS = 256, MAX_CACHED_PAGES = 1024 };

typedef struct {
    bool present;
    uint32_t frame, rule, op, symbol, file, line, column;
    WireVerdict verdict;
    HistoryResult result;
    int64_t parent, undone_by, attempt, suspect_from, nanoseconds;
} StepRow;

static const StepRow *load_page(History *history, uint32_t index) {
    StepRow *page = g_hash_table_lookup(history->step_pages, GUINT_TO_POINTER(index));
    if (page)
        return page;
    if (g_hash_table_size(history->step_pages) >= MAX_CACHED_PAGES)
        g_hash_table_remove_all(history->step_pages);
    page = g_new0(StepRow, PAGE_STEPS);
    g_hash_table_insert(history->step_pages, GUINT_TO_POINTER(index), page);
    int64_t first = (int64_t)index * PAGE_STEPS;
    sqlite3_stmt *row = history_query(
        history,
        "SELECT step, frame, rule, op, symbol, file, line, col, verdict, result, parent,"
        " undone_by, attempt, suspect_from, nanoseconds FROM step_rows WHERE step >= ? AND step < "
        "?",
        "ii", first, first + PAGE_STEPS);
    while (history_row(history, row))
        page[history_column_u32(row, 0) % PAGE_STEPS] =
            (StepRow){.present = true,
                      .frame = history_column_u32(row, 1),
                      .rule = history_column_u32(row, 2),
                      .op = history_column_u32(row, 3),
                      .symbol = history_column_u32(row, 4),
                      .file = history_column_u32(row, 5),
                      .line = history_column_u32(row, 6),
                      .column = history_column_u32(row, 7),
                      .verdict = history_column_enum(history, row, 8, history_verdict_word),
                      .result = history_column_enum(history, row, 9, history_result_word),
                      .parent = history_column_step(row, 10),
                      .undone_by = history_column_step(row, 11),
                      .attempt = history_column_step(row, 12),
                      .suspect_from = history_column_step(row, 13),
                      .nanoseconds = MAX(sqlite3_column_int64(row, 14), 0)};
    return page;
}

bool history_step(History *history, int64_t number, HistoryStep *step) {
    if (number < 0 || number >= history->step_count)
        return false;
    StepRow row = load_page(history, (uint32_t)(number / PAGE_STEPS))[number % PAGE_STEPS];
    *step = (HistoryStep){.number = number,
                          .op = row.op,
                          .symbol = history_name(history, row.symbol),
                          .location = {history_name(history, row.file), row.line, row.column},
                          .parent = row.parent,
                          .verdict = row.verdict,
                          .result = row.result,
                          .undone_by = row.undone_by,
                          .attempt = row.attempt,
                          .suspect_from = row.suspect_from,
                          .nanoseconds = row.nanoseconds};
    if (row.present && row.parent < number && history_rule(history, row.rule, &step->rule) &&
        history_frame(history, row.frame, &step->frame))
        return true;
    history_fail(history, ERROR_DAMAGED, "step %" G_GINT64_FORMAT " is incomplete", number);
    return false;
}

static const char *column_name(History *history, sqlite3_stmt *row, int column) {
    return history_name(history, history_column_u32(row, column));
}

#define FRAME_COLUMNS                                                                              \
    "SELECT parent, kind, run, root, auxiliary, name, detail, op, op_name, symbol, first_step,"    \
    " end_step, outcome, "

bool history_frame(History *history, uint32_t id, HistoryFrame *frame) {
    const HistoryFrame *cached = g_hash_table_lookup(history->frames, GUINT_TO_POINTER(id));
    if (cached) {
        *frame = *cached;
        return true;
    }
    sqlite3_stmt *row = history_query(
        history,
        history->version < 3 ? FRAME_COLUMNS "NULL, NULL, NULL FROM frame_rows WHERE frame = ?"
                             : FRAME_COLUMNS
            "start_nanoseconds, nanoseconds, other_nanoseconds FROM frame_rows WHERE frame = ?",
        "u", id);
    if (!history_row(history, row))
        return false;
    *frame = (HistoryFrame){.id = id,
                            .parent = history_column_up_to(history, row, 0, id ? id - 1 : 0),
                            .kind = history_column_enum(history, row, 1, history_frame_word),
                            .run = history_column_u32(row, 2),
                            .root = history_column_u32(row, 3),
                            .auxiliary = history_column_u32(row, 4) != 0,
                            .name = column_name(history, row, 5),
                            .detail = column_name(history, row, 6),
                            .op = history_column_u32(row, 7),
                            .op_name = column_name(history, row, 8),
                            .symbol = column_name(history, row, 9),
                            .first_step = history_column_step(row, 10),
                            .end_step = history_column_step(row, 11),
                            .outcome = history_column_enum(history, row, 12, history_outcome_word),
                            .start = history_column_step(row, 13),
                            .nanoseconds = history_column_step(row, 14),
                            .other_nanoseconds = history_column_step(row, 15)};
    sqlite3_reset(row);
    if (id == 0)
        return false;
    g_hash_table_insert(history->frames, GUINT_TO_POINTER(id), g_memdup2(frame, sizeof *frame));
    return true;
}

#define RULE_COLUMNS                                                                               \
    "SELECT kind, name, op_name, cxx_symbol, benefit, attempts, applied, rolled_back, nanoseconds"

bool history_rule(History *history, uint32_t id, HistoryRule *rule) {
    const HistoryRule *cached = g_hash_table_lookup(history->rules, GUINT_TO_POINTER(id));
    if (cached) {
        *rule = *cached;
        return true;
    }
    sqlite3_stmt *row =
        history_query(history,
                      history->version < 2 ? RULE_COLUMNS ", 0 FROM rule_rows WHERE rule = ?"
                                           : RULE_COLUMNS ", action FROM rule_rows WHERE rule = ?",
                      "u", id);
    if (!history_row(history, row))
        return false;
    *rule = (HistoryRule){.id = id,
                          .kind = history_column_enum(history, row, 0, history_kind_word),
                          .name = column_name(history, row, 1),
                          .op_name = column_name(history, row, 2),
                          .cxx_symbol = column_name(history, row, 3),
                          .action = column_name(history, row, 9),
                          .benefit = history_column_u32(row, 4),
                          .attempts = sqlite3_column_int64(row, 5),
                          .applied = sqlite3_column_int64(row, 6),
                          .rolled_back = sqlite3_column_int64(row, 7),
                          .nanoseconds = sqlite3_column_int64(row, 8)};
    sqlite3_reset(row);
    g_hash_table_insert(history->rules, GUINT_TO_POINTER(id), g_memdup2(rule, sizeof *rule));
    return true;
}

static uint32_t count_rows(History *history, const char *sql) {
    int64_t count = history_scalar(history, history_query(history, sql, ""));
    return (uint32_t)MAX(count, 0);
}

uint32_t history_rule_count(History *history) {
    return count_rows(history, "SELECT count(*) FROM rule_rows");
}

GPtrArray *history_passes(History *history, uint32_t frame) {
    GPtrArray *names = g_ptr_array_new();
    for (HistoryFrame around = {.parent = frame};
         around.parent && history_frame(history, around.parent, &around);)
        if (around.kind == WIRE_FRAME_PASS)
            g_ptr_array_insert(names, 0, (void *)around.name);
    return names;
}

bool history_enclosing(History *history, uint32_t id, WireFrameKind kind, HistoryFrame *frame) {
    for (; id && history_frame(history, id, frame); id = frame->parent)
        if (frame->kind == kind)
            return true;
    return false;
}

bool history_is_pipeline_pass(const HistoryFrame *frame) {
    return frame->kind == WIRE_FRAME_PASS && !g_str_has_suffix(frame->name, "-adaptor") &&
           !g_str_has_suffix(frame->name, "Adaptor");
}

bool history_outermost(History *history, uint32_t id, WireFrameKind kind, HistoryFrame *outermost) {
    bool found = false;
    for (HistoryFrame frame; id && history_frame(history, id, &frame); id = frame.parent) {
        if (kind == WIRE_FRAME_PASS ? history_is_pipeline_pass(&frame) : frame.kind == kind) {
            *outermost = frame;
            found = true;
        }
    }
    return found;
}

bool history_frame_holds(History *history, uint32_t outer, uint32_t inner) {
    for (HistoryFrame frame; inner > outer && history_frame(history, inner, &frame);)
        inner = frame.parent;
    return inner == outer;
}

int64_t history_last_step(History *history) {
    HistoryStep step;
    for (int64_t number = history->step_count - 1; history_step(history, number, &step); number--)
        if (!step.frame.auxiliary)
            return number;
    return HISTORY_NONE;
}

bool history_parse_step(History *history, const char *text, int64_t *number, GError **error) {
    if (history->step_count == 0) {
        error_set(error, ERROR_RANGE, "%s has no steps", history->path);
        return false;
    }
    if (strcmp(text, "last") == 0 && (*number = history_last_step(history)) >= 0)
        return true;
    if (!history_check(history, error))
        return false;
    if (g_ascii_string_to_signed(text, 10, 0, history->step_count - 1, number, NULL))
        return true;
    error_set(error, ERROR_RANGE,
              "no step '%s': give a number from 0 to %" G_GINT64_FORMAT ", or 'last'", text,
              history->step_count - 1);
    return false;
}

char *history_rule_title(const HistoryRule *rule) {
    if (*rule->name)
        return g_strdup(rule->name);
    if (rule->kind != WIRE_STEP_PATTERN)
        return g_strdup(history_kind_word(rule->kind));
    return g_strdup_printf("unnamed pattern on %s (benefit %u%s%s)", rule->op_name, rule->benefit,
                           *rule->cxx_symbol ? ", " : "", rule->cxx_symbol);
}

char *history_rule_label(const HistoryRule *rule) {
    g_autofree char *title = history_rule_title(rule);
    return history_plain_name(title);
}

char *history_plain_name(const char *name) {
    GString *label = g_string_new(name);
    g_string_replace(label, "(anonymous namespace)::", "", 0);
    g_string_replace(label, "{anonymous}::", "", 0);
    return g_string_free(label, FALSE);
}

char *history_step_title(const HistoryStep *step) {
    const HistoryRule *rule = &step->rule;
    if (rule->kind == WIRE_STEP_REWRITE)
        return g_strdup_printf("%s: %s %s", rule->name, rule->action, rule->op_name);
    if (rule->kind != WIRE_STEP_PATTERN)
        return g_strdup(*rule->name ? rule->name : rule->op_name);
    g_autofree char *name = history_rule_label(rule);
    if (*rule->action)
        return g_strdup_printf("%s, until it calls a driver", name);
    return *rule->name ? g_strdup_printf("%s on %s", name, rule->op_name) : g_steal_pointer(&name);
}
