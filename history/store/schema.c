#include "history/store/schema.h"

#include "history/store/database.h"
#include "history/store/kinds.h"
#include "history/store/visits.h"

static const char TABLES[] =
    "CREATE TABLE meta(key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"
    "CREATE TABLE names(id INTEGER PRIMARY KEY, text TEXT);"
    "CREATE TABLE frame_rows(frame INTEGER PRIMARY KEY, parent INT, run INT, root INT,"
    " auxiliary INT, kind INT, name INT, detail INT, op INT, op_name INT, symbol INT,"
    " first_step INT, end_step INT, outcome INT, start_nanoseconds INT, nanoseconds INT,"
    " other_nanoseconds INT);"
    "CREATE TABLE rule_rows(rule INTEGER PRIMARY KEY, kind INT, name INT, op_name INT,"
    " benefit INT, cxx_symbol INT, attempts INT, applied INT, rolled_back INT, nanoseconds INT,"
    " action INT);"
    "CREATE TABLE step_rows(step INTEGER PRIMARY KEY, frame INT, rule INT, op INT, symbol INT,"
    " file INT, line INT, col INT, parent INT, verdict INT, result INT, undone_by INT,"
    " attempt INT, suspect_from INT, nanoseconds INT);"
    "CREATE TABLE visit_runs(first_visit INTEGER PRIMARY KEY, after_step INT, op INT, trial INT,"
    " parent INT, exhausted INT, frame INT, later TEXT);"
    "CREATE TABLE trial_rows(trial INT, position INT, rule INT, reason INT,"
    " PRIMARY KEY(trial, position)) WITHOUT ROWID;"
    "CREATE TABLE patterns(pattern INTEGER PRIMARY KEY, name TEXT, cxx_symbol TEXT, ops TEXT,"
    " benefit INT, binary INT, code BLOB);"
    "CREATE TABLE binaries(binary INTEGER PRIMARY KEY, path TEXT, build TEXT);"
    "CREATE TABLE pattern_sets(pattern_set INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE given(frame INT, pattern_set INT, PRIMARY KEY(frame, pattern_set)) WITHOUT ROWID;"
    "CREATE TABLE diagnostics(id INTEGER PRIMARY KEY, parent INT, step INT, until_step INT,"
    " frame INT, origin TEXT, severity TEXT, op_id INT, message TEXT, file TEXT, line INT,"
    " col INT);"
    "CREATE TABLE observations(step INT, kind INT, op INT, details BLOB);"
    "CREATE TABLE reasons(step INT, op_id INT, message TEXT);"
    "CREATE INDEX reasons_by_step ON reasons(step);"
    "CREATE TABLE transforms(frame INTEGER PRIMARY KEY, file TEXT, line INT, col INT,"
    " silenceable_failure TEXT);"
    "CREATE TABLE handles(frame INT, role INT, position INT, handle INT, name TEXT, text TEXT,"
    " count INT, nodes BLOB, PRIMARY KEY(frame, role, position)) WITHOUT ROWID;"
    "CREATE TABLE cxx_lines(id INTEGER PRIMARY KEY, file TEXT, line INT, function TEXT);"
    "CREATE TABLE call_rows(step INTEGER PRIMARY KEY, calls_before INT, data BLOB);"
    "CREATE TABLE backtraces(step INTEGER PRIMARY KEY, samples INT, verifying INT, certain INT,"
    " rule INT, new_steps INT);"
    "CREATE TABLE backtrace_frames(step INT, function TEXT, file TEXT, line INT, binary TEXT,"
    " offset INT, constant INT);"
    "CREATE TABLE backtrace_ops(step INT, op_id INT, op TEXT, file TEXT, line INT, col INT,"
    " samples INT);"
    "CREATE TABLE cxx_functions(id INTEGER PRIMARY KEY, name TEXT);"
    "CREATE TABLE samples(frame INT, stack BLOB);"
    "CREATE TABLE outside(program TEXT, work INT, nanoseconds INT);"
    "CREATE TABLE stderr(step INT, text TEXT);"
    "CREATE TABLE findings(id INTEGER PRIMARY KEY, kind TEXT, severity TEXT, step INT,"
    " first_step INT, last_step INT, frame INT, op_id INT, op TEXT, message TEXT, facts TEXT);"
    "CREATE TABLE finding_notes(finding INT, position INT, step INT, op_id INT, message TEXT,"
    " file TEXT, line INT, col INT, PRIMARY KEY(finding, position));"
    "CREATE TABLE bookmarks(id INTEGER PRIMARY KEY, step INT, text TEXT);"
    "CREATE TABLE sources(name TEXT, data BLOB);"
    "CREATE TABLE terms(first_term INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE large_terms(term INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE weight_terms(term INTEGER PRIMARY KEY, hash BLOB, size INT, before BLOB,"
    " after BLOB);"
    "CREATE TABLE weights(hash BLOB, part INT, data BLOB, PRIMARY KEY(hash, part));"
    "CREATE TABLE edits(first_step INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE keyframes(step INTEGER PRIMARY KEY, data BLOB);";

#define NAME(column) "(SELECT text FROM names WHERE id = " column ")"
#define JSON_STRING(column)                                                                        \
    "'\"' || replace(replace(replace(replace(replace(" column ", '\\', '\\\\'), '\"', '\\\"'),"    \
    " char(9), '\\t'), char(10), '\\n'), char(13), '\\r') || '\"'"

/* The word that word(number) gives for a column. */
static char *words_of(const char *column, const char *(*word)(unsigned)) {
    GString *sql = g_string_new("");
    g_string_printf(sql, "CASE %s", column);
    for (unsigned number = 0; word(number); number++)
        g_string_append_printf(sql, " WHEN %u THEN '%s'", number, word(number));
    return g_string_free(g_string_append(sql, " END"), FALSE);
}

/* For people and their scripts. irstep reads the tables, and never runs a view. They call no JSON
 * function, which SQLite before 3.41 refuses in a view under PRAGMA trusted_schema = OFF. */
static char *views(void) {
    g_autofree char *frame_kind = words_of("kind", history_frame_word);
    g_autofree char *outcome = words_of("outcome", history_outcome_word);
    g_autofree char *step_kind = words_of("kind", history_kind_word);
    g_autofree char *result = words_of("result", history_result_word);
    g_autofree char *verdict = words_of("verdict", history_verdict_word);
    // clang-format off
    return g_strdup_printf(
        "CREATE VIEW frames AS SELECT frame, parent, run, root, auxiliary, %s AS kind, "
        NAME("name") " AS name, " NAME("detail") " AS detail, " NAME("op_name") " AS op,"
        " op AS op_id, " NAME("symbol") " AS symbol, first_step, end_step,"
        " nullif(%s, '%s') AS outcome, start_nanoseconds, nanoseconds, other_nanoseconds"
        " FROM frame_rows;"

        "CREATE VIEW rules AS SELECT rule, %s AS kind, " NAME("name") " AS name, "
        NAME("op_name") " AS op, benefit, " NAME("cxx_symbol") " AS cxx_symbol, attempts, applied,"
        " rolled_back, nanoseconds, " NAME("action") " AS action FROM rule_rows;"

        "CREATE VIEW steps AS SELECT step, r.kind, r.name, r.op, s.op AS op_id,"
        " (WITH RECURSIVE up AS (SELECT * FROM frame_rows WHERE frame = s.frame UNION ALL"
        " SELECT o.* FROM frame_rows o, up WHERE o.frame = up.parent)"
        " SELECT '[' || coalesce(group_concat(" JSON_STRING("text") "), '') || ']'"
        " FROM (SELECT text FROM up JOIN names ON id = up.name"
        " WHERE up.kind = %u ORDER BY up.frame)) AS passes,"
        " %s AS result, %s AS verdict, f.run, f.root, f.auxiliary, s.parent, undone_by, s.frame,"
        " s.rule, " NAME("s.symbol") " AS symbol, " NAME("file") " AS file, line, col,"
        " s.nanoseconds, r.action FROM step_rows s JOIN rules r USING(rule) JOIN frame_rows f USING(frame);"

        "CREATE VIEW attempts AS SELECT after_step, v.op AS op_id, r.op, r.name, t.rule, "
        NAME("reason") " AS reason, v.parent, v.frame"
        " FROM visit_rows v CROSS JOIN trial_rows t USING(trial) CROSS JOIN rules r USING(rule);",
        frame_kind, outcome, history_outcome_word(WIRE_OUTCOME_OPEN), step_kind, WIRE_FRAME_PASS,
        result, verdict);
    // clang-format on
}

bool history_schema_create(History *history) {
    g_autofree char *identity =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d;",
                        HISTORY_APPLICATION_ID, HISTORY_FORMAT_VERSION);
    g_autofree char *visits = history_visits_view();
    g_autofree char *definitions = views();
    return history_script(history, identity) && history_script(history, TABLES) &&
           history_script(history, visits) && history_script(history, definitions);
}

bool history_schema_copy_tables(History *history) {
    static GMutex mutex;
    static sqlite3 *empty;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&mutex);
    if (!empty && (sqlite3_open(":memory:", &empty) != SQLITE_OK ||
                   sqlite3_exec(empty, TABLES, NULL, NULL, NULL) != SQLITE_OK)) {
        history_fail(history, ERROR_FILE, "%s", sqlite3_errmsg(empty));
        sqlite3_close(g_steal_pointer(&empty));
        return false;
    }
    sqlite3_backup *backup = sqlite3_backup_init(history->db, "main", empty, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    if (!backup || sqlite3_backup_finish(backup) != SQLITE_OK)
        history_fail_in_sqlite(history);
    return !history->failure;
}
