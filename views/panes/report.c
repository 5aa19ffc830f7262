#include "views/panes/report.h"

enum { SHIFT_COLUMNS = 16, MARK_COLUMNS = 1, HANGING_INDENT = 4, FOLLOWING_HEIGHT = 1000 };

/* A screen line: bytes of one line of the report. */
typedef struct {
    guint line;
    size_t start, end;
    int indent;
} Piece;

struct ViewReport {
    ViewPane base;
    char *title;
    HistoryReport *report; /* NULL while the pane is closed */
    unsigned flags;
    bool is_new;
    ViewReportMaker *make;
    void *context;
    int64_t step; /* what `make` last saw */
    uint32_t op;

    GArray *pieces;
    int width; /* the one that they were cut for, or 0 */
    guint selected;
    int top, shift;
    bool lost; /* `top` must find the selected line */
    GRegex *tokens;
};

void view_report_clear(ViewReport *pane) {
    g_clear_pointer(&pane->report, history_report_free);
    pane->make = NULL;
    pane->is_new = false;
}

bool view_report_is_open(const ViewReport *pane) {
    return pane->report != NULL;
}

static void replace(ViewReport *pane, HistoryReport *report) {
    history_report_free(pane->report);
    if (report->lines->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "nothing");
    pane->report = report;
    pane->selected = MIN(pane->selected, report->lines->len - 1);
    pane->width = 0;
}

void view_report_set(ViewReport *pane, const char *title, HistoryReport *report, unsigned flags) {
    view_report_clear(pane);
    g_free(pane->title);
    pane->title = g_strdup(title);
    pane->flags = flags;
    pane->is_new = true;
    pane->selected = 0;
    pane->top = pane->shift = 0;
    replace(pane, report);
}

const HistoryReport *view_report_take_new(ViewReport *pane) {
    bool is_new = pane->is_new;
    pane->is_new = false;
    return is_new ? pane->report : NULL;
}

void view_report_set_maker(ViewReport *pane, ViewReportMaker *make, void *context, int64_t step,
                           uint32_t op) {
    pane->make = make;
    pane->context = context;
    pane->step = step;
    pane->op = op;
}

ViewReportMaker *view_report_maker(const ViewReport *pane) {
    return pane->make;
}

void view_report_update(ViewReport *pane, int64_t step, uint32_t op) {
    bool moved = pane->step != step || pane->op != op;
    if (moved) {
        pane->selected = 0;
        pane->top = 0;
    }
    if (moved || (pane->flags & VIEW_REPORT_EAGER))
        replace(pane, pane->make(pane->context));
    pane->step = step;
    pane->op = op;
}

static const char *text_of(const ViewReport *pane, guint line) {
    return history_report_line(pane->report, line)->text;
}

/* A line goes on under its last column, if it has columns, or else a little to the right. */
static int hanging_indent(const char *text, int room) {
    int indent = (int)strspn(text, " ");
    const char *gap = g_strrstr_len(text + indent, MAX((room * 3 / 5) - indent, 0), "  ");
    if (gap)
        return (int)g_utf8_pointer_to_offset(text, gap) + 2;
    return MIN(indent + (indent > 2 * HANGING_INDENT ? 0 : HANGING_INDENT), room / 2);
}

static void cut_line(ViewReport *pane, guint index) {
    Piece piece = {.line = index, .end = strlen(text_of(pane, index))};
    int room = pane->width - MARK_COLUMNS;
    /* A quoted source line must stay above its caret. */
    const char *text = text_of(pane, index);
    bool is_source = g_str_has_prefix(text + strspn(text, " "), "| ");
    if ((pane->flags & VIEW_REPORT_WIDE) || is_source || piece.end <= (size_t)MAX(room, 0)) {
        g_array_append_val(pane->pieces, piece);
        return;
    }
    g_autoptr(ViewLine) line = view_line_new();
    view_line_add_slice(line, VIEW_PLAIN, ir_slice(text));
    int hanging = hanging_indent(line->text->str, room);
    for (; piece.start < line->text->len; piece.start = piece.end, piece.indent = hanging) {
        piece.end = view_line_break(line, piece.start, room - piece.indent);
        g_array_append_val(pane->pieces, piece);
    }
}

static void fit(ViewReport *pane, int width) {
    if (pane->width == width)
        return;
    pane->width = width;
    g_array_set_size(pane->pieces, 0);
    for (guint i = 0; i < pane->report->lines->len; i++)
        cut_line(pane, i);
}

static ViewReport *fitted(ViewPane *base) {
    fit((ViewReport *)base, base->body.width);
    return (ViewReport *)base;
}

/* One that follows the cursor keeps its size, so that the IR does not jump about. */
int view_report_height(ViewReport *pane, int width) {
    fit(pane, width);
    return pane->make && !(pane->flags & VIEW_REPORT_EAGER) ? FOLLOWING_HEIGHT
                                                            : (int)MAX(pane->pieces->len, 1);
}

void view_report_select(ViewReport *pane, guint line) {
    pane->selected = MIN(line, pane->report->lines->len - 1);
    pane->lost = true;
}

static const Piece *piece_at(const ViewReport *pane, int index) {
    return &g_array_index(pane->pieces, Piece, CLAMP(index, 0, (int)pane->pieces->len - 1));
}

static int first_piece(const ViewReport *pane, guint line) {
    int low = 0;
    for (int high = (int)pane->pieces->len; low < high;) {
        int middle = (low + high) / 2;
        if (piece_at(pane, middle)->line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The rows that the headings keep, unless they would leave too few for the rest. */
static int pinned_rows(const ViewReport *pane) {
    int rows = first_piece(pane, pane->report->headings);
    return 2 * rows <= pane->base.body.height ? rows : 0;
}

static const Piece *piece_in_row(const ViewReport *pane, int row) {
    return piece_at(pane, row < pinned_rows(pane) ? row : pane->top + row);
}

static void frame_selection(ViewReport *pane, int height) {
    if (pane->lost) {
        pane->top = MAX(pane->top, first_piece(pane, pane->selected + 1) - height);
        pane->top = MIN(pane->top, first_piece(pane, pane->selected) - pinned_rows(pane));
    }
    pane->lost = false;
    pane->top = CLAMP(pane->top, 0, MAX((int)pane->pieces->len - height, 0));
}

static void title(ViewPane *base, ViewLine *left, ViewLine *right) {
    ViewReport *pane = fitted(base);
    view_line_add(left, VIEW_HEADING, "%s", pane->title);
    if ((int)pane->pieces->len > base->body.height)
        view_line_add(right, VIEW_DIM, "line %u of %u", pane->selected + 1,
                      pane->report->lines->len);
}

static void colour(const ViewReport *pane, ViewLine *line) {
    static const ViewRole roles[] = {VIEW_VALUE,   VIEW_SYMBOL, VIEW_ERROR,
                                     VIEW_WARNING, VIEW_BLOCK,  VIEW_HEADING};
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pane->tokens, line->text->str, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start;
        int end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        view_line_paint(line, (size_t)start, (size_t)end,
                        roles[g_match_info_get_match_count(match) - 2]);
    }
}

/* Returns where the first of a chart's colours starts. */
static size_t colour_chart(const HistoryLine *whole, const Piece *piece, ViewLine *text) {
    size_t first = SIZE_MAX;
    for (size_t at = piece->start; whole->colours && at < piece->end; at++) {
        size_t byte = at - piece->start;
        if (!whole->colours[at])
            continue;
        view_line_paint(text, byte, byte + 1, VIEW_DIALECT + whole->colours[at] - 1);
        first = MIN(first, byte);
    }
    return first;
}

static void draw(ViewPane *base, GPtrArray *canvas, const GRegex *regex) {
    ViewRect body = base->body;
    ViewReport *pane = fitted(base);
    frame_selection(pane, body.height);
    bool focused = base->focused;
    for (int row = 0; row < body.height && pane->top + row < (int)pane->pieces->len; row++) {
        const Piece *piece = piece_in_row(pane, row);
        bool selected = focused && piece->line == pane->selected;
        g_autoptr(ViewLine) text = view_line_new();
        view_line_add_slice(
            text, VIEW_PLAIN,
            (IrSlice){text_of(pane, piece->line) + piece->start, piece->end - piece->start});
        colour(pane, text);
        const HistoryLine *target = history_report_line(pane->report, piece->line);
        size_t chart = colour_chart(target, piece, text);
        size_t start = view_line_advance(text, 0, pane->shift);
        g_autoptr(ViewLine) line = view_line_new();
        view_line_add(line, VIEW_HEADING, "%s%*s", selected ? "▌" : " ", piece->indent, "");
        size_t band = chart == SIZE_MAX ? SIZE_MAX : line->text->len + MAX(chart, start) - start;
        view_line_copy(line, text, start, SIZE_MAX);
        view_line_fit(line, body.width);
        if (selected && (target->op || target->step != HISTORY_NONE))
            view_line_accent(line, 0, band, VIEW_SELECTED);
        view_line_accent_matches(line, focused ? regex : NULL);
        view_canvas_put(canvas, body, row, line);
    }
}

static void move(ViewPane *base, int count) {
    ViewReport *pane = fitted(base);
    pane->selected =
        (guint)CLAMP((int64_t)pane->selected + count, 0, (int64_t)pane->report->lines->len - 1);
    pane->lost = true;
}

static void scroll_lines(ViewPane *base, int count) {
    ViewReport *pane = fitted(base);
    int height = base->body.height;
    int pinned = pinned_rows(pane);
    frame_selection(pane, height);
    /* A page is that much shorter. */
    count -= height ? count * pinned / height : 0;
    int cursor = first_piece(pane, pane->selected) + count;
    pane->top += count;
    frame_selection(pane, height);
    pane->selected =
        piece_at(pane, CLAMP(cursor, pane->top + pinned, pane->top + height - 1))->line;
}

static void shift(ViewPane *base, int count) {
    ViewReport *pane = fitted(base);
    int64_t widest = 0;
    for (guint i = 0; i < pane->pieces->len; i++)
        widest =
            MAX(widest, (int64_t)(piece_at(pane, (int)i)->end - piece_at(pane, (int)i)->start));
    pane->shift = (int)CLAMP(pane->shift + ((int64_t)count * SHIFT_COLUMNS), 0,
                             MAX(widest + MARK_COLUMNS - pane->width, 0));
}

static void edge(ViewPane *base, int direction) {
    view_report_select((ViewReport *)base, direction < 0 ? 0 : G_MAXUINT);
}

static ViewLink open_line(ViewPane *base) {
    const ViewReport *pane = (ViewReport *)base;
    const HistoryLine *line = history_report_line(pane->report, pane->selected);
    return (ViewLink){VIEW_LINK_OP, line->step, HISTORY_NONE, line->op};
}

/* A click on the selected line follows it. */
static ViewLink click(ViewPane *base, int column, int row) {
    (void)column;
    ViewReport *pane = fitted(base);
    guint line = piece_in_row(pane, row)->line;
    if (line == pane->selected)
        return open_line(base);
    pane->selected = line;
    return (ViewLink){.kind = VIEW_LINK_NONE};
}

static bool search(ViewPane *base, const GRegex *regex, int direction) {
    ViewReport *pane = (ViewReport *)base;
    guint count = pane->report->lines->len;
    for (guint i = 1; i <= count; i++) {
        guint line = (pane->selected + (direction > 0 ? i : count - i)) % count;
        if (g_regex_match(regex, text_of(pane, line), 0, NULL)) {
            view_report_select(pane, line);
            return true;
        }
    }
    return false;
}

static void reset(ViewPane *base) {
    view_report_clear((ViewReport *)base);
}

static void free_pane(ViewPane *base) {
    ViewReport *pane = (ViewReport *)base;
    history_report_free(pane->report);
    g_array_unref(pane->pieces);
    g_regex_unref(pane->tokens);
    g_free(pane->title);
    g_free(pane);
}

ViewPane *view_report_new(void) {
    static const char *const hints[] = {"help", "open", "close", "focus", "toggle zoom", NULL};
    static const ViewPaneOps ops = {"report", hints, free_pane, reset,        NULL,
                                    title,    draw,  move,      scroll_lines, shift,
                                    edge,     click, search,    open_line};
    ViewReport *pane = g_new0(ViewReport, 1);
    pane->base.ops = &ops;
    pane->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    pane->tokens = g_regex_new("(%[\\w.$#-]+)|(@[\\w.$]+)|(\\berror(?=[:\\[ ]\\S*:?)|\\^+~*$)|"
                               "(\\bwarning\\b)|(\\^[\\w.$]+)|(\\b[Ss]teps? \\d+)",
                               0, 0, NULL);
    return &pane->base;
}
