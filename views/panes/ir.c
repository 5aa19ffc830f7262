/* The pane that shows the IR after a step, with what the step changed and the diagnostics. */
#include "views/panes/browser.h"

enum { SHIFT_COLUMNS = 16 };

static void add_count(ViewLine *line, ViewRole role, char sign, size_t count) {
    if (count)
        view_line_add(line, role, "%s%c%zu", line->text->len > 1 ? " " : "", sign, count);
}

/* The ops whose change is on the screen. */
static size_t changes_in_view(ViewBrowser *browser) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    view_browser_list_shown(browser);
    for (guint i = 0; i < browser->shown->len; i++) {
        const ViewRow *row =
            view_browser_slice(browser, g_array_index(browser->shown, ViewSpot, i))->row;
        if (row->change != IR_SAME)
            g_hash_table_add(seen, GUINT_TO_POINTER(row->node));
    }
    return g_hash_table_size(seen);
}

static void title(ViewSession *session, ViewLine *left, ViewLine *right) {
    ViewBrowser *browser = view_browser_fitted(session);
    view_line_add(left, VIEW_HEADING, "IR %s step %" PRId64,
                  session->step.result == HISTORY_CRASHED ? "before the crash in" : "after",
                  session->step.number);
    if (session->base != HISTORY_NONE)
        view_line_add(left, VIEW_HEADING, ", against step %" PRId64, session->base);
    const IrOp *op = view_browser_target(session).op;
    while (op && !*op->form->symbol)
        op = ir_op_parent(op);
    if (op)
        view_line_add(left, VIEW_SYMBOL, " › @%s", op->form->symbol);

    const IrDiffSummary *summary = &session->change->summary;
    add_count(right, VIEW_INSERTED, '+', summary->inserted);
    add_count(right, VIEW_INSERTED, '~', summary->changed);
    add_count(right, VIEW_MOVED, '>', summary->moved);
    add_count(right, VIEW_ERASED, '-', summary->erased);
    size_t total = summary->inserted + summary->changed + summary->moved + summary->erased;
    size_t visible = changes_in_view(browser);
    if (visible < total)
        view_line_add(right, VIEW_DIM, ", %zu out of view", total - visible);
    else if (total + visible == 0 && session->step.rule.kind != WIRE_STEP_LOAD)
        view_line_add(right, VIEW_DIM, "no op changed");
}

static void draw(ViewSession *session, GPtrArray *canvas, ViewRect body) {
    ViewBrowser *browser = view_browser_fitted(session);
    view_document_trim(&browser->document);
    view_browser_list_shown(browser);
    ViewLights lights = {view_browser_slice(browser, browser->cursor)->row,
                         view_browser_word(browser), session->focus == VIEW_PANE_IR,
                         session->search, browser->shift};
    for (guint i = 0; i < browser->shown->len; i++) {
        g_autoptr(ViewLine) line = view_line_new();
        view_strip_draw(
            &browser->document.page,
            view_document_strip(&browser->document, g_array_index(browser->shown, ViewSpot, i)),
            &lights, line);
        view_canvas_put(canvas, body, (int)i, line);
    }
}

static bool starts_ir_row(ViewBrowser *browser, ViewSpot spot) {
    const ViewSlice *slice = view_browser_slice(browser, spot);
    return !slice->row->remark && !slice->start && !slice->carets;
}

/* Text that is taller than the pane is passed in parts, so that all of it can be read. */
static void move(ViewSession *session, int count) {
    ViewBrowser *browser = view_browser_fitted(session);
    int direction = count > 0 ? 1 : -1;
    for (int left = ABS(count); left > 0 && view_pulse(session, "moving"); left--) {
        int lines = 0;
        while (view_document_move(&browser->document, &browser->cursor, direction) &&
               ++lines < browser->height - 1 && !starts_ir_row(browser, browser->cursor)) {
        }
        view_document_trim(&browser->document);
        if (lines == 0)
            break;
    }
    view_browser_place(session, browser->cursor, 0);
}

static void scroll_lines(ViewSession *session, int count) {
    ViewBrowser *browser = view_browser_fitted(session);
    ViewSpot bottom = browser->top;
    int room = count > 0
                   ? view_document_move(&browser->document, &bottom, browser->height - 1 + count) -
                         (browser->height - 1)
                   : count;
    view_document_move(&browser->document, &browser->top, count > 0 ? MAX(room, 0) : count);
    view_document_move(&browser->document, &browser->cursor, count);
    browser->word = 0;
    browser->fresh = false;
}

static void shift(ViewSession *session, int count) {
    ViewBrowser *browser = view_browser_fitted(session);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    int last = MAX((int)row->words->len - 1, 0);
    int word = MIN((int)browser->word, last);
    browser->word = (guint)CLAMP(word + count, 0, last);
    if ((int)browser->word != word || count < 0) {
        view_browser_go_to_word(browser);
    } else if (!browser->document.page.wrap) {
        int hidden = view_line_width(row->text) - view_page_room(&browser->document.page, row);
        browser->shift = MAX(browser->shift, MIN(browser->shift + SHIFT_COLUMNS, hidden));
    }
}

static void edge(ViewSession *session, int direction) {
    ViewBrowser *browser = view_browser_fitted(session);
    view_browser_remember_jump(session);
    ViewSpot start = {.node = browser->document.root->node.id};
    view_browser_place(session, direction < 0 ? start : (ViewSpot){start.node, UINT32_MAX, 0}, 0);
}

static void click(ViewSession *session, int column, int row) {
    ViewBrowser *browser = view_browser_fitted(session);
    view_browser_list_shown(browser);
    browser->cursor =
        g_array_index(browser->shown, ViewSpot, MIN((guint)row, browser->shown->len - 1));
    browser->fresh = false;
    int word = view_strip_word_at(&browser->document.page,
                                  view_document_strip(&browser->document, browser->cursor), column,
                                  browser->shift);
    browser->word = (guint)MAX(word, 0);
}

static bool matches_search(ViewSession *session, const ViewRow *row, size_t *byte) {
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(session->search, row->text->text->str, 0, &match))
        return false;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    *byte = (size_t)start;
    return true;
}

static bool search(ViewSession *session, int direction) {
    return view_browser_find(session, direction, matches_search, false);
}

const ViewPane view_pane_ir = {title, draw, move, scroll_lines, shift, edge, click, search, NULL};
