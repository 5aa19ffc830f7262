#include "views/panes/ir.h"

#include "views/panes/find.h"
#include "views/panes/out_of_view.h"

#include <inttypes.h>

enum { SHIFT_COLUMNS = 16 };

static ViewBrowser *fitted(ViewPane *pane) {
    ViewBrowser *browser = (ViewBrowser *)pane;
    view_browser_fit(browser);
    return browser;
}

static void add_count(ViewLine *line, ViewRole role, char sign, size_t count) {
    if (count)
        view_line_add(line, role, "%s%c%zu", line->text->len > 1 ? " " : "", sign, count);
}

static void title(ViewPane *pane, ViewLine *left, ViewLine *right) {
    ViewBrowser *browser = fitted(pane);
    view_line_add(left, VIEW_HEADING, "IR %s step %" PRId64,
                  debugger_step(browser->debugger)->result == HISTORY_CRASHED
                      ? "before the crash in"
                      : "after",
                  debugger_step(browser->debugger)->number);
    if (debugger_base(browser->debugger) != HISTORY_NONE)
        view_line_add(left, VIEW_HEADING, ", against step %" PRId64,
                      debugger_base(browser->debugger));
    const IrOp *op = view_browser_target(browser).op;
    while (op && !*op->form->symbol)
        op = ir_op_parent(op);
    if (op)
        view_line_add(left, VIEW_SYMBOL, " › @%s", op->form->symbol);

    const IrDiffSummary *summary = &browser->change->summary;
    add_count(right, VIEW_INSERTED, '+', summary->inserted);
    add_count(right, VIEW_INSERTED, '~', summary->changed);
    add_count(right, VIEW_MOVED, '>', summary->moved);
    add_count(right, VIEW_ERASED, '-', summary->erased);
    ViewOutOfView hidden = view_out_of_view(browser);
    if (hidden.above)
        view_line_add(right, VIEW_PLAIN, ", %zu above", hidden.above);
    if (hidden.below)
        view_line_add(right, VIEW_PLAIN, ", %zu below", hidden.below);
    if (summary->inserted + summary->changed + summary->moved + summary->erased == 0 &&
        debugger_step(browser->debugger)->rule.kind != WIRE_STEP_LOAD)
        view_line_add(right, VIEW_DIM, summary->focus ? "blocks changed" : "no op changed");
}

static void draw(ViewPane *pane, GPtrArray *canvas, const GRegex *regex) {
    ViewBrowser *browser = fitted(pane);
    view_document_trim(&browser->document);
    view_browser_list_shown(browser);
    ViewHighlights highlights = {view_browser_slice(browser, browser->cursor)->row,
                                 view_browser_word(browser),
                                 pane->focused,
                                 regex,
                                 browser->shift,
                                 browser->source};
    for (guint i = 0; i < browser->shown->len; i++) {
        g_autoptr(ViewLine) line = view_line_new();
        view_screen_line_draw(
            &browser->document.display,
            view_document_line(&browser->document, g_array_index(browser->shown, ViewPosition, i)),
            &highlights, line);
        view_canvas_put(canvas, pane->body, (int)i, line);
    }
}

static bool starts_ir_row(ViewBrowser *browser, ViewPosition position) {
    const ViewSlice *slice = view_browser_slice(browser, position);
    return !slice->row->sign && !slice->start && !slice->carets;
}

/* Text that is taller than the pane is passed in parts, so that all of it can be read. */
static void move(ViewPane *pane, int count) {
    ViewBrowser *browser = fitted(pane);
    int direction = count > 0 ? 1 : -1;
    for (int left = ABS(count); left > 0 && view_progress(browser->progress, "moving"); left--) {
        int lines = 0;
        while (view_document_move(&browser->document, &browser->cursor, direction) &&
               ++lines < browser->height - 1 && !starts_ir_row(browser, browser->cursor)) {
        }
        view_document_trim(&browser->document);
        if (lines == 0)
            break;
    }
    view_browser_place(browser, browser->cursor, 0);
}

static void scroll_lines(ViewPane *pane, int count) {
    ViewBrowser *browser = fitted(pane);
    ViewPosition bottom = browser->top;
    int room = count > 0
                   ? view_document_move(&browser->document, &bottom, browser->height - 1 + count) -
                         (browser->height - 1)
                   : count;
    view_document_move(&browser->document, &browser->top, count > 0 ? MAX(room, 0) : count);
    view_document_move(&browser->document, &browser->cursor, count);
    browser->word = 0;
    browser->fresh = false;
}

static void shift(ViewPane *pane, int count) {
    ViewBrowser *browser = fitted(pane);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    int last = MAX((int)row->words->len - 1, 0);
    int word = MIN((int)browser->word, last);
    browser->word = (guint)CLAMP(word + count, 0, last);
    if ((int)browser->word != word || count < 0) {
        view_browser_go_to_word(browser);
    } else if (!browser->document.display.wrap) {
        int hidden =
            view_line_width(row->text) - view_display_room(&browser->document.display, row);
        browser->shift = MAX(browser->shift, MIN(browser->shift + SHIFT_COLUMNS, hidden));
    }
}

static void edge(ViewPane *pane, int direction) {
    ViewBrowser *browser = fitted(pane);
    view_browser_remember_jump(browser);
    ViewPosition start = {.node = browser->document.root->node.id};
    view_browser_place(browser, direction < 0 ? start : (ViewPosition){start.node, UINT32_MAX, 0},
                       0);
}

static ViewLink click(ViewPane *pane, int column, int row) {
    ViewBrowser *browser = fitted(pane);
    view_browser_list_shown(browser);
    browser->cursor =
        g_array_index(browser->shown, ViewPosition, MIN((guint)row, browser->shown->len - 1));
    browser->fresh = false;
    int word = view_screen_line_word_at(&browser->document.display,
                                        view_document_line(&browser->document, browser->cursor),
                                        column, browser->shift);
    browser->word = (guint)MAX(word, 0);
    return (ViewLink){.kind = VIEW_LINK_NONE};
}

static bool search(ViewPane *pane, const GRegex *regex, int direction) {
    return view_find_row((ViewBrowser *)pane, regex, direction);
}

static void reset(ViewPane *pane) {
    ViewBrowser *browser = (ViewBrowser *)pane;
    g_clear_pointer(&browser->change, history_change_free);
    browser->change = history_change_new(debugger_history(browser->debugger));
}

static void follow(ViewPane *pane) {
    view_browser_follow((ViewBrowser *)pane);
}

static void free_pane(ViewPane *pane) {
    view_browser_free((ViewBrowser *)pane);
}

ViewPane *view_ir_new(const Debugger *debugger, const ViewOptions *options,
                      ViewProgress *progress) {
    static const char *const hints[] = {
        "help",  "step",   "back",  "continue", "why",        "focus",        "prompt",
        "close", "passes", "blame", "details",  "definition", "toggle split", NULL};
    static const ViewPaneOps ops = {"ir", hints,        free_pane, reset, follow, title,  draw,
                                    move, scroll_lines, shift,     edge,  click,  search, NULL};
    ViewPane *pane = &view_browser_new(debugger, options, progress)->pane;
    pane->ops = &ops;
    return pane;
}
