#include "history/store/findings.h"

#include "history/store/database.h"

enum { FIRST_FORMAT_WITH_FACTS = 3 };

static void clear_note(void *element) {
    g_free(((HistoryNote *)element)->message);
    g_free((char *)((HistoryNote *)element)->location.file);
}

HistoryFinding *history_finding_new(HistoryFindingKind kind, bool is_error, char *message) {
    HistoryFinding *finding = g_new(HistoryFinding, 1);
    *finding = (HistoryFinding){.kind = kind,
                                .word = g_strdup(history_finding_traits(kind)->word),
                                .is_error = is_error,
                                .step = HISTORY_NONE,
                                .first_step = HISTORY_NONE,
                                .last_step = HISTORY_NONE,
                                .notes = g_array_new(FALSE, FALSE, sizeof(HistoryNote)),
                                .facts = json_object()};
    finding->message = message;
    g_array_set_clear_func(finding->notes, clear_note);
    return finding;
}

void history_finding_free(HistoryFinding *finding) {
    if (!finding)
        return;
    g_free(finding->word);
    g_free(finding->op_name);
    g_free(finding->message);
    g_array_unref(finding->notes);
    json_decref(finding->facts);
    g_free(finding);
}

void history_finding_add_note(HistoryFinding *finding, HistoryNote note) {
    note.location.file = g_strdup(note.location.file ? note.location.file : "");
    g_array_append_val(finding->notes, note);
}

json_t *history_json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string_nocheck(valid) : json_null();
}

void history_finding_set(HistoryFinding *finding, const char *key, json_t *value) {
    json_object_set_new(finding->facts, key, value);
}

void history_finding_set_text(HistoryFinding *finding, const char *key, const char *text) {
    if (text && *text)
        history_finding_set(finding, key, history_json_text(text));
}

const char *history_finding_text(const HistoryFinding *finding, const char *key) {
    return json_string_value(json_object_get(finding->facts, key));
}

char *history_finding_name(History *history, const HistoryFinding *finding) {
    HistoryStep step;
    if (!history_step(history, finding->step, &step))
        return g_strdup(history_finding_text(finding, "pattern"));
    return step.rule.kind == WIRE_STEP_PATTERN ? history_rule_title(&step.rule)
                                               : g_strdup(step.rule.name);
}

HistoryLocation history_finding_location(History *history, const HistoryFinding *finding) {
    HistoryStep step;
    if (history_step(history, finding->step, &step) && *step.location.file)
        return step.location;
    HistoryLocation first = {.file = ""};
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        if (note->op == finding->op && *note->location.file)
            return note->location;
        first = *first.file ? first : note->location;
    }
    return first;
}

bool history_finding_cxx(History *history, const HistoryFinding *finding, HistoryCxxLine *line) {
    return history_line_behind(history, finding->step, finding->op, line) ||
           history_line_behind(history, finding->step, 0, line);
}

int64_t history_finding_anchor(const HistoryFinding *finding) {
    return finding->step != HISTORY_NONE ? finding->step : finding->last_step;
}

bool history_store_finding(History *history, HistoryFinding *finding) {
    history_run(history, history_query(
                             history,
                             "INSERT OR REPLACE INTO findings(id, kind, severity, step, first_step,"
                             " last_step, frame, op_id, op, message) VALUES(?,?,?,?,?,?,?,?,?,?)",
                             "nttnnnuutt", finding->id ? finding->id : (int64_t)HISTORY_NONE,
                             finding->word, finding->is_error ? "error" : "warning", finding->step,
                             finding->first_step, finding->last_step, finding->frame, finding->op,
                             finding->op_name, finding->message));
    finding->id = sqlite3_last_insert_rowid(history->db);
    if (history->version >= FIRST_FORMAT_WITH_FACTS) {
        g_autofree char *facts = json_dumps(finding->facts, JSON_COMPACT);
        HISTORY_RUN(history, "UPDATE findings SET facts = ? WHERE id = ?", "ti", facts,
                    finding->id);
    }
    history_run(history, history_query(history, "DELETE FROM finding_notes WHERE finding = ?", "i",
                                       finding->id));
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        history_run(history,
                    history_query(history, "INSERT INTO finding_notes VALUES(?,?,?,?,?,?,?,?)",
                                  "iunuttuu", finding->id, i, note->step, note->op, note->message,
                                  note->location.file, note->location.line, note->location.column));
    }
    return !history->failure;
}

bool history_replace_findings(History *history, const GPtrArray *findings) {
    history_script(history, "BEGIN; DELETE FROM findings; DELETE FROM finding_notes");
    for (guint i = 0; i < findings->len; i++) {
        HistoryFinding *finding = findings->pdata[i];
        finding->id = i + 1;
        history_store_finding(history, finding);
    }
    return history_script(history, "COMMIT");
}

static void amend(History *history, const char *word, const GPtrArray *findings) {
    history_script(history, "BEGIN IMMEDIATE");
    HISTORY_RUN(history,
                "DELETE FROM finding_notes WHERE finding IN"
                " (SELECT id FROM findings WHERE kind = ?)",
                "t", word);
    HISTORY_RUN(history, "DELETE FROM findings WHERE kind = ?", "t", word);
    for (guint i = 0; i < findings->len; i++)
        history_store_finding(history, findings->pdata[i]);
    if (history->failure || !history_script(history, "COMMIT"))
        sqlite3_exec(history->db, "ROLLBACK", NULL, NULL, NULL);
}

bool history_amend_findings(History *history, HistoryFindingKind kind, const GPtrArray *findings,
                            GError **error) {
    if (!history_check(history, error))
        return false;
    const char *obstacle = NULL;
    if (history_has_writer(history))
        obstacle = "another irstep is still writing it";
    else if (!history_follow_copy(history))
        obstacle = "it was moved, removed or replaced";
    else if (sqlite3_db_readonly(history->db, "main"))
        obstacle = "it is read-only";
    else
        amend(history, history_finding_traits(kind)->word, findings);
    g_autoptr(GError) failure = g_steal_pointer(&history->failure);
    return (!obstacle && !failure) ||
           error_set(error, ERROR_FILE, "cannot store the finding in %s: %s", history->path,
                     obstacle ? obstacle : failure->message);
}

static void load_notes(History *history, HistoryFinding *finding) {
    sqlite3_stmt *row = history_query(history,
                                      "SELECT message, step, op_id, file, line, col"
                                      " FROM finding_notes WHERE finding = ? ORDER BY position",
                                      "i", finding->id);
    while (history_row(history, row))
        history_finding_add_note(
            finding,
            (HistoryNote){.message = g_strdup(history_column_text(row, 0)),
                          .step = history_column_step(row, 1),
                          .op = history_column_u32(row, 2),
                          .location = {history_column_text(row, 3), history_column_u32(row, 4),
                                       history_column_u32(row, 5)}});
}

static void load_facts(History *history, HistoryFinding *finding) {
    sqlite3_stmt *row =
        HISTORY_QUERY_SINCE(FIRST_FORMAT_WITH_FACTS, history,
                            "SELECT facts FROM findings WHERE id = ?", "i", finding->id);
    while (history_row(history, row)) {
        const char *text = history_column_text(row, 0);
        if (*text && json_object_update_new(finding->facts, json_loads(text, 0, NULL)) != 0)
            history_fail(history, ERROR_DAMAGED, "the facts of a finding are malformed");
    }
}

static void free_finding(void *finding) {
    history_finding_free(finding);
}

GPtrArray *history_findings_by_step(History *history) {
    GPtrArray *found = g_ptr_array_new_with_free_func(free_finding);
    sqlite3_stmt *row = history_query(
        history,
        "SELECT id, kind, severity = 'error', step, first_step, last_step, frame, op_id, op,"
        " message FROM findings ORDER BY coalesce(step, last_step), id",
        "");
    while (history_row(history, row)) {
        const char *word = history_column_text(row, 1);
        HistoryFinding *finding =
            history_finding_new(history_finding_kind_named(word), history_column_u32(row, 2) != 0,
                                g_strdup(history_column_text(row, 9)));
        g_free(finding->word);
        finding->word = g_strdup(word);
        finding->id = sqlite3_column_int64(row, 0);
        finding->step = history_column_step(row, 3);
        finding->first_step = history_column_step(row, 4);
        finding->last_step = history_column_step(row, 5);
        finding->frame = history_column_u32(row, 6);
        finding->op = history_column_u32(row, 7);
        finding->op_name = g_strdup(history_column_text(row, 8));
        load_notes(history, finding);
        load_facts(history, finding);
        g_ptr_array_add(found, finding);
    }
    return found;
}

typedef struct {
    int64_t keys[5]; /* the most significant first */
} Rank;

static Rank rank_of(History *history, const HistoryFinding *finding) {
    int64_t anchor = history_finding_anchor(finding);
    if (!finding->is_error)
        return (Rank){{true, anchor}};
    const HistoryFindingTraits *traits = history_finding_traits(finding->kind);
    if (traits->ends_process || json_is_true(json_object_get(finding->facts, "ends_process")))
        return (Rank){{false, false, finding->last_step}};
    HistoryFrame frame = {0};
    history_frame(history, finding->frame, &frame);
    return (Rank){{false, true, frame.run, !traits->ends_run, anchor}};
}

static int by_rank(const void *left, const void *right, void *history) {
    Rank one = rank_of(history, *(HistoryFinding *const *)left);
    Rank other = rank_of(history, *(HistoryFinding *const *)right);
    for (size_t i = 0; i < G_N_ELEMENTS(one.keys); i++)
        if (one.keys[i] != other.keys[i])
            return one.keys[i] < other.keys[i] ? -1 : 1;
    return 0;
}

void history_rank_findings(History *history, GPtrArray *findings) {
    g_ptr_array_sort_with_data(findings, by_rank, history);
}

GPtrArray *history_findings(History *history) {
    GPtrArray *found = history_findings_by_step(history);
    history_rank_findings(history, found);
    return found;
}
