#include "history/store/copy.h"

#include "history/store/database.h"

/* A rule is one of these, or a HistoryTextKind. */
enum { AS_IT_IS = -1, LEFT_OUT = -2, NO_RULE = -3 };

/* `name` is a column, or a key of `meta`. NULL stands for the whole table. */
static const struct Rule {
    const char *table, *name;
    int rule;
} RULES[] = {
    {"sources", NULL, LEFT_OUT},
    {"source_files", NULL, LEFT_OUT},
    {"binaries", NULL, LEFT_OUT},
    {"stderr", NULL, LEFT_OUT},
    {"terms", NULL, LEFT_OUT},
    {"large_terms", NULL, LEFT_OUT},
    {"weight_terms", NULL, LEFT_OUT},
    {"weights", NULL, LEFT_OUT},

    /* These hold numbers, and the names of values and blocks. All other text in them is a term. */
    {"edits", "data", AS_IT_IS},
    {"keyframes", "data", AS_IT_IS},
    {"call_rows", "data", AS_IT_IS},
    {"samples", "stack", AS_IT_IS},
    {"observations", "details", AS_IT_IS},
    {"handles", "nodes", AS_IT_IS},
    {"visit_runs", "later", AS_IT_IS},
    {"pattern_sets", "data", AS_IT_IS},

    {"names", "text", HISTORY_TEXT_MESSAGE},
    {"patterns", "name", HISTORY_TEXT_MESSAGE},
    {"patterns", "cxx_symbol", HISTORY_TEXT_MESSAGE},
    {"patterns", "ops", HISTORY_TEXT_MESSAGE},
    {"patterns", "code", LEFT_OUT},
    {"diagnostics", "origin", HISTORY_TEXT_MESSAGE},
    {"diagnostics", "severity", HISTORY_TEXT_MESSAGE},
    {"diagnostics", "message", HISTORY_TEXT_MESSAGE},
    {"diagnostics", "file", HISTORY_TEXT_FILES},
    {"reasons", "message", HISTORY_TEXT_MESSAGE},
    {"transforms", "file", HISTORY_TEXT_FILES},
    {"transforms", "silenceable_failure", HISTORY_TEXT_MESSAGE},
    {"handles", "name", HISTORY_TEXT_MESSAGE},
    {"handles", "text", HISTORY_TEXT_MESSAGE},
    {"cxx_lines", "file", HISTORY_TEXT_FILES},
    {"cxx_lines", "function", HISTORY_TEXT_MESSAGE},
    {"cxx_functions", "name", HISTORY_TEXT_MESSAGE},
    {"outside", "program", HISTORY_TEXT_MESSAGE},
    {"backtrace_frames", "function", HISTORY_TEXT_MESSAGE},
    {"backtrace_frames", "file", HISTORY_TEXT_FILES},
    {"backtrace_frames", "binary", HISTORY_TEXT_FILES},
    {"backtrace_ops", "op", HISTORY_TEXT_MESSAGE},
    {"backtrace_ops", "file", HISTORY_TEXT_FILES},
    {"findings", "kind", HISTORY_TEXT_MESSAGE},
    {"findings", "severity", HISTORY_TEXT_MESSAGE},
    {"findings", "op", HISTORY_TEXT_MESSAGE},
    {"findings", "message", HISTORY_TEXT_FINDING},
    {"findings", "facts", HISTORY_TEXT_FACTS},
    {"finding_notes", "message", HISTORY_TEXT_FINDING},
    {"finding_notes", "file", HISTORY_TEXT_FILES},
    {"bookmarks", "text", HISTORY_TEXT_MESSAGE},

    {"meta", "directory", LEFT_OUT},
    {"meta", "copy_id", LEFT_OUT},
    {"meta", "written_to", LEFT_OUT},
    {"meta", "command", HISTORY_TEXT_COMMAND},
    {"meta", "patched", HISTORY_TEXT_FILES},
    {"meta", "state", HISTORY_TEXT_MESSAGE},
    {"meta", "origin", HISTORY_TEXT_MESSAGE},
    {"meta", "exit_status", HISTORY_TEXT_MESSAGE},
    {"meta", "check", HISTORY_TEXT_MESSAGE},
    {"meta", "irstep_version", HISTORY_TEXT_MESSAGE},
    {"meta", "mlir_version", HISTORY_TEXT_MESSAGE},
    {"meta", "only_passes", HISTORY_TEXT_MESSAGE},
    {"meta", "only_symbols", HISTORY_TEXT_MESSAGE},
    {"meta", "skipped_attempts", HISTORY_TEXT_MESSAGE},
    {"meta", "skipped_steps", HISTORY_TEXT_MESSAGE},
    {"meta", "missed_skips", HISTORY_TEXT_MESSAGE},
    {"meta", "endless_fold", HISTORY_TEXT_MESSAGE},
    {"meta", "disabled_patterns", HISTORY_TEXT_MESSAGE},
    {"meta", "edited", HISTORY_TEXT_MESSAGE},
    {"meta", "lowering", HISTORY_TEXT_MESSAGE},
    {"meta", "executor", HISTORY_TEXT_MESSAGE},
    {"meta", "timed_out_after", HISTORY_TEXT_MESSAGE},
    {"meta", "never_seen", HISTORY_TEXT_MESSAGE},
    {"meta", "unseen", HISTORY_TEXT_MESSAGE},
    {"meta", "scrubbed", HISTORY_TEXT_MESSAGE},
};

typedef struct {
    History *from, *to;
    HistoryTextFilter filter;
    void *context;
    GPtrArray *unknown;
} Copy;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static int rule_for(const char *table, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(RULES); i++)
        if (g_str_equal(RULES[i].table, table) && g_strcmp0(RULES[i].name, name) == 0)
            return RULES[i].rule;
    return NO_RULE;
}

/* With no `column`, whether it has the table. `type` may be NULL. */
static bool has_column(History *history, const char *table, const char *column, const char **type) {
    return sqlite3_table_column_metadata(history->db, "main", table, column, type, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

/* It takes `sql`, from sqlite3_mprintf. */
static sqlite3_stmt *prepare(History *history, char *sql) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(history->db, sql, -1, &statement, NULL) != SQLITE_OK)
        history_fail_in_sqlite(history);
    sqlite3_free(sql);
    return statement;
}

static void add_file_names(History *history, char *sql, GPtrArray *names) {
    g_autoptr(sqlite3_stmt) row = prepare(history, sql);
    while (history_row(history, row))
        g_ptr_array_add(names, g_strdup(history_column_text(row, 0)));
}

GPtrArray *history_file_names(History *history) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    add_file_names(history,
                   sqlite3_mprintf("SELECT name FROM sources UNION SELECT text FROM names"
                                   " WHERE id IN (SELECT file FROM step_rows)"),
                   names);
    for (const struct Rule *rule = RULES; rule < RULES + G_N_ELEMENTS(RULES); rule++)
        if (rule->rule == HISTORY_TEXT_FILES && has_column(history, rule->table, rule->name, NULL))
            add_file_names(history,
                           sqlite3_mprintf("SELECT DISTINCT %s FROM %s", rule->name, rule->table),
                           names);
    return names;
}

/* SQLite lets any column hold any type, so it is the value that must be a number. */
static void bind_cell(const Copy *copy, sqlite3_stmt *insert, int place, sqlite3_value *value,
                      int rule) {
    int type = sqlite3_value_type(value);
    if (rule == AS_IT_IS || type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        sqlite3_bind_value(insert, place, value);
    } else if (rule >= 0 && type != SQLITE_NULL) {
        const char *text = (const char *)sqlite3_value_text(value);
        sqlite3_bind_text(insert, place,
                          copy->filter(copy->context, (HistoryTextKind)rule, text ? text : ""), -1,
                          g_free);
    } else {
        sqlite3_bind_null(insert, place);
    }
}

static void copy_table(const Copy *copy, const char *table) {
    g_autoptr(sqlite3_stmt) row =
        prepare(copy->from, sqlite3_mprintf("SELECT * FROM \"%w\" NOT INDEXED", table));
    int count = sqlite3_column_count(row);
    g_autofree int *rules = g_new(int, count);
    g_autoptr(GString) columns = g_string_new("");
    g_autoptr(GString) places = g_string_new("");
    for (int i = 0; i < count; i++) {
        const char *column = sqlite3_column_name(row, i);
        const char *type = NULL;
        bool is_ours = has_column(copy->to, table, column, &type);
        rules[i] = rule_for(table, column);
        if (is_ours && (rules[i] != NO_RULE || (type && g_str_has_prefix(type, "INT")))) {
            g_string_append_printf(columns, ",\"%s\"", column);
            g_string_append_printf(places, ",?%d", i + 1);
        } else {
            rules[i] = LEFT_OUT;
            g_ptr_array_add(copy->unknown, g_strconcat(table, ".", column, NULL));
        }
    }
    if (!columns->len)
        return;
    g_autoptr(sqlite3_stmt) insert =
        prepare(copy->to, sqlite3_mprintf("INSERT INTO \"%w\"(%s) VALUES(%s)", table,
                                          columns->str + 1, places->str + 1));
    while (!copy->to->failure && history_row(copy->from, row)) {
        for (int i = 0; i < count; i++)
            if (rules[i] != LEFT_OUT)
                bind_cell(copy, insert, i + 1, sqlite3_column_value(row, i), rules[i]);
        history_run(copy->to, insert);
    }
}

static void copy_meta(const Copy *copy) {
    sqlite3_stmt *row = history_query(copy->from, "SELECT key, value FROM meta", "");
    while (history_row(copy->from, row)) {
        const char *key = history_column_text(row, 0);
        int rule = rule_for("meta", key);
        g_autofree char *value = rule < 0 ? NULL
                                          : copy->filter(copy->context, (HistoryTextKind)rule,
                                                         history_column_text(row, 1));
        if (value)
            history_set_meta(copy->to, key, value);
        else if (rule == NO_RULE)
            g_ptr_array_add(copy->unknown, g_strconcat("meta.", key, NULL));
    }
}

/* The format says how to read the edits and the findings, which stay as they are. */
static void adopt_format(History *to, int64_t version) {
    g_autofree char *pragma = g_strdup_printf("PRAGMA user_version = %" G_GINT64_FORMAT, version);
    history_script(to, pragma);
    if (version < 2)
        history_script(to, "DROP VIEW visit_rows; CREATE TABLE visit_rows(after_step INT, op INT,"
                           " trial INT, parent INT, exhausted INT, frame INT)");
    to->version = version;
}

void history_copy_rows(History *from, History *to, HistoryTextFilter filter, void *context,
                       GPtrArray *unknown) {
    Copy copy = {from, to, filter, context, unknown};
    adopt_format(to, from->version);
    /* All of it is one transaction, which need not fit in memory. */
    history_script(to, "PRAGMA cache_spill = ON");
    sqlite3_stmt *row = history_query(
        from, "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
        "");
    while (history_row(from, row)) {
        const char *table = history_column_text(row, 0);
        if (rule_for(table, NULL) == LEFT_OUT)
            continue;
        if (g_str_equal(table, "meta"))
            copy_meta(&copy);
        else if (has_column(to, table, NULL, NULL))
            copy_table(&copy, table);
        else
            g_ptr_array_add(unknown, g_strdup(table));
    }
}
