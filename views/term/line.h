/* A line of text in which each byte has a role, and the canvas that panes fill with such lines. */
#ifndef VIEWS_TERM_LINE_H
#define VIEWS_TERM_LINE_H

#include "ir/bytes.h"

enum { VIEW_DIALECT_COLOURS = 6 };

typedef enum {
    VIEW_PLAIN,
    VIEW_OP,
    VIEW_VALUE,
    VIEW_BLOCK,
    VIEW_TYPE,
    VIEW_ATTRIBUTE,
    VIEW_SYMBOL,
    VIEW_DIM,
    VIEW_INSERTED,
    VIEW_ERASED,
    VIEW_MOVED,
    VIEW_MARKED,
    VIEW_ERROR,
    VIEW_WARNING,
    VIEW_NOTE,
    VIEW_HEADING,
    VIEW_DIALECT, /* the first of those for the parts of a chart's bar */
    /* Accents, which lie over a role. */
    VIEW_BAR = VIEW_DIALECT + VIEW_DIALECT_COLOURS,
    VIEW_CHANGED,
    VIEW_LIT,
    VIEW_MATCH,
    VIEW_CURSOR,
    VIEW_SELECTED,
    VIEW_ROLE_COUNT,
} ViewRole;

typedef struct {
    GString *text;            /* valid UTF-8 with no control character */
    GString *roles, *accents; /* a ViewRole for each byte of `text` */
} ViewLine;

ViewLine *view_line_new(void);
void view_line_free(ViewLine *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ViewLine, view_line_free)

/* These escape what they are given. */
void view_line_add_slice(ViewLine *line, ViewRole role, IrSlice text);
void view_line_add(ViewLine *line, ViewRole role, const char *format, ...) G_GNUC_PRINTF(3, 4);

void view_line_repeat(ViewLine *line, ViewRole role, const char *glyph, int count);
/* Appends the bytes [start, end) of `from`. An end past the line means its end, here and below. */
void view_line_copy(ViewLine *line, const ViewLine *from, size_t start, size_t end);

void view_line_paint(ViewLine *line, size_t start, size_t end, ViewRole role);
void view_line_accent(ViewLine *line, size_t start, size_t end, ViewRole accent);
/* `pattern` may be NULL. */
void view_line_accent_matches(ViewLine *line, const GRegex *pattern);

int view_line_columns(const ViewLine *line, size_t start, size_t end);
int view_line_width(const ViewLine *line);
/* Where the text from `start` that fits in `columns` ends. */
size_t view_line_advance(const ViewLine *line, size_t start, int columns);
/* The same, but after a space if one is near, and past at least one character. */
size_t view_line_break(const ViewLine *line, size_t start, int columns);
/* Pads the line, or cuts it with an ellipsis, to just `columns`. */
void view_line_fit(ViewLine *line, int columns);

/* Appends the text, with ASCII of the same width for each other character if `ascii`. */
void view_text_spell(GString *out, IrSlice text, bool ascii);

typedef struct {
    int x, y, width, height;
} ViewRect;

/* An array that owns its lines. */
GPtrArray *view_lines_new(void);
ViewLine *view_lines_add(GPtrArray *lines);

/* Appends the lines of raw `text`, wrapped to `columns`. */
void view_wrap(GPtrArray *lines, ViewRole role, const char *text, int columns);

/* Fits `line` into a row of `rect`. Each row of a canvas is filled from left to right. */
void view_canvas_put(GPtrArray *canvas, ViewRect rect, int row, ViewLine *line);

#endif
