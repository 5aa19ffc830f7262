/* A paragraph: the rows of one place of the IR, old and new, with their diagnostics, wrapped into
 * screen lines. */
#ifndef VIEWS_LISTING_PARAGRAPH_H
#define VIEWS_LISTING_PARAGRAPH_H

#include "ir/print/diff.h"
#include "views/listing/diagnostics.h"

/* A name that the cursor can stand on. */
typedef struct {
    IrSpan span;    /* its bytes count from the row's start */
    uint32_t count; /* the values that it names from span.id on: "%r:2" names two */
} ViewWord;

typedef struct {
    ViewLine *text;
    GArray *words; /* ViewWord */
    IrChange change;
    char change_sign; /* for the gutter */
    uint32_t node;
    int indent;
    const char *sign;    /* it stands before a diagnostic's text; NULL for IR */
    bool is_marked;      /* by a conversion, as replaced or erased */
    int64_t touched;     /* the step that last changed its op, or HISTORY_NONE */
    IrLocation location; /* of its op */
    size_t caret_start, caret_end;
} ViewRow;

typedef struct {
    const ViewRow *row; /* NULL for none */
    size_t start, end;
    bool carets;  /* it points at the bytes of the slice above */
    guint hidden; /* it stands for this many lines of a very long row */
} ViewSlice;

/* A screen line. The old side is used only side by side. */
typedef struct {
    ViewSlice old, now;
} ViewScreenLine;

typedef struct {
    GPtrArray *rows; /* ViewRow * */
    GArray *lines;   /* ViewScreenLine */
} ViewParagraph;

typedef struct {
    IrDiff diff;
    const IrStyle *style;
    const ViewDiagnostics *diagnostics;
    IrPlace home;      /* the diagnostics that have no op follow this place */
    GHashTable *whole; /* nodes whose rows show in full, however long, as expanded ops do */
    int width;
    int gutter; /* the columns for a step's number; 0 for none */
    bool wrap, split;
} ViewDisplay;

ViewParagraph *view_paragraph_new(const ViewDisplay *display, IrPlace place);
void view_paragraph_free(void *paragraph);

static inline const ViewScreenLine *view_paragraph_line(const ViewParagraph *paragraph,
                                                        guint index) {
    return &g_array_index(paragraph->lines, ViewScreenLine, index);
}

/* The side that the cursor means. */
static inline const ViewSlice *view_screen_line_slice(const ViewScreenLine *screen_line) {
    return screen_line->now.row ? &screen_line->now : &screen_line->old;
}

static inline bool view_row_is_former(const ViewRow *row) {
    return row->change == IR_ERASED || row->change == IR_FORMER;
}

/* What drawing adds to a paragraph. */
typedef struct {
    const ViewRow *row;   /* the cursor's, or NULL */
    const ViewWord *word; /* the cursor's, or NULL */
    bool focused;
    const GRegex *search;
    int shift;         /* the columns that are scrolled away */
    IrLocation source; /* the ops of this line are marked, unless its file is 0 */
} ViewHighlights;

void view_screen_line_draw(const ViewDisplay *display, const ViewScreenLine *screen_line,
                           const ViewHighlights *highlights, ViewLine *line);

/* The word at a column of the pane, or -1. */
int view_screen_line_word_at(const ViewDisplay *display, const ViewScreenLine *screen_line,
                             int column, int shift);

/* The columns that a row's text has. */
int view_display_room(const ViewDisplay *display, const ViewRow *row);

#endif
