/* One place of the IR as the screen has it: its rows, old and new, with their diagnostics, cut
 * into screen lines. */
#ifndef VIEWS_LISTING_PASSAGE_H
#define VIEWS_LISTING_PASSAGE_H

#include "views/listing/remarks.h"

/* A name that the cursor can stand on. */
typedef struct {
    IrSpan span;    /* its bytes count from the row's start */
    uint32_t count; /* the values that it names from span.id on: "%r:2" names two */
} ViewWord;

typedef struct {
    ViewLine *text;
    GArray *words; /* ViewWord */
    IrChange change;
    uint32_t node;
    int indent;
    const char *remark; /* the sign before a diagnostic's text; NULL for IR */
    bool is_marked;     /* by a conversion, as replaced or erased */
    int64_t touched;    /* the step that last changed its op, or HISTORY_NONE */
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
} ViewStrip;

typedef struct {
    GPtrArray *rows; /* ViewRow * */
    GArray *strips;  /* ViewStrip */
} ViewPassage;

typedef struct {
    IrDiff diff;
    const IrStyle *style;
    const ViewRemarks *remarks;
    IrPlace home;      /* the remarks that have no op follow this place */
    GHashTable *whole; /* nodes whose rows show in full, however long, as expanded ops do */
    int width;
    int gutter; /* the columns for a step's number; 0 for none */
    bool wrap, split;
} ViewPage;

ViewPassage *view_passage_new(const ViewPage *page, IrPlace place);
void view_passage_free(void *passage);

static inline const ViewStrip *view_passage_strip(const ViewPassage *passage, guint index) {
    return &g_array_index(passage->strips, ViewStrip, index);
}

/* The side that the cursor means. */
static inline const ViewSlice *view_strip_slice(const ViewStrip *strip) {
    return strip->now.row ? &strip->now : &strip->old;
}

static inline bool view_row_is_former(const ViewRow *row) {
    return row->change == IR_ERASED || row->change == IR_FORMER;
}

/* What drawing adds to a passage. */
typedef struct {
    const ViewRow *row;   /* the cursor's, or NULL */
    const ViewWord *word; /* the cursor's, or NULL */
    bool focused;
    const GRegex *search;
    int shift; /* the columns that are scrolled away */
} ViewLights;

void view_strip_draw(const ViewPage *page, const ViewStrip *strip, const ViewLights *lights,
                     ViewLine *line);

/* The word at a column of the pane, or -1. */
int view_strip_word_at(const ViewPage *page, const ViewStrip *strip, int column, int shift);

/* The columns that a row's text has. */
int view_page_room(const ViewPage *page, const ViewRow *row);

#endif
