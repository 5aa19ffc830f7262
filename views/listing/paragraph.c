#include "views/listing/paragraph.h"

#include "views/listing/inline_diff.h"

#include <inttypes.h>

enum {
    SIGN_COLUMNS = 3, /* the cursor's mark, the change's sign and a space */
    HANGING_INDENT = 4,
    DIAGNOSTIC_INDENT = 2,
    /* A model's function may have hundreds of arguments, which would bury all else. */
    LONG_ROW_LINES = 10,
    HEAD_LINES = 4,
    TAIL_LINES = 2,
};

static void free_row(void *element) {
    ViewRow *row = element;
    view_line_free(row->text);
    g_array_unref(row->words);
    g_free(row);
}

static ViewRow *add_row(ViewParagraph *paragraph, ViewRow fields) {
    ViewRow *row = g_memdup2(&fields, sizeof fields);
    row->text = view_line_new();
    row->words = g_array_new(FALSE, FALSE, sizeof(ViewWord));
    g_ptr_array_add(paragraph->rows, row);
    return row;
}

static ViewRole row_role(const ViewRow *row) {
    static const ViewRole roles[] = {
        [IR_INSERTED] = VIEW_INSERTED, [IR_ERASED] = VIEW_ERASED,    [IR_MOVED] = VIEW_MOVED,
        [IR_FORMER] = VIEW_ERASED,     [IR_CHANGED] = VIEW_INSERTED,
    };
    if (row->is_marked && !view_row_is_former(row))
        return row->change == IR_SAME ? VIEW_DIM : VIEW_MARKED;
    return roles[row->change];
}

static void add_span(ViewRow *row, IrSpan span) {
    static const ViewRole roles[] = {
        [IR_SPAN_OP_NAME] = VIEW_OP,    [IR_SPAN_DEFINITION] = VIEW_VALUE,
        [IR_SPAN_USE] = VIEW_VALUE,     [IR_SPAN_BLOCK] = VIEW_BLOCK,
        [IR_SPAN_TYPE] = VIEW_TYPE,     [IR_SPAN_ATTRIBUTE] = VIEW_ATTRIBUTE,
        [IR_SPAN_SYMBOL] = VIEW_SYMBOL, [IR_SPAN_COMMENT] = VIEW_MARKED,
    };
    if (row_role(row) == VIEW_PLAIN || span.kind == IR_SPAN_COMMENT)
        view_line_paint(row->text, span.start, span.end, roles[span.kind]);
    if (span.kind == IR_SPAN_TYPE || span.kind == IR_SPAN_ATTRIBUTE || span.kind == IR_SPAN_COMMENT)
        return;
    const char *colon = span.kind == IR_SPAN_DEFINITION
                            ? memchr(row->text->text->str + span.start, ':', span.end - span.start)
                            : NULL;
    ViewWord word = {span, colon ? (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10) : 1};
    g_array_append_val(row->words, word);
}

static ViewRow *add_ir_row(ViewParagraph *paragraph, const ViewDisplay *display, const IrRows *rows,
                           const IrRow *printed) {
    ViewRow *row = add_row(paragraph, (ViewRow){.change = printed->change,
                                                .change_sign = ir_row_sign(printed),
                                                .node = printed->node,
                                                .indent = (int)printed->indent,
                                                .touched = HISTORY_NONE});
    const IrOp *op =
        ir_op(view_row_is_former(row) ? display->diff.before : display->diff.after, row->node);
    row->is_marked = op && (op->flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED));
    if (op && printed->piece == 0) {
        row->touched = ir_op_stamp(op).touched;
        row->location = op->location;
    }
    view_line_add_slice(row->text, row_role(row), ir_row_text(rows, printed));
    for (guint i = printed->first_span; i < printed->end_span; i++) {
        IrSpan span = g_array_index(rows->spans, IrSpan, i);
        span.start -= printed->start;
        span.end -= printed->start;
        add_span(row, span);
    }
    return row;
}

/* The verifier names an operand by its number, which a reader should not have to count out. */
static void point_at_operand(ViewParagraph *paragraph, const char *message) {
    static const char lead[] = "operand #";
    const char *found = strstr(message, lead);
    if (!found || !g_ascii_isdigit(found[sizeof lead - 1]))
        return;
    gint64 operand = g_ascii_strtoll(found + sizeof lead - 1, NULL, 10);
    for (guint i = 0; i < paragraph->rows->len; i++) {
        ViewRow *row = paragraph->rows->pdata[i];
        for (guint j = 0; j < row->words->len && !view_row_is_former(row); j++) {
            const IrSpan *span = &g_array_index(row->words, ViewWord, j).span;
            if (span->operand == operand && !row->caret_end) {
                row->caret_start = span->start;
                row->caret_end = span->end;
            }
        }
    }
}

static void add_diagnostics(ViewParagraph *paragraph, const GArray *diagnostics, uint32_t node,
                            int indent) {
    for (guint i = 0; diagnostics && i < diagnostics->len; i++) {
        const ViewDiagnostic *diagnostic = &g_array_index(diagnostics, ViewDiagnostic, i);
        if (node && diagnostic->role != VIEW_NOTE && !strstr(diagnostic->text, "successor operand"))
            point_at_operand(paragraph, diagnostic->text);
        g_auto(GStrv) lines = g_strsplit(diagnostic->text, "\n", -1);
        for (char **line = lines; *line && (**line || line[1]); line++) {
            ViewRow *row =
                add_row(paragraph, (ViewRow){.node = node,
                                             .indent = indent + DIAGNOSTIC_INDENT,
                                             .sign = line == lines ? diagnostic->sign : "│",
                                             .touched = HISTORY_NONE});
            view_line_add_slice(row->text, diagnostic->role,
                                ir_slice(g_strdelimit(*line, "\t", ' ')));
        }
    }
}

/* Where the new text only gains a conversion's mark, the old text would say nothing more. */
static bool only_gains_mark(const IrRows *rows, guint index) {
    const IrRow *old = ir_row(rows, index);
    const IrRow *now = index + 1 < rows->rows->len ? old + 1 : NULL;
    if (old->change != IR_FORMER || !now || now->change != IR_CHANGED ||
        now->first_span == now->end_span)
        return false;
    const IrSpan *last = &g_array_index(rows->spans, IrSpan, now->end_span - 1);
    IrSlice text = ir_row_text(rows, old);
    return last->kind == IR_SPAN_COMMENT && last->start - now->start == text.size &&
           memcmp(text.data, rows->text->str + now->start, text.size) == 0;
}

static void add_rows(ViewParagraph *paragraph, const ViewDisplay *display, IrPlace place) {
    g_autoptr(IrRows) rows = ir_rows_new();
    ir_diff_place(&display->diff, display->style, place, rows);
    guint own_end = rows->rows->len;
    while (own_end > 0 && ir_row(rows, own_end - 1)->change == IR_ERASED)
        own_end--;
    int indent = 2 * (int)place.depth;
    for (guint i = 0; i <= rows->rows->len; i++) {
        if (i == own_end && place.op && place.piece == 0)
            add_diagnostics(paragraph, view_diagnostics_of(display->diagnostics, place.op->node.id),
                            place.op->node.id, indent);
        if (i < rows->rows->len && !only_gains_mark(rows, i))
            add_ir_row(paragraph, display, rows, ir_row(rows, i));
    }
    if (place.op == display->home.op && place.block == display->home.block &&
        place.piece == display->home.piece)
        add_diagnostics(paragraph, view_diagnostics_of(display->diagnostics, 0), 0, indent);
}

static int side_width(const ViewDisplay *display, const ViewRow *row) {
    return display->split && !row->sign ? (display->width - 1) / 2 : display->width;
}

/* The columns before the text of a row's first slice, after the gutter. */
static int lead_columns(const ViewDisplay *display, const ViewRow *row) {
    return MIN(row->indent, side_width(display, row) / 3) + (row->sign ? 2 : 0);
}

int view_display_room(const ViewDisplay *display, const ViewRow *row) {
    return side_width(display, row) - SIGN_COLUMNS - display->gutter - lead_columns(display, row);
}

static int hanging_columns(const ViewRow *row, size_t start) {
    return start && !row->sign ? HANGING_INDENT : 0;
}

static bool must_show(const GArray *slices, guint index) {
    const ViewSlice *slice = &g_array_index(slices, ViewSlice, index);
    const ViewRow *row = slice->row;
    return index < HEAD_LINES || index + TAIL_LINES >= slices->len ||
           (row->caret_start < slice->end && row->caret_end > slice->start) ||
           memchr(row->text->accents->str + slice->start, VIEW_CHANGED, slice->end - slice->start);
}

/* Leaves out the middle of a long row, but never a changed part or one with a caret. */
static void abridge(GArray *slices) {
    guint kept = 0;
    for (guint i = 0; i < slices->len; i++) {
        ViewSlice slice = g_array_index(slices, ViewSlice, i);
        ViewSlice *last = kept ? &g_array_index(slices, ViewSlice, kept - 1) : NULL;
        slice.hidden = !must_show(slices, i);
        if (slice.hidden && last && last->hidden) {
            last->hidden++;
            last->end = slice.end;
        } else {
            g_array_index(slices, ViewSlice, kept++) = slice;
        }
    }
    g_array_set_size(slices, kept);
}

/* `row` may be NULL. A diagnostic always wraps. */
static GArray *cut_row(const ViewDisplay *display, const ViewRow *row) {
    GArray *slices = g_array_new(FALSE, FALSE, sizeof(ViewSlice));
    for (ViewSlice slice = {.row = row};
         row && (!slices->len || slice.end < row->text->text->len);) {
        slice.start = slice.end;
        slice.end = display->wrap || row->sign
                        ? view_line_break(row->text, slice.start,
                                          view_display_room(display, row) -
                                              hanging_columns(row, slice.start))
                        : row->text->text->len;
        const char *rest = row->text->text->str + slice.end;
        if (!rest[strspn(rest, " ")])
            slice.end = row->text->text->len;
        g_array_append_val(slices, slice);
        ViewSlice carets = {row, slice.start, slice.end, true, 0};
        if (row->caret_end && row->caret_start >= slice.start && row->caret_start < slice.end)
            g_array_append_val(slices, carets);
    }
    if (row && !row->sign && slices->len > LONG_ROW_LINES &&
        !ir_set_has(display->whole, row->node) && !ir_set_has(display->style->expanded, row->node))
        abridge(slices);
    return slices;
}

static void add_lines(ViewParagraph *paragraph, const ViewDisplay *display, const ViewRow *old,
                      const ViewRow *now) {
    g_autoptr(GArray) left = cut_row(display, old);
    g_autoptr(GArray) right = cut_row(display, now);
    for (guint i = 0; i < MAX(left->len, right->len); i++) {
        ViewScreenLine screen_line = {0};
        if (i < left->len && !g_array_index(left, ViewSlice, i).carets)
            screen_line.old = g_array_index(left, ViewSlice, i);
        if (i < right->len)
            screen_line.now = g_array_index(right, ViewSlice, i);
        if (screen_line.old.row || screen_line.now.row)
            g_array_append_val(paragraph->lines, screen_line);
    }
}

static guint run_length(const GPtrArray *rows, guint first, IrChange change) {
    guint end = first;
    while (end < rows->len && ((const ViewRow *)rows->pdata[end])->change == change)
        end++;
    return end - first;
}

/* Lays out the old and new rows of a changed place, and returns how many they are. */
static guint add_changed(ViewParagraph *paragraph, const ViewDisplay *display, guint first) {
    ViewRow **rows = (ViewRow **)paragraph->rows->pdata + first;
    guint olds = run_length(paragraph->rows, first, IR_FORMER);
    guint nows = run_length(paragraph->rows, first + olds, IR_CHANGED);
    for (guint i = 0; i < MIN(olds, nows); i++)
        view_inline_diff(rows[i]->text, rows[olds + i]->text);
    for (guint i = 0; display->split && i < MAX(olds, nows); i++)
        add_lines(paragraph, display, i < olds ? rows[i] : NULL, i < nows ? rows[olds + i] : NULL);
    for (guint i = 0; !display->split && i < olds + nows; i++)
        add_lines(paragraph, display, NULL, rows[i]);
    return olds + nows;
}

ViewParagraph *view_paragraph_new(const ViewDisplay *display, IrPlace place) {
    ViewParagraph *paragraph = g_new(ViewParagraph, 1);
    *paragraph = (ViewParagraph){g_ptr_array_new_with_free_func(free_row),
                                 g_array_new(FALSE, FALSE, sizeof(ViewScreenLine))};
    add_rows(paragraph, display, place);
    for (guint i = 0; i < paragraph->rows->len;) {
        const ViewRow *row = paragraph->rows->pdata[i];
        if (row->change == IR_FORMER || row->change == IR_CHANGED) {
            i += add_changed(paragraph, display, i);
            continue;
        }
        bool split = display->split && !row->sign;
        add_lines(paragraph, display,
                  split && (row->change == IR_SAME || row->change == IR_ERASED) ? row : NULL,
                  split && row->change == IR_ERASED ? NULL : row);
        i++;
    }
    return paragraph;
}

void view_paragraph_free(void *paragraph) {
    ViewParagraph *own = paragraph;
    g_ptr_array_unref(own->rows);
    g_array_unref(own->lines);
    g_free(own);
}

static bool names_same(const ViewWord *a, const ViewWord *b) {
    if ((a->span.kind == IR_SPAN_SYMBOL) != (b->span.kind == IR_SPAN_SYMBOL) ||
        a->span.kind == IR_SPAN_OP_NAME)
        return false;
    return a->span.id - b->span.id < b->count || b->span.id - a->span.id < a->count;
}

/* `offset` is where `text` starts in its row. */
static void highlight_words(ViewLine *text, size_t offset, const ViewRow *row,
                            const ViewHighlights *highlights) {
    for (guint i = 0; highlights->word && i < row->words->len; i++) {
        const ViewWord *word = &g_array_index(row->words, ViewWord, i);
        bool is_cursor = word == highlights->word && highlights->focused;
        bool is_changed = row->text->accents->str[word->span.start] == VIEW_CHANGED;
        if (word->span.end > offset &&
            (is_cursor || (!is_changed && names_same(word, highlights->word))))
            view_line_accent(text, word->span.start - MIN(offset, word->span.start),
                             word->span.end - offset, is_cursor ? VIEW_CURSOR : VIEW_LIT);
    }
}

static void draw_gutter(const ViewDisplay *display, const ViewSlice *slice, IrLocation source,
                        bool has_cursor, ViewLine *line) {
    const ViewRow *row = slice->row;
    view_line_add(line, VIEW_HEADING, has_cursor ? "▌" : " ");
    if (display->gutter && row->touched != HISTORY_NONE && !slice->start && !slice->carets)
        view_line_add(line, VIEW_DIM, "%*" PRId64 " ", display->gutter - 1, row->touched);
    else
        view_line_repeat(line, VIEW_PLAIN, " ", display->gutter);
    if (row->is_marked && !view_row_is_former(row) && !slice->carets)
        view_line_add(line, row_role(row), "×");
    else
        view_line_add(line, row_role(row), "%c",
                      slice->carets || !row->change_sign ? ' ' : row->change_sign);
    bool is_from_source = source.file && row->location.file == source.file &&
                          row->location.line == source.line && !slice->start && !slice->carets;
    view_line_add(line, is_from_source ? VIEW_NOTE : row_role(row), is_from_source ? "›" : " ");
}

static size_t first_byte(const ViewSlice *slice, int shift) {
    return slice->row->sign ? slice->start
                            : view_line_advance(slice->row->text, slice->start, shift);
}

static void draw_slice(const ViewDisplay *display, const ViewSlice *slice,
                       const ViewHighlights *highlights, bool has_cursor, ViewLine *line) {
    const ViewRow *row = slice->row;
    if (!row)
        return;
    draw_gutter(display, slice, highlights->source, has_cursor && !slice->carets, line);
    int lead = lead_columns(display, row) + hanging_columns(row, slice->start);
    view_line_repeat(line, VIEW_PLAIN, " ", row->sign ? lead - 2 : lead);
    if (row->sign)
        view_line_add(line, (ViewRole)row->text->roles->str[0], "%s ",
                      slice->start ? " " : row->sign);
    size_t start = first_byte(slice, highlights->shift);
    if (slice->hidden > 1) {
        view_line_add(line, VIEW_DIM, "… %u more lines; 'expand' shows them", slice->hidden);
        return;
    }
    if (slice->carets) {
        view_line_repeat(line, VIEW_PLAIN, " ",
                         view_line_columns(row->text, start, row->caret_start));
        view_line_repeat(line, VIEW_ERROR, "^",
                         view_line_columns(row->text, MAX(start, row->caret_start),
                                           MIN(slice->end, row->caret_end)));
        return;
    }
    g_autoptr(ViewLine) text = view_line_new();
    view_line_copy(text, row->text, start,
                   MIN(slice->end, view_line_advance(row->text, start, display->width)));
    view_line_accent_matches(text, highlights->search);
    highlight_words(text, start, row, highlights);
    view_line_copy(line, text, 0, SIZE_MAX);
}

void view_screen_line_draw(const ViewDisplay *display, const ViewScreenLine *screen_line,
                           const ViewHighlights *highlights, ViewLine *line) {
    const ViewRow *row = view_screen_line_slice(screen_line)->row;
    bool has_cursor = row == highlights->row;
    if (display->split && !row->sign) {
        ViewHighlights unfocused = *highlights;
        unfocused.focused &= !screen_line->now.row;
        draw_slice(display, &screen_line->old, &unfocused, has_cursor, line);
        view_line_fit(line, side_width(display, row));
        view_line_repeat(line, VIEW_DIM, "│", 1);
    }
    draw_slice(display, &screen_line->now, highlights, has_cursor, line);
}

int view_screen_line_word_at(const ViewDisplay *display, const ViewScreenLine *screen_line,
                             int column, int shift) {
    const ViewSlice *slice = view_screen_line_slice(screen_line);
    const ViewRow *row = slice->row;
    if (display->split && column > side_width(display, row))
        column -= side_width(display, row) + 1;
    column -= side_width(display, row) - view_display_room(display, row) +
              hanging_columns(row, slice->start);
    size_t at = view_line_advance(row->text, first_byte(slice, shift), column);
    for (guint i = 0; i < row->words->len; i++)
        if (at < g_array_index(row->words, ViewWord, i).span.end)
            return (int)i;
    return (int)row->words->len - 1;
}
