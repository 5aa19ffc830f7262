#include "ir/print/rows.h"

#include "ir/terms.h"

IrRows *ir_rows_new(void) {
    IrRows *rows = g_new0(IrRows, 1);
    rows->rows = g_array_new(FALSE, FALSE, sizeof(IrRow));
    rows->spans = g_array_new(FALSE, FALSE, sizeof(IrSpan));
    rows->needs = g_array_new(FALSE, FALSE, sizeof(IrToken));
    rows->text = g_string_new("");
    return rows;
}

void ir_rows_free(IrRows *rows) {
    if (!rows)
        return;
    g_array_unref(rows->rows);
    g_array_unref(rows->spans);
    g_array_unref(rows->needs);
    g_string_free(rows->text, TRUE);
    g_free(rows);
}

IrRowsMark ir_rows_mark(const IrRows *rows) {
    return (IrRowsMark){rows->rows->len, rows->spans->len, rows->text->len};
}

void ir_rows_cut(IrRows *rows, IrRowsMark mark) {
    g_array_set_size(rows->rows, mark.rows);
    g_array_set_size(rows->spans, mark.spans);
    g_string_truncate(rows->text, mark.text);
}

void ir_rows_clear(IrRows *rows) {
    ir_rows_cut(rows, (IrRowsMark){0});
    if (rows->needs->len)
        g_array_set_size(rows->needs, 0);
}

void ir_row_append_line(const IrRows *rows, const IrRow *row, GString *out) {
    IrSlice text = ir_row_text(rows, row);
    size_t start = out->len;
    g_string_set_size(out, start + row->indent + text.size + 1);
    memset(out->str + start, ' ', row->indent);
    memcpy(out->str + start + row->indent, text.data, text.size);
    out->str[out->len - 1] = '\n';
}

char ir_row_sign(const IrRow *row) {
    static const char SIGNS[] = {[IR_SAME] = ' ',  [IR_INSERTED] = '+', [IR_ERASED] = '-',
                                 [IR_MOVED] = '>', [IR_FORMER] = '-',   [IR_CHANGED] = '~'};
    return SIGNS[row->has_moved ? IR_MOVED : row->change];
}
