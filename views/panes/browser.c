#include "views/panes/browser.h"

#include <inttypes.h>

enum { MAX_ERASED_ROWS = 500, MARGIN_LINES = 2, MAX_JUMPS = 200 };

ViewBrowser *view_browser_new(const Debugger *debugger, const ViewOptions *options,
                              ViewProgress *progress) {
    ViewBrowser *browser = g_new(ViewBrowser, 1);
    *browser = (ViewBrowser){.debugger = debugger, .options = options, .progress = progress};
    browser->style = (IrStyle){.expanded = g_hash_table_new(NULL, NULL),
                               .folded = g_hash_table_new(NULL, NULL),
                               .revealed = g_hash_table_new(NULL, NULL)};
    view_document_init(&browser->document);
    browser->document.display.whole = g_hash_table_new(NULL, NULL);
    browser->shown = g_array_new(FALSE, FALSE, sizeof(ViewPosition));
    browser->jumps = g_array_new(FALSE, FALSE, sizeof(ViewJump));
    return browser;
}

static void forget_tallies(ViewBrowser *browser) {
    g_clear_pointer(&browser->erased, ir_tally_free);
    g_clear_pointer(&browser->others, ir_tally_free);
}

void view_browser_free(ViewBrowser *browser) {
    forget_tallies(browser);
    g_clear_pointer(&browser->change, history_change_free);
    g_hash_table_unref(browser->style.expanded);
    g_hash_table_unref(browser->style.folded);
    g_hash_table_unref(browser->style.revealed);
    view_diagnostics_clear(&browser->diagnostics);
    g_hash_table_unref(browser->document.display.whole);
    view_document_clear(&browser->document);
    g_array_unref(browser->shown);
    g_array_unref(browser->jumps);
    g_free(browser);
}

const ViewSlice *view_browser_slice(ViewBrowser *browser, ViewPosition position) {
    return view_screen_line_slice(view_document_line(&browser->document, position));
}

const ViewWord *view_browser_word(ViewBrowser *browser) {
    const GArray *words = view_browser_slice(browser, browser->cursor)->row->words;
    return words->len ? &g_array_index(words, ViewWord, MIN(browser->word, words->len - 1)) : NULL;
}

/* ---- What is in view ---- */

/* How much it matters that a line is on the screen, `distance` lines below the cursor. */
static int weight(ViewBrowser *browser, ViewPosition position, int distance) {
    enum { ANY = 1, NEAR = 4, CHANGE = 8, DIAGNOSTIC = 24, OWN = 400 };
    const ViewRow *row = view_browser_slice(browser, position)->row;
    const ViewRow *own = view_browser_slice(browser, browser->cursor)->row;
    if (row == own || (row->sign && distance > 0 && position.node == browser->cursor.node))
        return OWN;
    int sum = ABS(distance) <= MARGIN_LINES ? NEAR : ANY;
    if (browser->fresh && row->sign)
        return sum + DIAGNOSTIC;
    return browser->fresh && row->change != IR_SAME ? sum + CHANGE : sum;
}

/* Chooses, among the windows that hold the cursor, the one that shows most of what matters; and
 * among those the nearest to the present one. */
static void frame_cursor(ViewBrowser *browser) {
    int height = browser->height;
    ViewPosition position = browser->cursor;
    int above = view_document_move(&browser->document, &position, -height);
    g_assert(above >= 0 && height > 0);
    g_autofree ViewPosition *positions = g_new(ViewPosition, above + height);
    g_autofree int *sums = g_new0(int, above + height + 1);
    int preferred = above - (height / 3);
    bool ended = false;
    for (int i = 0; i < above + height; i++) {
        positions[i] = position;
        sums[i + 1] = sums[i] + (ended ? 0 : weight(browser, position, i - above));
        if (!ended && view_position_equal(position, browser->top) && i <= above + 1)
            preferred = i;
        ended = ended || !view_document_move(&browser->document, &position, 1);
    }
    int best = above;
    for (int top = above - 1; top >= 0 && top > above - height; top--) {
        int gain = (sums[top + height] - sums[top]) - (sums[best + height] - sums[best]);
        if (gain > 0 || (gain == 0 && ABS(top - preferred) < ABS(best - preferred)))
            best = top;
    }
    browser->top = positions[best];
}

static void shift_to_word(ViewBrowser *browser) {
    const ViewWord *word = view_browser_word(browser);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    if (browser->document.display.wrap || !word) {
        browser->shift = 0;
        return;
    }
    int start = view_line_columns(row->text, 0, word->span.start);
    int end = view_line_columns(row->text, 0, word->span.end);
    int room = view_display_room(&browser->document.display, row);
    if (start < browser->shift || end >= browser->shift + room)
        browser->shift = end < room ? 0 : MAX(start - (room / 2), 0);
}

static void set_page(ViewBrowser *browser) {
    ViewDisplay *display = &browser->document.display;
    ViewRect body = browser->pane.body;
    browser->style.generic = browser->options->generic;
    browser->style.term_limit = (size_t)browser->options->term_limit;
    browser->style.alias_limit = (size_t)browser->options->alias_limit;
    display->diff = browser->change->diff;
    display->diff.max_erased_rows = MAX_ERASED_ROWS;
    display->style = &browser->style;
    display->diagnostics = &browser->diagnostics;
    display->width = body.width;
    display->wrap = browser->options->wrap;
    display->split = browser->options->split;
    display->gutter = browser->options->gutter
                          ? 1 + g_snprintf(NULL, 0, "%" PRId64,
                                           history_step_count(debugger_history(browser->debugger)))
                          : 0;
    browser->document.root = browser->change->root;
    browser->height = body.height;
    view_document_forget(&browser->document);
}

/* The first line of the cursor's row, after the lines were cut anew. */
static void return_to_row(ViewBrowser *browser, guint index) {
    const ViewParagraph *paragraph = view_document_paragraph(&browser->document, browser->cursor);
    for (guint i = 0; i < paragraph->lines->len && index < paragraph->rows->len; i++) {
        const ViewScreenLine *screen_line = view_paragraph_line(paragraph, i);
        if (screen_line->now.row == paragraph->rows->pdata[index] ||
            screen_line->old.row == paragraph->rows->pdata[index]) {
            browser->cursor.line = i;
            return;
        }
    }
}

guint view_browser_row_index(ViewBrowser *browser) {
    guint index = 0;
    g_ptr_array_find(view_document_paragraph(&browser->document, browser->cursor)->rows,
                     view_browser_slice(browser, browser->cursor)->row, &index);
    return index;
}

/* Moves the cursor to the line of its row that has `byte`, and shows that line if it is hidden. */
static void go_to_byte(ViewBrowser *browser, size_t byte) {
    guint index = view_browser_row_index(browser);
    return_to_row(browser, index);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    for (ViewPosition next = browser->cursor;
         view_browser_slice(browser, browser->cursor)->end <= byte &&
         view_document_move(&browser->document, &next, 1) &&
         view_browser_slice(browser, next)->row == row;)
        browser->cursor = next;
    if (view_browser_slice(browser, browser->cursor)->hidden > 1) {
        g_hash_table_add(browser->document.display.whole, GUINT_TO_POINTER(row->node));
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

void view_browser_restyle(ViewBrowser *browser) {
    /* Only a paragraph that is still cached has the lines that the cursor counts in. */
    guint index = g_hash_table_contains(browser->document.paragraphs, &browser->cursor)
                      ? view_browser_row_index(browser)
                      : 0;
    set_page(browser);
    browser->top = view_document_nearest(&browser->document, browser->top);
    browser->cursor = view_document_nearest(&browser->document, browser->cursor);
    return_to_row(browser, index);
    view_browser_go_to_word(browser);
}

void view_browser_fit(ViewBrowser *browser) {
    ViewRect body = browser->pane.body;
    if (body.width != browser->document.display.width || body.height != browser->height)
        view_browser_restyle(browser);
}

void view_browser_place(ViewBrowser *browser, ViewPosition position, guint word) {
    browser->cursor = view_document_nearest(&browser->document, position);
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
    const Ir *ir = browser->document.display.diff.after;
    const IrOp *op = ir_op(ir, node);
    const IrBlock *block = op ? op->block : ir_block(ir, node);

    for (; block; block = block->region->op->block)
        g_hash_table_remove(browser->style.folded, GUINT_TO_POINTER(block->region->op->node.id));
    if (op)
        ir_style_reveal(&browser->style, op);
    view_document_forget(&browser->document);
}

/* The place that shows `node`: its own, or the one that its erased rows follow. */
static bool locate(ViewBrowser *browser, uint32_t node, ViewPosition *position) {
    ViewDocument *document = &browser->document;
    *position = (ViewPosition){.node = node};
    if (!view_document_has(document, node)) {
        g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof node);
        for (const IrOp *op = ir_op(document->display.diff.before, node);
             op && !ir_op(document->display.diff.after, op->node.id); op = ir_op_parent(op))
            g_array_append_val(nodes, op->node.id);
        *position = (ViewPosition){
            ir_diff_summarize(&document->display.diff, &(IrStyle){0}, nodes).focus, UINT32_MAX, 0};
        if (!view_document_has(document, position->node))
            return false;
    }
    unfold_around(browser, position->node);
    return true;
}

/* Moves a position to the newest row of `node` in its paragraph, and there to a word. */
static guint aim(ViewBrowser *browser, ViewPosition *position, uint32_t node, uint32_t name) {
    const ViewParagraph *paragraph = view_document_paragraph(&browser->document, *position);
    bool found = false;
    for (guint i = 0; i < paragraph->lines->len; i++) {
        const ViewSlice *slice = view_screen_line_slice(view_paragraph_line(paragraph, i));
        const ViewRow *row = slice->row;
        if (row->node != node || row->sign || row->change == IR_FORMER || slice->start ||
            slice->carets)
            continue;
        position->line = found ? position->line : i;
        found = true;
        for (guint j = 0; name && j < row->words->len; j++) {
            const ViewWord *word = &g_array_index(row->words, ViewWord, j);
            if (name - word->span.id < word->count) {
                position->line = i;
                return j;
            }
        }
    }
    return 0;
}

bool view_browser_select(ViewBrowser *browser, uint32_t node, uint32_t name) {
    view_browser_fit(browser);
    ViewPosition position;
    if (!locate(browser, node, &position))
        return false;
    position = view_document_nearest(&browser->document, position);
    browser->top = view_document_nearest(&browser->document, browser->top);
    guint word = aim(browser, &position, node, name);
    view_browser_place(browser, position, word);
    return true;
}

static guint word_near(const ViewRow *row, size_t byte) {
    guint word = 0;
    while (word + 1 < row->words->len && g_array_index(row->words, ViewWord, word).span.end <= byte)
        word++;
    return word;
}

void view_browser_select_byte(ViewBrowser *browser, IrPlace place, guint index, size_t byte) {
    ViewPosition position = view_position_of(place);
    g_hash_table_remove(browser->style.folded, GUINT_TO_POINTER(position.node));
    unfold_around(browser, position.node);
    browser->top = view_document_nearest(&browser->document, browser->top);
    browser->cursor = view_document_nearest(&browser->document, position);
    return_to_row(browser, index);
    view_browser_place(browser, browser->cursor,
                       word_near(view_browser_slice(browser, browser->cursor)->row, byte));
    go_to_byte(browser, byte);
    frame_cursor(browser);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    int column = view_line_columns(row->text, 0, byte);
    int room = view_display_room(&browser->document.display, row);
    if (!browser->document.display.wrap && column >= browser->shift + room)
        browser->shift = column - (room / 2);
}

/* ---- From one step to another ---- */

void view_browser_list_shown(ViewBrowser *browser) {
    g_array_set_size(browser->shown, 0);
    ViewPosition position = browser->top;
    do
        g_array_append_val(browser->shown, position);
    while ((int)browser->shown->len < browser->height &&
           view_document_move(&browser->document, &position, 1));
}

/* Keeps the first line that is still there at its place on the screen. */
static void keep_view(ViewBrowser *browser) {
    guint row = 0;
    while (row < browser->shown->len &&
           !view_document_has(&browser->document,
                              g_array_index(browser->shown, ViewPosition, row).node))
        row++;
    bool found = row < browser->shown->len;
    browser->top = view_document_nearest(&browser->document,
                                         found ? g_array_index(browser->shown, ViewPosition, row)
                                               : (ViewPosition){0});
    view_document_move(&browser->document, &browser->top, found ? -(int)row : 0);
}

/* A change's focus may be only the node that erased rows follow. */
static void go_to_change(ViewBrowser *browser) {
    ViewDocument *document = &browser->document;
    ViewPosition ends[] = {
        browser->cursor,
        view_document_nearest(document, (ViewPosition){browser->cursor.node, UINT32_MAX, 0})};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        for (; ends[i].line < view_document_paragraph(document, ends[i])->lines->len;
             ends[i].line++) {
            if (view_browser_slice(browser, ends[i])->row->change != IR_SAME) {
                browser->cursor = ends[i];
                return;
            }
        }
    }
}

static bool is_marked(const IrOp *op) {
    return (op->flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED)) != 0;
}

/* An op with a body gives way to one that takes the body over, and is then shown below all of that.
 * The head of the new one tells more: it has the new signature. Else it is the root itself. */
static uint32_t most_telling(const ViewBrowser *browser, uint32_t root) {
    const IrDiff *diff = &browser->change->diff;
    const IrOp *old = ir_op(diff->before, root);
    const IrOp *now = ir_op(diff->after, root);
    if (!old || !old->form->region_count || (now && !is_marked(now)))
        return root;
    const IrOp *heir = NULL;
    for (guint i = 0; i < browser->change->nodes->len; i++) {
        const IrOp *op = ir_op(diff->after, g_array_index(browser->change->nodes, uint32_t, i));
        if (!op || !op->form->region_count || is_marked(op) || ir_op(diff->before, op->node.id))
            continue;
        if (*old->form->symbol && g_str_equal(op->form->symbol, old->form->symbol))
            return op->node.id;
        heir = !heir || ir_op_contains(op, heir) ? op : heir;
    }
    return heir ? heir->node.id : root;
}

static bool seek(ViewBrowser *browser) {
    forget_tallies(browser);
    view_document_forget(&browser->document);
    g_hash_table_remove_all(browser->style.revealed);
    g_hash_table_remove_all(browser->document.display.whole);
    int64_t step = debugger_step(browser->debugger)->number;
    int64_t base = debugger_base(browser->debugger);
    return base == HISTORY_NONE ? history_change_seek_step(browser->change, step, &browser->style)
                                : history_change_seek(browser->change, base, step, &browser->style);
}

void view_browser_follow(ViewBrowser *browser) {
    ViewDocument *document = &browser->document;
    const HistoryStep *step = debugger_step(browser->debugger);
    if (!seek(browser))
        return;
    set_page(browser);
    view_diagnostics_gather(&browser->diagnostics, browser->debugger, browser->change->diff.after,
                            &browser->style);
    bool is_rewrite = history_step_kind(step->rule.kind)->has_root &&
                      debugger_base(browser->debugger) == HISTORY_NONE;
    const uint32_t candidates[] = {
        browser->diagnostics.first_op, is_rewrite ? most_telling(browser, step->op) : 0,
        browser->change->summary.focus, browser->cursor.node, document->root->node.id};
    ViewPosition position;
    const uint32_t *node = candidates;
    while (!locate(browser, *node, &position))
        node++;
    document->display.home = view_document_place(document, position);
    position = view_document_nearest(document, position);
    browser->word = aim(browser, &position, *node, 0);
    browser->cursor = position;
    if (*node == browser->change->summary.focus && *node != browser->diagnostics.first_op)
        go_to_change(browser);
    keep_view(browser);
    browser->fresh = true;
    frame_cursor(browser);
    shift_to_word(browser);
    view_browser_list_shown(browser);
}

ViewTarget view_browser_target(ViewBrowser *browser) {
    view_browser_fit(browser);
    const ViewRow *row = view_browser_slice(browser, browser->cursor)->row;
    ViewTarget target = {browser->change->diff.after, debugger_step(browser->debugger)->number,
                         NULL, view_browser_word(browser)};
    if (view_row_is_former(row)) {
        target.ir = browser->change->diff.before;
        target.step = debugger_base(browser->debugger) == HISTORY_NONE
                          ? target.step - 1
                          : debugger_base(browser->debugger);
    }
    uint32_t node = row->node ? row->node : browser->cursor.node;
    const IrBlock *block = ir_block(target.ir, node);
    target.op = block ? block->region->op : ir_op(target.ir, node);
    return target;
}

void view_browser_remember_jump(ViewBrowser *browser) {
    ViewJump here = {debugger_step(browser->debugger)->number, browser->cursor, browser->word};
    g_array_set_size(browser->jumps, browser->jump);
    if (browser->jumps->len == MAX_JUMPS)
        g_array_remove_index(browser->jumps, 0);
    g_array_append_val(browser->jumps, here);
    browser->jump = browser->jumps->len;
}
