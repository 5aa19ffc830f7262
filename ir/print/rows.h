/* Printed lines of IR, with what each part of them means. */
#ifndef IR_PRINT_ROWS_H
#define IR_PRINT_ROWS_H

#include "ir/bytes.h"

typedef enum {
    IR_SPAN_OP_NAME,    /* id: the op */
    IR_SPAN_DEFINITION, /* id: the value */
    IR_SPAN_USE,        /* id: the value */
    IR_SPAN_BLOCK,      /* id: the block */
    IR_SPAN_TYPE,       /* id: the term, as for the next two */
    IR_SPAN_ATTRIBUTE,
    IR_SPAN_SYMBOL,
    IR_SPAN_COMMENT,
} IrSpanKind;

typedef struct {
    IrSpanKind kind;
    uint32_t id;
    int32_t operand;   /* for a use, its index among the row's op's operands; else -1 */
    size_t start, end; /* bytes in IrRows.text */
} IrSpan;

typedef enum {
    IR_SAME,
    IR_INSERTED,
    IR_ERASED,
    IR_MOVED,
    IR_FORMER, /* the old text of the IR_CHANGED rows that follow */
    IR_CHANGED,
} IrChange;

typedef struct {
    IrChange change;
    bool has_moved; /* an IR_CHANGED row, of what was moved as well */
    uint32_t node;  /* the op or the block */
    uint32_t piece;
    uint32_t indent;   /* columns; the text has none */
    size_t start, end; /* bytes in IrRows.text, which is valid UTF-8 with no control byte */
    guint first_span, end_span;
} IrRow;

typedef struct {
    GArray *rows;  /* IrRow */
    GArray *spans; /* IrSpan, in the order of the text */
    GString *text;
    GArray *needs; /* IrToken: the alias and resource holes met, for ir/print/text.c */
} IrRows;

/* A length of each array, to cut back to. */
typedef struct {
    guint rows, spans;
    size_t text;
} IrRowsMark;

IrRows *ir_rows_new(void);
void ir_rows_free(IrRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrRows, ir_rows_free)

IrRowsMark ir_rows_mark(const IrRows *rows);
void ir_rows_cut(IrRows *rows, IrRowsMark mark);
void ir_rows_clear(IrRows *rows);

static inline IrRow *ir_row(const IrRows *rows, guint index) {
    return &g_array_index(rows->rows, IrRow, index);
}

static inline IrSlice ir_row_text(const IrRows *rows, const IrRow *row) {
    return (IrSlice){rows->text->str + row->start, row->end - row->start};
}

/* Appends the row with its indentation and a new line. */
void ir_row_append_line(const IrRows *rows, const IrRow *row, GString *out);

/* The sign that stands for its change in a gutter: one of " +->~". */
char ir_row_sign(const IrRow *row);

#endif
