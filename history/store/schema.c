#include "history/store/schema.h"

#include "history/store/database.h"

static const char TABLES[] =
    "CREATE TABLE meta(key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;"
    "CREATE TABLE names(id INTEGER PRIMARY KEY, text TEXT);"
    "CREATE TABLE frame_rows(frame INTEGER PRIMARY KEY, parent INT, run INT, root INT,"
    " auxiliary INT, kind INT, name INT, detail INT, op INT, op_name INT, symbol INT,"
    " first_step INT, end_step INT, outcome INT);"
    "CREATE TABLE rule_rows(rule INTEGER PRIMARY KEY, kind INT, name INT, op_name INT,"
    " benefit INT, cxx_symbol INT, attempts INT, applied INT, rolled_back INT, nanoseconds INT);"
    "CREATE TABLE step_rows(step INTEGER PRIMARY KEY, frame INT, rule INT, op INT, symbol INT,"
    " file INT, line INT, col INT, parent INT, verdict INT, result INT, undone_by INT,"
    " attempt INT, suspect_from INT, nanoseconds INT);"
    "CREATE TABLE visit_rows(after_step INT, op INT, trial INT, parent INT, exhausted INT,"
    " frame INT);"
    "CREATE TABLE trial_rows(trial INT, position INT, rule INT, reason INT,"
    " PRIMARY KEY(trial, position)) WITHOUT ROWID;"
    "CREATE TABLE diagnostics(id INTEGER PRIMARY KEY, parent INT, step INT, until_step INT,"
    " frame INT, origin TEXT, severity TEXT, op_id INT, message TEXT, file TEXT, line INT,"
    " col INT);"
    "CREATE TABLE observations(step INT, kind INT, op INT, details BLOB);"
    "CREATE TABLE stderr(step INT, text TEXT);"
    "CREATE TABLE findings(id INTEGER PRIMARY KEY, kind TEXT, severity TEXT, step INT,"
    " first_step INT, last_step INT, frame INT, op_id INT, op TEXT, message TEXT);"
    "CREATE TABLE finding_notes(finding INT, position INT, step INT, op_id INT, message TEXT,"
    " file TEXT, line INT, col INT, PRIMARY KEY(finding, position));"
    "CREATE TABLE bookmarks(id INTEGER PRIMARY KEY, step INT, text TEXT);"
    "CREATE TABLE sources(name TEXT, data BLOB);"
    "CREATE TABLE terms(first_term INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE large_terms(term INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE edits(first_step INTEGER PRIMARY KEY, data BLOB);"
    "CREATE TABLE keyframes(step INTEGER PRIMARY KEY, data BLOB);";

#define NAME(column) "(SELECT text FROM names WHERE id = " column ")"

/* For people and their scripts. irstep reads the tables, and never runs a view. */
// clang-format off
static const char VIEWS[] =
    "CREATE VIEW frames AS SELECT frame, parent, run, root, auxiliary,"
    " json_extract('[\"run\",\"auxiliary\",\"pass\",\"greedy\",\"conversion\",\"walk\"]',"
    " '$[' || kind || ']') AS kind, " NAME("name") " AS name, " NAME("detail") " AS detail, "
    NAME("op_name") " AS op, op AS op_id, " NAME("symbol") " AS symbol, first_step, end_step,"
    " CASE outcome WHEN 1 THEN 'success' WHEN 2 THEN 'failure' END AS outcome FROM frame_rows;"

    "CREATE VIEW rules AS SELECT rule,"
    " json_extract('[\"load\",\"pattern\",\"fold\",\"dce\",\"driver\",\"pass\"]',"
    " '$[' || kind || ']') AS kind, " NAME("name") " AS name, " NAME("op_name") " AS op,"
    " benefit, " NAME("cxx_symbol") " AS cxx_symbol, attempts, applied, rolled_back, nanoseconds"
    " FROM rule_rows;"

    "CREATE VIEW steps AS SELECT step, r.kind, r.name, r.op, s.op AS op_id,"
    " (WITH RECURSIVE up AS (SELECT * FROM frame_rows WHERE frame = s.frame UNION ALL"
    " SELECT o.* FROM frame_rows o, up WHERE o.frame = up.parent)"
    " SELECT json_group_array(text) FROM (SELECT text FROM up JOIN names ON id = up.name"
    " WHERE up.kind = 2 ORDER BY up.frame)) AS passes,"
    " CASE result WHEN 0 THEN 'applied' WHEN 1 THEN 'rolled-back' ELSE 'crashed' END AS result,"
    " json_extract('[\"valid\",\"invalid\",\"pending\",\"unchecked\"]', '$[' || verdict || ']')"
    " AS verdict, f.run, f.root, f.auxiliary, s.parent, undone_by, s.frame, s.rule, "
    NAME("s.symbol") " AS symbol, " NAME("file") " AS file, line, col, s.nanoseconds"
    " FROM step_rows s JOIN rules r USING(rule) JOIN frame_rows f USING(frame);"

    "CREATE VIEW attempts AS SELECT after_step, v.op AS op_id, r.op, r.name, t.rule, "
    NAME("reason") " AS reason, v.parent, v.frame"
    " FROM visit_rows v JOIN trial_rows t USING(trial) JOIN rules r USING(rule);";
// clang-format on

bool history_schema_create(History *history) {
    g_autofree char *identity =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d;",
                        HISTORY_APPLICATION_ID, HISTORY_FORMAT_VERSION);
    return history_script(history, identity) && history_script(history, TABLES) &&
           history_script(history, VIEWS);
}
