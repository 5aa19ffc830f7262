#include "history/store/search.h"

#include "history/store/database.h"

GArray *history_rule_totals(History *history) {
    GArray *stats = g_array_new(FALSE, FALSE, sizeof(HistoryStat));
    sqlite3_stmt *row = history_query(
        history,
        "SELECT min(rule), total(attempts), total(applied), total(rolled_back), total(nanoseconds),"
        " min(first) FROM rule_rows"
        " LEFT JOIN (SELECT rule, min(step) AS first FROM step_rows GROUP BY rule) USING(rule)"
        " WHERE is_attempt(kind) AND attempts > 0"
        " GROUP BY kind, name, op_name, cxx_symbol, benefit",
        "");
    while (history_row(history, row)) {
        HistoryStat stat = {.first_step = history_column_step(row, 5)};
        if (!history_rule(history, history_column_u32(row, 0), &stat.rule))
            continue;
        stat.rule.attempts = sqlite3_column_int64(row, 1);
        stat.rule.applied = sqlite3_column_int64(row, 2);
        stat.rule.rolled_back = sqlite3_column_int64(row, 3);
        stat.rule.nanoseconds = sqlite3_column_int64(row, 4);
        g_array_append_val(stats, stat);
    }
    return stats;
}

GArray *history_rewrites_of(History *history, uint32_t op) {
    return history_step_list(
        history, history_query(history,
                               "SELECT step FROM step_rows WHERE op = ? AND rule IN"
                               " (SELECT rule FROM rule_rows WHERE has_root(kind)) ORDER BY step",
                               "u", op));
}

GArray *history_unsuccessful_frames(History *history, uint32_t *last) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    sqlite3_stmt *row =
        history_query(history, "SELECT frame FROM frame_rows WHERE frame > ? AND outcome != ?",
                      "uu", *last, WIRE_OUTCOME_SUCCESS);
    while (history_row(history, row))
        g_array_append_vals(frames, &(uint32_t){history_column_u32(row, 0)}, 1);
    *last = (uint32_t)history_scalar(
        history, history_query(history, "SELECT coalesce(max(frame), 0) FROM frame_rows", ""));
    return frames;
}

/* Frames are numbered in the order of their first steps. One past the last if there is none. */
static uint32_t first_frame_from(History *history, uint32_t low, int64_t step) {
    HistoryFrame frame;
    uint32_t high = (uint32_t)history_scalar(
        history, history_query(history, "SELECT coalesce(max(frame), 0) + 1 FROM frame_rows", ""));
    while (low < high) {
        uint32_t middle = low + ((high - low) / 2);
        if (history_frame(history, middle, &frame) && frame.first_step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool history_frame_starting(History *history, uint32_t parent, WireFrameKind kind, int64_t from,
                            int64_t to, HistoryFrame *frame) {
    for (uint32_t id = first_frame_from(history, parent + 1, from);
         history_frame(history, id, frame) && frame->first_step <= to; id++)
        if (frame->parent == parent && frame->kind == kind)
            return true;
    return false;
}

GArray *history_fault_spans(History *history) {
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(HistorySpan));
    sqlite3_stmt *row = history_query(history,
                                      "SELECT DISTINCT step, coalesce(until_step, ?1)"
                                      " FROM diagnostics WHERE origin = 'verifier'"
                                      " AND parent IS NULL AND step < ?1 ORDER BY 1, 2",
                                      "i", history->step_count);
    while (history_row(history, row)) {
        HistorySpan span = {history_column_step(row, 0), history_column_step(row, 1)};
        g_array_append_val(spans, span);
    }
    return spans;
}

int64_t history_fault_version(History *history) {
    return history_scalar(
        history,
        history_query(
            history,
            "SELECT CASE count(*) WHEN 0 THEN 0 ELSE count(*) + count(until_step < ?1 OR NULL)"
            " + (SELECT count(*) FROM frame_rows WHERE kind IN (?, ?) AND outcome != ?) END"
            " FROM diagnostics WHERE origin = 'verifier' AND parent IS NULL AND step < ?1",
            "iuuu", history->step_count, WIRE_FRAME_PASS, WIRE_FRAME_CONVERSION,
            WIRE_OUTCOME_OPEN));
}

uint32_t history_open_frame(History *history) {
    return (uint32_t)MAX(
        0, history_scalar(history,
                          history_query(history,
                                        "SELECT max(frame) FROM frame_rows WHERE end_step IS NULL",
                                        "")));
}

int64_t history_next_with_causes(History *history, int64_t first) {
    int64_t next = history_scalar(
        history,
        HISTORY_QUERY_SINCE(2, history,
                            "SELECT min(step) FROM (SELECT min(step) AS step FROM call_rows"
                            " WHERE step >= ?1 UNION ALL"
                            " SELECT min(step) FROM reasons WHERE step >= ?1)",
                            "i", first));
    return next == HISTORY_NONE ? INT64_MAX : next;
}
