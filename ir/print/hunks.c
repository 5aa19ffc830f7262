#include "ir/print/hunks.h"

#include "ir/escape.h"

static void append_heading(IrPlace place, GString *out) {
    const IrOp *op = place.block ? place.block->region->op : place.op;
    while (op && !*op->form->symbol)
        op = ir_op_parent(op);
    g_string_append(out, op ? "@@ @" : "@@");
    ir_escape_append(out, ir_slice(op ? op->form->symbol : ""));
    g_string_append_c(out, '\n');
}

static void append_row(const IrRows *rows, const IrRow *row, GString *out) {
    char sign = ir_row_sign(row);
    g_string_append_c(out, sign == '~' ? '+' : sign);
    ir_row_append_line(rows, row, out);
}

/* Keeps the last `count` lines. */
static bool keep_tail(GString *lines, unsigned count) {
    size_t start = lines->len;
    while (start > 0 && !(lines->str[start - 1] == '\n' && count-- == 0))
        start--;
    g_string_erase(lines, 0, (gssize)start);
    return start > 0;
}

void ir_hunks(const IrDiff *diff, const IrStyle *style, const IrOp *root, unsigned context,
              GString *out) {
    g_autoptr(IrRows) rows = ir_rows_new();
    g_autoptr(GString) held = g_string_new(""); /* unchanged rows that may yet lead a hunk */
    bool gap = true;
    unsigned trailing = 0;
    IrPlace place = {.op = root};
    do {
        ir_rows_clear(rows);
        ir_diff_place(diff, style, place, rows);
        for (guint i = 0; i < rows->rows->len; i++) {
            const IrRow *row = ir_row(rows, i);
            if (row->change != IR_SAME) {
                if (gap)
                    append_heading(place, out);
                g_string_append_len(out, held->str, (gssize)held->len);
                g_string_truncate(held, 0);
                append_row(rows, row, out);
                gap = false;
                trailing = context;
            } else if (trailing > 0) {
                append_row(rows, row, out);
                trailing--;
            } else {
                append_row(rows, row, held);
                gap |= keep_tail(held, context);
            }
        }
    } while (ir_place_next(style, &place));
}
