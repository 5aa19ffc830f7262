#include "history/store/rows.h"

#include "history/store/database.h"

void history_put_name(History *history, uint32_t term, IrSlice text) {
    HISTORY_RUN(history, "INSERT INTO names VALUES(?, ?)", "uT", term, text);
}

void history_put_source(History *history, IrSlice name, IrSlice text) {
    g_autoptr(GBytes) packed = history_pack(history, text);
    if (packed)
        HISTORY_RUN(history, "INSERT INTO sources VALUES(?, ?)", "Tb", name,
                    ir_bytes_slice(packed));
}

void history_put_stderr(History *history, int64_t step, IrSlice text) {
    HISTORY_RUN(history, "INSERT INTO stderr VALUES(?, ?)", "iT", step, text);
}

void history_clamp_stderr(History *history, int64_t last) {
    HISTORY_RUN(history, "UPDATE stderr SET step = ?1 WHERE step > ?1", "i", last);
}

static void put_packed(History *history, const char *sql, int64_t key, IrSlice data) {
    g_autoptr(GBytes) packed = history_pack(history, data);
    if (packed)
        HISTORY_RUN(history, sql, "ib", key, ir_bytes_slice(packed));
}

void history_put_terms(History *history, uint32_t first_term, IrSlice data) {
    put_packed(history, "INSERT INTO terms VALUES(?, ?)", first_term, data);
}

void history_put_large_term(History *history, uint32_t term, IrSlice data) {
    put_packed(history, "INSERT INTO large_terms VALUES(?, ?)", term, data);
}

void history_put_edits(History *history, int64_t first_step, IrSlice data) {
    put_packed(history, "INSERT INTO edits VALUES(?, ?)", first_step, data);
}

void history_put_keyframe(History *history, int64_t step, IrSlice data) {
    put_packed(history, "INSERT INTO keyframes VALUES(?, ?)", step, data);
}

void history_put_rule(History *history, const HistoryRuleRow *rule) {
    HISTORY_RUN(history, "INSERT INTO rule_rows VALUES(?,?,?,?,?,?,0,0,0,0,?)", "uuuuuuu", rule->id,
                rule->kind, rule->name, rule->op_name, rule->benefit, rule->cxx_symbol,
                rule->action);
}

void history_update_rule_totals(History *history, const HistoryRuleRow *rule) {
    HISTORY_RUN(history,
                "UPDATE rule_rows SET attempts = ?, applied = ?, rolled_back = ?, nanoseconds = ?"
                " WHERE rule = ?",
                "iiiiu", rule->attempts, rule->applied, rule->rolled_back, rule->nanoseconds,
                rule->id);
}

void history_put_frame(History *history, const HistoryFrameRow *frame) {
    HISTORY_RUN(history,
                "INSERT INTO frame_rows VALUES(?,?,?,?,?,?,?,?,?,?,?,?,NULL,?,NULL,NULL,NULL)",
                "unuuuuuuuuuiu", frame->id,
                frame->parent ? (int64_t)frame->parent : (int64_t)HISTORY_NONE, frame->run,
                frame->root, (uint32_t)frame->auxiliary, frame->kind, frame->name, frame->detail,
                frame->op, frame->op_name, frame->symbol, frame->first_step, WIRE_OUTCOME_OPEN);
}

void history_end_frame(History *history, uint32_t id, int64_t end_step, WireOutcome outcome,
                       HistoryFrameTimes times) {
    HISTORY_RUN(history,
                "UPDATE frame_rows SET end_step = ?, outcome = ?, start_nanoseconds = ?,"
                " nanoseconds = ?, other_nanoseconds = ? WHERE frame = ?",
                "nunnnu", end_step, outcome, times.start, times.nanoseconds,
                times.other_nanoseconds, id);
}

#define STEP_VALUES "(?,?,?,?,?,?,?,?,?,?,?,NULL,?,?,?)"
#define FOUR(values) values "," values "," values "," values
_Static_assert(HISTORY_STEP_BATCH == 4 * 4 * 4, "one statement has them all");

/* Returns the last parameter that it has bound. */
static int bind_step(sqlite3_stmt *statement, int index, const HistoryStepRow *step) {
    const int64_t values[] = {step->number,        step->frame,
                              step->rule,          step->op,
                              step->symbol,        step->location.file,
                              step->location.line, step->location.column,
                              step->parent,        step->verdict,
                              step->result,        step->attempt,
                              step->suspect_from,  MAX(step->nanoseconds, 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (values[i] < 0)
            sqlite3_bind_null(statement, ++index);
        else
            sqlite3_bind_int64(statement, ++index, values[i]);
    }
    return index;
}

void history_put_steps(History *history, const HistoryStepRow *steps, size_t count) {
    size_t together = count == HISTORY_STEP_BATCH ? count : 1;
    /* With OR FAIL, SQLite keeps no journal to undo a part of the statement. */
    const char *sql = together == 1
                          ? "INSERT INTO step_rows VALUES" STEP_VALUES
                          : "INSERT OR FAIL INTO step_rows VALUES" FOUR(FOUR(FOUR(STEP_VALUES)));
    for (size_t first = 0; first < count; first += together) {
        sqlite3_stmt *statement = history_query(history, sql, "");
        int index = 0;
        for (size_t i = 0; statement && i < together; i++)
            index = bind_step(statement, index, &steps[first + i]);
        history_run(history, statement);
    }
}

GArray *history_roll_back_steps(History *history, int64_t first, int64_t by) {
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    sqlite3_stmt *row = history_query(
        history,
        "UPDATE step_rows SET result = ?, undone_by = ? WHERE step >= ? AND result = ? AND rule IN"
        " (SELECT rule FROM rule_rows WHERE rule = step_rows.rule AND is_attempt(kind))"
        " RETURNING rule",
        "uiiu", HISTORY_ROLLED_BACK, by, first, HISTORY_APPLIED);
    while (history_row(history, row))
        g_array_append_vals(rules, &(uint32_t){history_column_u32(row, 0)}, 1);
    return rules;
}

void history_withdraw_verdicts(History *history, int64_t first) {
    HISTORY_RUN(history, "UPDATE step_rows SET verdict = ? WHERE step >= ? AND verdict = ?", "uiu",
                WIRE_UNCHECKED, first, WIRE_VALID);
}

int64_t history_put_diagnostic(History *history, const HistoryDiagnosticRow *diagnostic) {
    HISTORY_RUN(history, "INSERT INTO diagnostics VALUES(NULL,?,?,?,?,?,?,?,?,?,?,?)",
                "ninuttuTTuu", diagnostic->parent, diagnostic->step, diagnostic->until_step,
                diagnostic->frame, diagnostic->from_verifier ? "verifier" : "compiler",
                history_severity_word(diagnostic->severity), diagnostic->op, diagnostic->message,
                diagnostic->file, diagnostic->line, diagnostic->column);
    return sqlite3_last_insert_rowid(history->db);
}

/* Notes follow their diagnostic, so a range of ids spares a scan of the table. */
void history_end_diagnostic(History *history, int64_t id, int64_t until_step) {
    HISTORY_RUN(history,
                "UPDATE diagnostics SET until_step = ?1 WHERE id BETWEEN ?2 AND ?2 + 1000"
                " AND ?2 IN (id, parent)",
                "ii", until_step, id);
}

void history_put_observation(History *history, int64_t step, WireObservation kind, uint32_t op,
                             IrSlice details) {
    HISTORY_RUN(history, "INSERT INTO observations VALUES(?,?,?,?)", "iuub", step, kind, op,
                details);
}

void history_put_reason(History *history, int64_t step, uint32_t op, IrSlice text) {
    HISTORY_RUN(history, "INSERT INTO reasons VALUES(?,?,?)", "iuT", step, op, text);
}
