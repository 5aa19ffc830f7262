#include "history/store/weights.h"

#include "history/store/database.h"
#include "history/store/schema.h"

/* Weights hardly compress, unless they are mostly runs, which even this level finds. */
enum { PACKING_LEVEL = -20 };

void history_put_weight_part(History *history, IrSlice hash, uint32_t index, IrSlice bytes) {
    g_autoptr(GBytes) packed = history_pack_at(history, bytes, PACKING_LEVEL);
    if (packed)
        HISTORY_RUN(history, "INSERT OR IGNORE INTO weights VALUES(?,?,?)", "bub", hash, index,
                    ir_bytes_slice(packed));
}

void history_put_weight_term(History *history, uint32_t term, const HistoryWeightTerm *weight) {
    HISTORY_RUN(history, "INSERT INTO weight_terms VALUES(?,?,?,?,?)", "ubibb", term, weight->hash,
                (int64_t)weight->size, weight->before, weight->after);
}

void history_append_hexadecimal(GString *out, IrSlice bytes) {
    static const char DIGITS[] = "0123456789ABCDEF";
    size_t start = out->len;
    char *at = g_string_set_size(out, start + (2 * bytes.size))->str + start;
    for (size_t i = 0; i < bytes.size; i++) {
        *at++ = DIGITS[(guchar)bytes.data[i] >> 4];
        *at++ = DIGITS[bytes.data[i] & 0xf];
    }
}

static IrSlice column_bytes(sqlite3_stmt *row, int column) {
    const char *data = sqlite3_column_blob(row, column);
    return (IrSlice){data ? data : "", (size_t)sqlite3_column_bytes(row, column)};
}

static GBytes *weight_text(History *history, uint32_t term) {
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        2, history, "SELECT hash, size, before, after FROM weight_terms WHERE term = ?", "u", term);
    if (!history_row(history, row))
        return NULL;
    IrSlice before = column_bytes(row, 2);
    IrSlice after = column_bytes(row, 3);
    GString *text = g_string_new_len(before.data, (gssize)before.size);
    sqlite3_stmt *part =
        history_query(history, "SELECT data FROM weights WHERE hash = ? ORDER BY part", "b",
                      column_bytes(row, 0));
    while (history_row(history, part)) {
        g_autoptr(GBytes) bytes = history_unpack(history, part, 0);
        if (bytes)
            history_append_hexadecimal(text, ir_bytes_slice(bytes));
    }
    if ((text->len - before.size) / 2 != (uint64_t)sqlite3_column_int64(row, 1))
        history_fail(history, ERROR_DAMAGED, "a constant of term %u is not whole", term);
    g_string_append_len(text, after.data, (gssize)after.size);
    sqlite3_reset(row);
    GBytes *whole = g_string_free_to_bytes(text);
    if (history->failure)
        g_clear_pointer(&whole, g_bytes_unref);
    return whole;
}

GBytes *history_large_term(History *history, uint32_t term) {
    sqlite3_stmt *row =
        history_query(history, "SELECT data FROM large_terms WHERE term = ?", "u", term);
    if (!history_row(history, row)) {
        GBytes *text = weight_text(history, term);
        if (!text)
            history_fail(history, ERROR_DAMAGED, "term %u is missing", term);
        return text;
    }
    GBytes *bytes = history_unpack(history, row, 0);
    sqlite3_reset(row);
    return bytes;
}

GBytes *history_term_without_weight(History *history, uint32_t term) {
    IrTerms *terms = history_terms(history);
    if (ir_term_size(terms, term) <= HISTORY_LARGE_TERM)
        return g_bytes_new_static(ir_term(terms, term).data, ir_term(terms, term).size);
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        2, history, "SELECT CAST(before || after AS BLOB) FROM weight_terms WHERE term = ?", "u",
        term);
    if (!history_row(history, row))
        return history_large_term(history, term);
    IrSlice text = column_bytes(row, 0);
    GBytes *bytes = g_bytes_new(text.data, text.size);
    sqlite3_reset(row);
    return bytes;
}
