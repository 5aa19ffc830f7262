#include "history/store/patterns.h"

#include "history/store/database.h"

static const char *keep_text(History *history, sqlite3_stmt *row, int column) {
    return g_string_chunk_insert_const(history->texts, history_column_text(row, column));
}

static IrSlice column_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return (IrSlice){data ? data : "", (size_t)sqlite3_column_bytes(row, column)};
}

GArray *history_patterns(History *history) {
    GArray *patterns = g_array_new(FALSE, FALSE, sizeof(HistoryPattern));
    sqlite3_stmt *row =
        HISTORY_QUERY_SINCE(3, history,
                            "SELECT name, cxx_symbol, ops, benefit, path, build, code FROM patterns"
                            " LEFT JOIN binaries USING(binary) ORDER BY pattern",
                            "");
    while (history_row(history, row)) {
        HistoryPattern pattern = {keep_text(history, row, 0), keep_text(history, row, 1),
                                  keep_text(history, row, 2), history_column_u32(row, 3),
                                  keep_text(history, row, 4), keep_text(history, row, 5),
                                  column_bytes(row, 6)};
        pattern.code.data =
            g_string_chunk_insert_len(history->texts, pattern.code.data, (gssize)pattern.code.size);
        g_array_append_val(patterns, pattern);
    }
    return patterns;
}

bool history_lists_patterns(History *history) {
    return history_scalar(history,
                          HISTORY_QUERY_SINCE(3, history,
                                              "SELECT EXISTS(SELECT * FROM patterns) OR NOT "
                                              "EXISTS(SELECT * FROM rule_rows WHERE kind = ?)",
                                              "u", WIRE_STEP_PATTERN)) == 1;
}

const char *history_pattern_root(const HistoryPattern *pattern) {
    return strchr(pattern->ops, ' ') || g_str_equal(pattern->ops, WIRE_ANY_ROOT) ? ""
                                                                                 : pattern->ops;
}

bool history_pattern_takes(const HistoryPattern *pattern, const char *op) {
    size_t length = strlen(op);
    for (const char *at = pattern->ops; length && (at = strstr(at, op)); at++)
        if ((at == pattern->ops || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return g_str_equal(pattern->ops, WIRE_ANY_ROOT);
}

bool history_pattern_has_rule(const HistoryPattern *pattern, const HistoryRule *rule) {
    return rule->kind == WIRE_STEP_PATTERN && rule->benefit == pattern->benefit &&
           g_str_equal(rule->name, pattern->name) &&
           g_str_equal(rule->cxx_symbol, pattern->cxx_symbol) &&
           (!*pattern->ops || history_pattern_takes(pattern, rule->op_name));
}

HistoryRule history_pattern_rule(const HistoryPattern *pattern, const char *op) {
    return (HistoryRule){.kind = WIRE_STEP_PATTERN,
                         .name = pattern->name,
                         .op_name = op,
                         .cxx_symbol = pattern->cxx_symbol,
                         .action = "",
                         .benefit = pattern->benefit};
}

void history_given_write(GString *set, HistoryGiven given) {
    ir_write(set, (2 * ((uint64_t)given.pattern + 1)) + given.is_dropped);
}

static void read_set(sqlite3_stmt *row, int column, GArray *given) {
    IrSlice data = column_bytes(row, column);
    for (IrReader reader = ir_reader(data.data, data.size); ir_reader_left(&reader);) {
        uint32_t number = ir_read(&reader);
        g_array_append_vals(given, &(HistoryGiven){(number / 2) - 1, number % 2}, 1);
    }
}

GArray *history_given(History *history, uint32_t frame) {
    GArray *given = g_array_new(FALSE, FALSE, sizeof(HistoryGiven));
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        3, history, "SELECT data FROM given JOIN pattern_sets USING(pattern_set) WHERE frame = ?",
        "u", frame);
    while (history_row(history, row))
        read_set(row, 0, given);
    return given;
}

static bool has_wanted(const GArray *given, const GByteArray *is_wanted) {
    for (guint i = 0; i < given->len; i++) {
        uint32_t pattern = g_array_index(given, HistoryGiven, i).pattern;
        if (pattern < is_wanted->len && is_wanted->data[pattern])
            return true;
    }
    return false;
}

GArray *history_frames_given(History *history, const GByteArray *is_wanted) {
    g_autoptr(GHashTable) sets = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(HistoryGiven));
    sqlite3_stmt *row =
        HISTORY_QUERY_SINCE(3, history, "SELECT pattern_set, data FROM pattern_sets", "");
    while (history_row(history, row)) {
        read_set(row, 1, g_array_set_size(given, 0));
        if (has_wanted(given, is_wanted))
            g_hash_table_add(sets, GUINT_TO_POINTER(history_column_u32(row, 0)));
    }
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    row =
        HISTORY_QUERY_SINCE(3, history, "SELECT frame, pattern_set FROM given ORDER BY frame", "");
    while (history_row(history, row)) {
        uint32_t frame = history_column_u32(row, 0);
        if (g_hash_table_contains(sets, GUINT_TO_POINTER(history_column_u32(row, 1))) &&
            (!frames->len || g_array_index(frames, uint32_t, frames->len - 1) != frame))
            g_array_append_val(frames, frame);
    }
    return frames;
}

void history_put_pattern(History *history, uint32_t number, const HistoryPattern *pattern) {
    if (*pattern->build)
        HISTORY_RUN(history,
                    "INSERT INTO binaries SELECT NULL, ?1, ?2"
                    " WHERE NOT EXISTS(SELECT * FROM binaries WHERE build = ?2)",
                    "tt", pattern->binary, pattern->build);
    HISTORY_RUN(history,
                "INSERT INTO patterns"
                " VALUES(?,?,?,?,?,(SELECT binary FROM binaries WHERE build = ?),?)",
                "utttutb", number, pattern->name, pattern->cxx_symbol, pattern->ops,
                pattern->benefit, pattern->build, pattern->code);
}

void history_put_pattern_set(History *history, uint32_t number, IrSlice set) {
    HISTORY_RUN(history, "INSERT INTO pattern_sets VALUES(?,?)", "ub", number, set);
}

void history_put_given(History *history, uint32_t frame, uint32_t set) {
    HISTORY_RUN(history, "INSERT OR IGNORE INTO given VALUES(?,?)", "uu", frame, set);
}
