#include "views/panes/browser.h"

#include "history/ask/resolve.h"

enum { MAX_ERASED_ROWS = 500, MARGIN_LINES = 2, MAX_JUMPS = 200 };

ViewBrowser *view_browser_new(void) {
    ViewBrowser *browser = g_new0(ViewBrowser, 1);
    browser->style = (IrStyle){.expanded = g_hash_table_new(NULL, NULL),
                               .folded = g_hash_table_new(NULL, NULL),
                               .revealed = g_hash_table_new(NULL, NULL)};
    view_document_init(&browser->document);
    browser->document.page.whole = g_hash_table_new(NULL, NULL);
    browser->shown = g_array_new(FALSE, FALSE, sizeof(ViewSpot));
    browser->jumps = g_array_new(FALSE, FALSE, sizeof(ViewJump));
    return browser;
}

void view_browser_free(ViewBrowser *browser) {
    g_hash_table_unref(browser->style.expanded);
    g_hash_table_unref(browser->style.folded);
    g_hash_table_unref(browser->style.revealed);
    view_remarks_clear(&browser->remarks);
    g_hash_table_unref(browser->document.page.whole);
    view_document_clear(&browser->document);
    g_array_unref(browser->shown);
    g_array_unref(browser->jumps);
    g_free(browser);
}

int64_t view_browser_invalid_since(const ViewSession *session) {
    return session->browser->remarks.invalid_since;
}

bool view_browser_has_error(const ViewSession *session) {
    return session->browser->remarks.has_error;
}

const ViewSlice *view_browser_slice(ViewBrowser *browser, ViewSpot spot) {
    return view_strip_slice(view_document_strip(&browser->document, spot));
}

const ViewWord *view_browser_word(ViewBrowser *browser) {
    const GArray *words = view_browser_slice(browser, browser->cursor)->row->words;
    return words->len ? &g_array_index(words, ViewWord, MIN(browser->word, words->len - 1)) : NULL;
}

/* ---- What is in view ---- */

/* How much it matters that a line is on the screen, `distance` lines below the cursor. */
static int weight(ViewBrowser *browser, ViewSpot spot, int distance) {
    enum { ANY = 1, NEAR = 4, CHANGE = 8, REMARK = 24, OWN = 400 };
    const ViewRow *row = view_browser_slice(browser, spot)->row;
    const ViewRow *own = view_browser_slice(browser, browser->cursor)->row;
    if (row == own || (row->remark && distance > 0 && spot.node == browser->cursor.node))
        return OWN;
    int sum = ABS(distance) <= MARGIN_LINES ? NEAR : ANY;
    if (browser->fresh && row->remark)
        return sum + REMARK;
    return browser->fresh && row->change != IR_SAME ? sum + CHANGE : sum;
}

/* Chooses, among the windows that hold the cursor, the one that shows most of what matters; and
 * among those the nearest to the present one. */
static void frame_cursor(ViewBrowser *browser) {
    int height = browser->height;
    ViewSpot spot = browser->cursor;
    int above = view_document_move(&browser->document, &spot, -height);
    g_assert(above >= 0 && height > 0);
    g_autofree ViewSpot *spots = g_new(ViewSpot, above + height);
    g_autofree int *sums = g_new0(int, above + height + 1);
    int preferred = above - (height / 3);
    bool ended = false;
    for (int i = 0; i < above + height; i++) {
        spots[i] = spot;
        sums[i + 1] = sums[i] + (ended ? 0 : weight(browser, spot, i - above));
        if (!ended && view_spot_equal(spot, browser->top) && i <= above + 1)
            preferred = i;
        ended = ended || !view_document_move(&browser->document, &spot, 1);
    }
    int best = above;
    for (int top = above - 1; top >= 0 && top > above - height; top--) {
        int gain = (sums[top + height] - sums[top]) - (sums[best + height] - sums[best]);
        if (gain > 0 || (gain == 0 && ABS(top - preferred) < ABS(best - preferred)))
            best = top;
    }
    browser->top = spots[best];
}

static void shift_to_word(ViewBrowser *browser) {
    const ViewWord *word = view_browser_word(browser);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    if (browser->document.page.wrap || !word) {
        browser->shift = 0;
        return;
    }
    int start = view_line_columns(row->text, 0, word->span.start);
    int end = view_line_columns(row->text, 0, word->span.end);
    int room = view_page_room(&browser->document.page, row);
    if (start < browser->shift || end >= browser->shift + room)
        browser->shift = end < room ? 0 : MAX(start - (room / 2), 0);
}

static void set_page(ViewSession *session) {
    ViewBrowser *browser = session->browser;
    ViewPage *page = &browser->document.page;
    ViewRect body = view_body(session, VIEW_PANE_IR);
    browser->style.generic = session->options.generic;
    browser->style.term_limit = (size_t)session->options.term_limit;
    page->diff = session->change->diff;
    page->diff.max_erased_rows = MAX_ERASED_ROWS;
    page->style = &browser->style;
    page->remarks = &browser->remarks;
    page->width = body.width;
    page->wrap = session->options.wrap;
    page->split = session->options.split;
    page->gutter = session->options.gutter
                       ? 1 + g_snprintf(NULL, 0, "%" PRId64, history_step_count(session->history))
                       : 0;
    browser->document.root = session->change->root;
    browser->height = body.height;
    view_document_forget(&browser->document);
}

/* The first line of the cursor's row, after the lines were cut anew. */
static void return_to_row(ViewBrowser *browser, guint index) {
    const ViewPassage *passage = view_document_passage(&browser->document, browser->cursor);
    for (guint i = 0; i < passage->strips->len && index < passage->rows->len; i++) {
        const ViewStrip *strip = view_passage_strip(passage, i);
        if (strip->now.row == passage->rows->pdata[index] ||
            strip->old.row == passage->rows->pdata[index]) {
            browser->cursor.line = i;
            return;
        }
    }
}

static guint cursor_row_index(ViewBrowser *browser) {
    guint index = 0;
    g_ptr_array_find(view_document_passage(&browser->document, browser->cursor)->rows,
                     view_browser_slice(browser, browser->cursor)->row, &index);
    return index;
}

/* Moves the cursor to the line of its row that has `byte`, and shows that line if it is hidden. */
static void go_to_byte(ViewBrowser *browser, size_t byte) {
    guint index = cursor_row_index(browser);
    return_to_row(browser, index);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    for (ViewSpot next = browser->cursor;
         view_browser_slice(browser, browser->cursor)->end <= byte &&
         view_document_move(&browser->document, &next, 1) &&
         view_browser_slice(browser, next)->row == row;)
        browser->cursor = next;
    if (view_browser_slice(browser, browser->cursor)->hidden > 1) {
        g_hash_table_add(browser->document.page.whole, GUINT_TO_POINTER(row->node));
        view_document_forget(&browser->document);
        return_to_row(browser, index);
        go_to_byte(browser, byte);
    }
}

void view_browser_go_to_word(ViewBrowser *browser) {
    const ViewWord *word = view_browser_word(browser);
    if (word)
        go_to_byte(browser, word->span.start);
    frame_cursor(browser);
    shift_to_word(browser);
}

void view_browser_restyle(ViewSession *session) {
    ViewBrowser *browser = session->browser;
    /* Only a passage that is still cached has the lines that the cursor counts in. */
    guint index = g_hash_table_contains(browser->document.passages, &browser->cursor)
                      ? cursor_row_index(browser)
                      : 0;
    view_arrange(session);
    set_page(session);
    browser->top = view_document_settle(&browser->document, browser->top);
    browser->cursor = view_document_settle(&browser->document, browser->cursor);
    return_to_row(browser, index);
    view_browser_go_to_word(browser);
}

ViewBrowser *view_browser_fitted(ViewSession *session) {
    ViewBrowser *browser = session->browser;
    ViewRect body = view_body(session, VIEW_PANE_IR);
    if (body.width != browser->document.page.width || body.height != browser->height)
        view_browser_restyle(session);
    return browser;
}

void view_browser_place(ViewSession *session, ViewSpot spot, guint word) {
    ViewBrowser *browser = session->browser;
    browser->cursor = view_document_settle(&browser->document, spot);
    browser->word = word;
    browser->fresh = false;
    if (word) {
        view_browser_go_to_word(browser);
    } else {
        frame_cursor(browser);
        shift_to_word(browser);
    }
}

static void unfold_around(ViewBrowser *browser, uint32_t node) {
    const Ir *ir = browser->document.page.diff.after;
    const IrOp *op = ir_op(ir, node);
    const IrBlock *block = op ? op->block : ir_block(ir, node);

    for (; block; block = block->region->op->block)
        g_hash_table_remove(browser->style.folded, GUINT_TO_POINTER(block->region->op->node.id));
    if (op)
        ir_style_reveal(&browser->style, op);
    view_document_forget(&browser->document);
}

/* The place that shows `node`: its own, or the one that its erased rows follow. */
static bool locate(ViewBrowser *browser, uint32_t node, ViewSpot *spot) {
    ViewDocument *document = &browser->document;
    *spot = (ViewSpot){.node = node};
    if (!view_document_has(document, node)) {
        g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof node);
        for (const IrOp *op = ir_op(document->page.diff.before, node);
             op && !ir_op(document->page.diff.after, op->node.id); op = ir_op_parent(op))
            g_array_append_val(nodes, op->node.id);
        *spot = (ViewSpot){ir_diff_summarize(&document->page.diff, &(IrStyle){0}, nodes).focus,
                           UINT32_MAX, 0};
        if (!view_document_has(document, spot->node))
            return false;
    }
    unfold_around(browser, spot->node);
    return true;
}

/* Moves a settled spot to the newest row of `node` in its passage, and there to a word. */
static guint aim(ViewBrowser *browser, ViewSpot *spot, uint32_t node, uint32_t name) {
    const ViewPassage *passage = view_document_passage(&browser->document, *spot);
    bool found = false;
    for (guint i = 0; i < passage->strips->len; i++) {
        const ViewSlice *slice = view_strip_slice(view_passage_strip(passage, i));
        const ViewRow *row = slice->row;
        if (row->node != node || row->remark || row->change == IR_FORMER || slice->start ||
            slice->carets)
            continue;
        spot->line = found ? spot->line : i;
        found = true;
        for (guint j = 0; name && j < row->words->len; j++) {
            const ViewWord *word = &g_array_index(row->words, ViewWord, j);
            if (name - word->span.id < word->count) {
                spot->line = i;
                return j;
            }
        }
    }
    return 0;
}

bool view_browser_select(ViewSession *session, uint32_t node, uint32_t name) {
    ViewBrowser *browser = view_browser_fitted(session);
    ViewSpot spot;
    if (!locate(browser, node, &spot))
        return false;
    spot = view_document_settle(&browser->document, spot);
    browser->top = view_document_settle(&browser->document, browser->top);
    guint word = aim(browser, &spot, node, name);
    view_browser_place(session, spot, word);
    return true;
}

/* ---- From one step to another ---- */

void view_browser_list_shown(ViewBrowser *browser) {
    g_array_set_size(browser->shown, 0);
    ViewSpot spot = browser->top;
    do
        g_array_append_val(browser->shown, spot);
    while ((int)browser->shown->len < browser->height &&
           view_document_move(&browser->document, &spot, 1));
}

const IrStyle *view_browser_before_seek(ViewSession *session) {
    ViewBrowser *browser = session->browser;
    view_document_forget(&browser->document);
    g_hash_table_remove_all(browser->style.revealed);
    g_hash_table_remove_all(browser->document.page.whole);
    return &browser->style;
}

/* Keeps the first line that is still there at its place on the screen. */
static void keep_view(ViewBrowser *browser) {
    guint row = 0;
    while (
        row < browser->shown->len &&
        !view_document_has(&browser->document, g_array_index(browser->shown, ViewSpot, row).node))
        row++;
    bool found = row < browser->shown->len;
    browser->top = view_document_settle(
        &browser->document, found ? g_array_index(browser->shown, ViewSpot, row) : (ViewSpot){0});
    view_document_move(&browser->document, &browser->top, found ? -(int)row : 0);
}

/* A change's focus may be only the node that erased rows follow. */
static void go_to_change(ViewBrowser *browser) {
    ViewDocument *document = &browser->document;
    ViewSpot ends[] = {
        browser->cursor,
        view_document_settle(document, (ViewSpot){browser->cursor.node, UINT32_MAX, 0})};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        for (; ends[i].line < view_document_passage(document, ends[i])->strips->len;
             ends[i].line++) {
            if (view_browser_slice(browser, ends[i])->row->change != IR_SAME) {
                browser->cursor = ends[i];
                return;
            }
        }
    }
}

void view_browser_after_seek(ViewSession *session) {
    ViewBrowser *browser = session->browser;
    ViewDocument *document = &browser->document;
    const HistoryStep *step = &session->step;
    set_page(session);
    view_remarks_gather(&browser->remarks, session, &browser->style);
    bool is_rewrite = history_step_kind(step->rule.kind)->has_root && session->base == HISTORY_NONE;
    const uint32_t candidates[] = {browser->remarks.first_op, is_rewrite ? step->op : 0,
                                   session->change->summary.focus, browser->cursor.node,
                                   document->root->node.id};
    ViewSpot spot;
    const uint32_t *node = candidates;
    while (!locate(browser, *node, &spot))
        node++;
    document->page.home = view_document_place(document, spot);
    spot = view_document_settle(document, spot);
    browser->word = aim(browser, &spot, *node, 0);
    browser->cursor = spot;
    if (*node == session->change->summary.focus && *node != browser->remarks.first_op)
        go_to_change(browser);
    keep_view(browser);
    browser->fresh = true;
    frame_cursor(browser);
    shift_to_word(browser);
    view_browser_list_shown(browser);
}

ViewTarget view_browser_target(ViewSession *session) {
    ViewBrowser *browser = view_browser_fitted(session);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    ViewTarget target = {session->change->diff.after, session->step.number, NULL,
                         view_browser_word(browser)};
    if (view_row_is_former(row)) {
        target.ir = session->change->diff.before;
        target.step = session->base == HISTORY_NONE ? target.step - 1 : session->base;
    }
    uint32_t node = row->node ? row->node : browser->cursor.node;
    const IrBlock *block = ir_block(target.ir, node);
    target.op = block ? block->region->op : ir_op(target.ir, node);
    return target;
}

bool view_browser_resolve(ViewSession *session, const char *text, ViewTarget *target,
                          GError **error) {
    if (!*text) {
        *target = view_browser_target(session);
        return true;
    }
    HistoryTarget found;
    view_begin_question(session);
    bool known = history_resolve(session->history, session->spare, text, session->step.number,
                                 &found, error);
    if (!view_end_question(session, error) || !known)
        return false;
    *target = (ViewTarget){.ir = history_seek(session->spare, found.step), .step = found.step};
    target->op = target->ir ? ir_op(target->ir, found.op) : NULL;
    return target->op || error_fail(error, "no op '%s'", text);
}

void view_browser_remember_jump(ViewSession *session) {
    ViewBrowser *browser = session->browser;
    ViewJump here = {session->step.number, browser->cursor, browser->word};
    g_array_set_size(browser->jumps, browser->jump);
    if (browser->jumps->len == MAX_JUMPS)
        g_array_remove_index(browser->jumps, 0);
    g_array_append_val(browser->jumps, here);
    browser->jump = browser->jumps->len;
}

/* ---- Finding rows ---- */

GHashTable *view_browser_suspects(ViewSession *session) {
    enum { FEW_NODES = 256 };
    const GArray *nodes = session->change->nodes;
    if (nodes->len > FEW_NODES)
        return NULL;
    const IrDiff *diff = &session->change->diff;
    GHashTable *set = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        g_autoptr(GArray) one = g_array_append_val(g_array_new(FALSE, FALSE, sizeof node), node);
        g_hash_table_add(set, GUINT_TO_POINTER(node));
        g_hash_table_add(set, GUINT_TO_POINTER(ir_diff_summarize(diff, &(IrStyle){0}, one).focus));
    }
    return set;
}

bool view_browser_is_suspect(const ViewBrowser *browser, GHashTable *suspects, IrPlace place) {
    const IrOp *op = place.op;
    return !suspects || !op || op->form->region_count || op == browser->document.page.home.op ||
           ir_set_has(suspects, op->node.id) || view_remarks_of(&browser->remarks, op->node.id);
}

static guint word_near(const ViewRow *row, size_t byte) {
    guint word = 0;
    while (word + 1 < row->words->len && g_array_index(row->words, ViewWord, word).span.end <= byte)
        word++;
    return word;
}

/* Shows a row that was found with nothing folded. */
static void show_found(ViewSession *session, IrPlace place, guint index, size_t byte) {
    ViewBrowser *browser = session->browser;
    view_browser_remember_jump(session);
    ViewSpot spot = view_spot_of(place);
    g_hash_table_remove(browser->style.folded, GUINT_TO_POINTER(spot.node));
    unfold_around(browser, spot.node);
    browser->top = view_document_settle(&browser->document, browser->top);
    browser->cursor = view_document_settle(&browser->document, spot);
    return_to_row(browser, index);
    view_browser_place(session, browser->cursor,
                       word_near(view_browser_slice(browser, browser->cursor)->row, byte));
    go_to_byte(browser, byte);
    frame_cursor(browser);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    int column = view_line_columns(row->text, 0, byte);
    int room = view_page_room(&browser->document.page, row);
    if (!browser->document.page.wrap && column >= browser->shift + room)
        browser->shift = column - (room / 2);
}

bool view_browser_find(ViewSession *session, int direction, ViewRowTest *wanted, bool changes) {
    g_autoptr(GHashTable) suspects = changes ? view_browser_suspects(session) : NULL;
    ViewBrowser *browser = view_browser_fitted(session);
    IrStyle style = browser->style;
    style.folded = NULL;
    ViewPage page = browser->document.page;
    page.style = &style;
    page.wrap = page.split = false;
    guint own = cursor_row_index(browser);
    IrPlace first = view_document_place(&browser->document, browser->cursor);
    IrPlace place = first;
    size_t byte = 0;
    bool skip_run =
        changes && wanted(session, view_browser_slice(browser, browser->cursor)->row, &byte);
    for (guint places = 0; view_pulse(session, "searching, %u lines so far", places); places++) {
        ViewPassage *passage = view_browser_is_suspect(browser, suspects, place)
                                   ? view_passage_new(&page, place)
                                   : NULL;
        int count = passage ? (int)passage->rows->len : 0;
        skip_run &= passage != NULL;
        int index = direction > 0 ? 0 : count - 1;
        for (index = places ? index : (int)own + direction; index >= 0 && index < count;
             index += direction) {
            bool matches = wanted(session, passage->rows->pdata[index], &byte);
            if (matches && !skip_run)
                break;
            skip_run &= matches;
        }
        g_clear_pointer(&passage, view_passage_free);
        if (index >= 0 && index < count) {
            show_found(session, place, (guint)index, byte);
            return true;
        }
        if (places && view_spot_equal(view_spot_of(place), view_spot_of(first)))
            return false;
        if (!(direction > 0 ? ir_place_next : ir_place_previous)(&style, &place)) {
            place = (IrPlace){.op = browser->document.root};
            place = direction > 0 ? place : ir_place_op_end(&style, place);
            skip_run = false;
        }
    }
    return false;
}
