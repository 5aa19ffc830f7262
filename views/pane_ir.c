#include "views/pane_ir.h"

#include "history/ask/resolve.h"

enum { MAX_ERASED_ROWS = 500, MARGIN_LINES = 2, SHIFT_COLUMNS = 16, MAX_JUMPS = 200 };

ViewIr *view_ir_new(void) {
    ViewIr *pane = g_new0(ViewIr, 1);
    pane->style = (IrStyle){.expanded = g_hash_table_new(NULL, NULL),
                            .folded = g_hash_table_new(NULL, NULL),
                            .revealed = g_hash_table_new(NULL, NULL)};
    view_document_init(&pane->document);
    pane->shown = g_array_new(FALSE, FALSE, sizeof(ViewSpot));
    pane->jumps = g_array_new(FALSE, FALSE, sizeof(ViewJump));
    return pane;
}

void view_ir_free(ViewIr *pane) {
    g_hash_table_unref(pane->style.expanded);
    g_hash_table_unref(pane->style.folded);
    g_hash_table_unref(pane->style.revealed);
    view_remarks_clear(&pane->remarks);
    view_document_clear(&pane->document);
    g_array_unref(pane->shown);
    g_array_unref(pane->jumps);
    g_free(pane);
}

int64_t view_ir_invalid_since(const ViewSession *session) {
    return session->ir->remarks.invalid_since;
}

bool view_ir_has_error(const ViewSession *session) {
    return session->ir->remarks.has_error;
}

static const ViewSlice *slice_at(ViewIr *pane, ViewSpot spot) {
    return view_strip_slice(view_document_strip(&pane->document, spot));
}

static const ViewWord *cursor_word(ViewIr *pane) {
    const GArray *words = slice_at(pane, pane->cursor)->row->words;
    return words->len ? &g_array_index(words, ViewWord, MIN(pane->word, words->len - 1)) : NULL;
}

/* ---- What is in view ---- */

/* How much it matters that a line is on the screen, `distance` lines below the cursor. */
static int weight(ViewIr *pane, ViewSpot spot, int distance) {
    enum { ANY = 1, NEAR = 4, CHANGE = 8, REMARK = 24, OWN = 400 };
    const ViewRow *row = slice_at(pane, spot)->row;
    const ViewRow *own = slice_at(pane, pane->cursor)->row;
    if (row == own || (row->remark && distance > 0 && spot.node == pane->cursor.node))
        return OWN;
    int sum = ABS(distance) <= MARGIN_LINES ? NEAR : ANY;
    if (pane->fresh && row->remark)
        return sum + REMARK;
    return pane->fresh && row->change != IR_SAME ? sum + CHANGE : sum;
}

/* Chooses, among the windows that hold the cursor, the one that shows most of what matters; and
 * among those the nearest to the present one. */
static void frame_cursor(ViewIr *pane) {
    int height = pane->height;
    ViewSpot spot = pane->cursor;
    int above = view_document_move(&pane->document, &spot, -height);
    g_assert(above >= 0 && height > 0);
    g_autofree ViewSpot *spots = g_new(ViewSpot, above + height);
    g_autofree int *sums = g_new0(int, above + height + 1);
    int preferred = above - (height / 3);
    bool ended = false;
    for (int i = 0; i < above + height; i++) {
        spots[i] = spot;
        sums[i + 1] = sums[i] + (ended ? 0 : weight(pane, spot, i - above));
        if (!ended && view_spot_equal(spot, pane->top) && i <= above + 1)
            preferred = i;
        ended = ended || !view_document_move(&pane->document, &spot, 1);
    }
    int best = above;
    for (int top = above - 1; top >= 0 && top > above - height; top--) {
        int gain = (sums[top + height] - sums[top]) - (sums[best + height] - sums[best]);
        if (gain > 0 || (gain == 0 && ABS(top - preferred) < ABS(best - preferred)))
            best = top;
    }
    pane->top = spots[best];
}

static void shift_to_word(ViewIr *pane) {
    const ViewWord *word = cursor_word(pane);
    const ViewRow *row = slice_at(pane, pane->cursor)->row;
    if (pane->document.page.wrap || !word) {
        pane->shift = 0;
        return;
    }
    int start = view_line_columns(row->text, 0, word->span.start);
    int end = view_line_columns(row->text, 0, word->span.end);
    int room = view_page_room(&pane->document.page, row);
    if (start < pane->shift || end >= pane->shift + room)
        pane->shift = end < room ? 0 : MAX(start - (room / 2), 0);
}

static void set_page(ViewSession *session) {
    ViewIr *pane = session->ir;
    ViewPage *page = &pane->document.page;
    ViewRect body = view_body(session, VIEW_PANE_IR);
    pane->style.generic = session->options.generic;
    pane->style.term_limit = (size_t)session->options.term_limit;
    page->diff = session->change->diff;
    page->diff.max_erased_rows = MAX_ERASED_ROWS;
    page->style = &pane->style;
    page->remarks = &pane->remarks;
    page->width = body.width;
    page->wrap = session->options.wrap;
    page->split = session->options.split;
    page->gutter = session->options.gutter
                       ? 1 + g_snprintf(NULL, 0, "%" PRId64, history_step_count(session->history))
                       : 0;
    pane->document.root = session->change->root;
    pane->height = body.height;
    view_document_forget(&pane->document);
}

/* The first line of the cursor's row, after the lines were cut anew. */
static void return_to_row(ViewIr *pane, guint index) {
    const ViewPassage *passage = view_document_passage(&pane->document, pane->cursor);
    for (guint i = 0; i < passage->strips->len && index < passage->rows->len; i++) {
        const ViewStrip *strip = view_passage_strip(passage, i);
        if (strip->now.row == passage->rows->pdata[index] ||
            strip->old.row == passage->rows->pdata[index]) {
            pane->cursor.line = i;
            return;
        }
    }
}

void view_ir_restyle(ViewSession *session) {
    ViewIr *pane = session->ir;
    guint index = 0;
    const ViewPassage *passage = g_hash_table_lookup(pane->document.passages, &pane->cursor);
    if (passage)
        g_ptr_array_find(passage->rows, slice_at(pane, pane->cursor)->row, &index);
    view_arrange(session);
    set_page(session);
    pane->top = view_document_settle(&pane->document, pane->top);
    pane->cursor = view_document_settle(&pane->document, pane->cursor);
    return_to_row(pane, index);
    frame_cursor(pane);
    shift_to_word(pane);
}

/* Follows the layout, which changes with the terminal and with the other panes. */
static ViewIr *fitted(ViewSession *session) {
    ViewIr *pane = session->ir;
    ViewRect body = view_body(session, VIEW_PANE_IR);
    if (body.width != pane->document.page.width || body.height != pane->height)
        view_ir_restyle(session);
    return pane;
}

void view_ir_place(ViewSession *session, ViewSpot spot, guint word) {
    ViewIr *pane = session->ir;
    pane->cursor = view_document_settle(&pane->document, spot);
    pane->word = word;
    pane->fresh = false;
    frame_cursor(pane);
    shift_to_word(pane);
}

static void unfold_around(ViewIr *pane, uint32_t node) {
    const Ir *ir = pane->document.page.diff.after;
    const IrOp *op = ir_op(ir, node);
    const IrBlock *block = op ? op->block : ir_block(ir, node);
    bool changed = false;
    for (; block; block = block->region->op->block)
        changed |=
            g_hash_table_remove(pane->style.folded, GUINT_TO_POINTER(block->region->op->node.id));
    if (op) {
        guint revealed = g_hash_table_size(pane->style.revealed);
        ir_style_reveal(&pane->style, op);
        changed |= revealed != g_hash_table_size(pane->style.revealed);
    }
    if (changed)
        view_document_forget(&pane->document);
}

/* The place that shows `node`: its own, or the one that its erased rows follow. */
static bool locate(ViewIr *pane, uint32_t node, ViewSpot *spot) {
    ViewDocument *document = &pane->document;
    *spot = (ViewSpot){.node = node};
    if (!view_document_has(document, node)) {
        g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof node);
        for (const IrOp *op = ir_op(document->page.diff.before, node);
             op && !ir_op(document->page.diff.after, op->node.id); op = ir_op_parent(op))
            g_array_append_val(nodes, op->node.id);
        *spot = (ViewSpot){ir_diff_summarize(&document->page.diff, &pane->style, nodes).focus,
                           UINT32_MAX, 0};
        if (!view_document_has(document, spot->node))
            return false;
    }
    unfold_around(pane, spot->node);
    return true;
}

/* Moves a settled spot to the newest row of `node` in its passage, and there to a word. */
static guint aim(ViewIr *pane, ViewSpot *spot, uint32_t node, uint32_t name) {
    const ViewPassage *passage = view_document_passage(&pane->document, *spot);
    bool found = false;
    for (guint i = 0; i < passage->strips->len; i++) {
        const ViewSlice *slice = view_strip_slice(view_passage_strip(passage, i));
        const ViewRow *row = slice->row;
        if (row->node != node || row->remark || row->change == IR_FORMER || slice->carets)
            continue;
        spot->line = found ? spot->line : i;
        found = true;
        for (guint j = 0; name && j < row->words->len; j++) {
            const ViewWord *word = &g_array_index(row->words, ViewWord, j);
            if (name - word->span.id < word->count && word->span.start < slice->end) {
                spot->line = i;
                return j;
            }
        }
    }
    return 0;
}

bool view_ir_select(ViewSession *session, uint32_t node, uint32_t name) {
    ViewIr *pane = fitted(session);
    ViewSpot spot;
    if (!locate(pane, node, &spot))
        return false;
    spot = view_document_settle(&pane->document, spot);
    pane->top = view_document_settle(&pane->document, pane->top);
    guint word = aim(pane, &spot, node, name);
    view_ir_place(session, spot, word);
    return true;
}

/* ---- From one step to another ---- */

static void list_shown(ViewIr *pane) {
    g_array_set_size(pane->shown, 0);
    ViewSpot spot = pane->top;
    do
        g_array_append_val(pane->shown, spot);
    while ((int)pane->shown->len < pane->height && view_document_move(&pane->document, &spot, 1));
}

const IrStyle *view_ir_before_seek(ViewSession *session) {
    ViewIr *pane = session->ir;
    view_document_forget(&pane->document);
    g_hash_table_remove_all(pane->style.revealed);
    return &pane->style;
}

/* Keeps the first line that is still there at its place on the screen. */
static void keep_view(ViewIr *pane) {
    guint row = 0;
    while (row < pane->shown->len &&
           !view_document_has(&pane->document, g_array_index(pane->shown, ViewSpot, row).node))
        row++;
    bool found = row < pane->shown->len;
    pane->top = view_document_settle(
        &pane->document, found ? g_array_index(pane->shown, ViewSpot, row) : (ViewSpot){0});
    view_document_move(&pane->document, &pane->top, found ? -(int)row : 0);
}

/* A change's focus may be only the node that erased rows follow. */
static void go_to_change(ViewIr *pane) {
    ViewDocument *document = &pane->document;
    ViewSpot ends[] = {
        pane->cursor, view_document_settle(document, (ViewSpot){pane->cursor.node, UINT32_MAX, 0})};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        for (; ends[i].line < view_document_passage(document, ends[i])->strips->len;
             ends[i].line++) {
            if (slice_at(pane, ends[i])->row->change != IR_SAME) {
                pane->cursor = ends[i];
                return;
            }
        }
    }
}

void view_ir_after_seek(ViewSession *session) {
    ViewIr *pane = session->ir;
    ViewDocument *document = &pane->document;
    const HistoryStep *step = &session->step;
    set_page(session);
    view_remarks_gather(&pane->remarks, session, &pane->style);
    bool is_rewrite = step->rule.kind >= WIRE_STEP_PATTERN && step->rule.kind <= WIRE_STEP_DCE &&
                      session->base == HISTORY_NONE;
    const uint32_t candidates[] = {pane->remarks.first_op, is_rewrite ? step->op : 0,
                                   session->change->summary.focus, pane->cursor.node,
                                   document->root->node.id};
    ViewSpot spot;
    const uint32_t *node = candidates;
    while (!locate(pane, *node, &spot))
        node++;
    document->page.home = view_document_place(document, spot);
    spot = view_document_settle(document, spot);
    pane->word = aim(pane, &spot, *node, 0);
    pane->cursor = spot;
    if (*node == session->change->summary.focus && *node != pane->remarks.first_op)
        go_to_change(pane);
    keep_view(pane);
    pane->fresh = true;
    frame_cursor(pane);
    shift_to_word(pane);
    list_shown(pane);
}

ViewTarget view_ir_target(ViewSession *session) {
    ViewIr *pane = fitted(session);
    const ViewRow *row = slice_at(pane, pane->cursor)->row;
    ViewTarget target = {session->change->diff.after, session->step.number, NULL,
                         cursor_word(pane)};
    if (view_row_is_former(row)) {
        target.ir = session->change->diff.before;
        target.step = session->base == HISTORY_NONE ? target.step - 1 : session->base;
    }
    uint32_t node = row->node ? row->node : pane->cursor.node;
    const IrBlock *block = ir_block(target.ir, node);
    target.op = block ? block->region->op : ir_op(target.ir, node);
    return target;
}

bool view_ir_resolve(ViewSession *session, const char *text, ViewTarget *target, GError **error) {
    if (!*text) {
        *target = view_ir_target(session);
        return true;
    }
    HistoryTarget found;
    if (!history_resolve(session->history, session->spare, text, session->step.number, &found,
                         error))
        return false;
    *target = (ViewTarget){.ir = history_seek(session->spare, found.step), .step = found.step};
    target->op = target->ir ? ir_op(target->ir, found.op) : NULL;
    return target->op || view_fail(error, "no op '%s'", text);
}

void view_ir_remember_jump(ViewSession *session) {
    ViewIr *pane = session->ir;
    ViewJump here = {session->step.number, pane->cursor, pane->word};
    g_array_set_size(pane->jumps, pane->jump);
    if (pane->jumps->len == MAX_JUMPS)
        g_array_remove_index(pane->jumps, 0);
    g_array_append_val(pane->jumps, here);
    pane->jump = pane->jumps->len;
}

/* ---- Finding rows ---- */

static guint word_near(const ViewRow *row, size_t byte) {
    guint word = 0;
    while (word + 1 < row->words->len && g_array_index(row->words, ViewWord, word).span.end <= byte)
        word++;
    return word;
}

/* Shows a row that was found with nothing folded. */
static void show_found(ViewSession *session, IrPlace place, guint index, size_t byte) {
    ViewIr *pane = session->ir;
    view_ir_remember_jump(session);
    ViewSpot spot = view_spot_of(place);
    unfold_around(pane, spot.node);
    if (g_hash_table_remove(pane->style.folded, GUINT_TO_POINTER(spot.node)))
        view_document_forget(&pane->document);
    pane->top = view_document_settle(&pane->document, pane->top);
    pane->cursor = view_document_settle(&pane->document, spot);
    return_to_row(pane, index);
    const ViewRow *row = slice_at(pane, pane->cursor)->row;
    view_ir_place(session, pane->cursor, word_near(row, byte));
    int column = view_line_columns(row->text, 0, byte);
    int room = view_page_room(&pane->document.page, row);
    if (!pane->document.page.wrap && column >= pane->shift + room)
        pane->shift = column - (room / 2);
}

bool view_ir_find(ViewSession *session, int direction, ViewRowTest *wanted, bool skip_run) {
    ViewIr *pane = fitted(session);
    IrStyle style = pane->style;
    style.folded = NULL;
    ViewPage page = pane->document.page;
    page.style = &style;
    page.wrap = page.split = false;
    guint own = 0;
    g_ptr_array_find(view_document_passage(&pane->document, pane->cursor)->rows,
                     slice_at(pane, pane->cursor)->row, &own);
    IrPlace first = view_document_place(&pane->document, pane->cursor);
    IrPlace place = first;
    size_t byte = 0;
    skip_run = skip_run && wanted(session, slice_at(pane, pane->cursor)->row, &byte);
    for (guint places = 0; view_pulse(session, "searching, %u lines so far", places); places++) {
        ViewPassage *passage = view_passage_new(&page, place);
        int count = (int)passage->rows->len;
        int index = direction > 0 ? 0 : count - 1;
        for (index = places ? index : (int)own + direction; index >= 0 && index < count;
             index += direction) {
            bool matches = wanted(session, passage->rows->pdata[index], &byte);
            if (matches && !skip_run)
                break;
            skip_run &= matches;
        }
        view_passage_free(passage);
        if (index >= 0 && index < count) {
            show_found(session, place, (guint)index, byte);
            return true;
        }
        if (places && view_spot_equal(view_spot_of(place), view_spot_of(first)))
            return false;
        if (!(direction > 0 ? ir_place_next : ir_place_previous)(&style, &place)) {
            place = (IrPlace){.op = pane->document.root};
            place = direction > 0 ? place : ir_place_op_end(&style, place);
            skip_run = false;
        }
    }
    return false;
}

/* ---- The pane's operations ---- */

static void add_count(ViewLine *line, ViewRole role, char sign, size_t count) {
    if (count)
        view_line_add(line, role, "%s%c%zu", line->text->len > 1 ? " " : "", sign, count);
}

/* The ops whose change is on the screen. */
static size_t changes_in_view(ViewIr *pane) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    list_shown(pane);
    for (guint i = 0; i < pane->shown->len; i++) {
        const ViewRow *row = slice_at(pane, g_array_index(pane->shown, ViewSpot, i))->row;
        if (row->change != IR_SAME)
            g_hash_table_add(seen, GUINT_TO_POINTER(row->node));
    }
    return g_hash_table_size(seen);
}

static void title(ViewSession *session, ViewLine *left, ViewLine *right) {
    ViewIr *pane = fitted(session);
    view_line_add(left, VIEW_HEADING, "IR %s step %" PRId64,
                  session->step.result == HISTORY_CRASHED ? "before the crash in" : "after",
                  session->step.number);
    if (session->base != HISTORY_NONE)
        view_line_add(left, VIEW_HEADING, ", against step %" PRId64, session->base);
    const IrOp *op = view_ir_target(session).op;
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
    size_t visible = changes_in_view(pane);
    if (visible < total)
        view_line_add(right, VIEW_DIM, ", %zu out of view", total - visible);
    else if (total + visible == 0 && session->step.rule.kind != WIRE_STEP_LOAD)
        view_line_add(right, VIEW_DIM, "no op changed");
}

static void draw(ViewSession *session, GPtrArray *canvas, ViewRect body) {
    ViewIr *pane = fitted(session);
    view_document_trim(&pane->document);
    list_shown(pane);
    ViewLights lights = {slice_at(pane, pane->cursor)->row, cursor_word(pane),
                         session->focus == VIEW_PANE_IR, session->search, pane->shift};
    for (guint i = 0; i < pane->shown->len; i++) {
        g_autoptr(ViewLine) line = view_line_new();
        view_strip_draw(
            &pane->document.page,
            view_document_strip(&pane->document, g_array_index(pane->shown, ViewSpot, i)), &lights,
            line);
        view_canvas_put(canvas, body, (int)i, line);
    }
}

static bool starts_ir_row(ViewIr *pane, ViewSpot spot) {
    const ViewSlice *slice = slice_at(pane, spot);
    return !slice->row->remark && !slice->start && !slice->carets;
}

/* Text that is taller than the pane is passed in parts, so that all of it can be read. */
static void move(ViewSession *session, int count) {
    ViewIr *pane = fitted(session);
    int direction = count > 0 ? 1 : -1;
    for (int left = ABS(count); left > 0 && view_pulse(session, "moving"); left--) {
        int lines = 0;
        while (view_document_move(&pane->document, &pane->cursor, direction) &&
               ++lines < pane->height - 1 && !starts_ir_row(pane, pane->cursor)) {
        }
        view_document_trim(&pane->document);
        if (lines == 0)
            break;
    }
    view_ir_place(session, pane->cursor, 0);
}

static void scroll_lines(ViewSession *session, int count) {
    ViewIr *pane = fitted(session);
    ViewSpot bottom = pane->top;
    int room = count > 0 ? view_document_move(&pane->document, &bottom, pane->height - 1 + count) -
                               (pane->height - 1)
                         : count;
    view_document_move(&pane->document, &pane->top, count > 0 ? MAX(room, 0) : count);
    view_document_move(&pane->document, &pane->cursor, count);
    pane->word = 0;
    pane->fresh = false;
}

static void shift(ViewSession *session, int count) {
    ViewIr *pane = fitted(session);
    const ViewRow *row = slice_at(pane, pane->cursor)->row;
    int last = MAX((int)row->words->len - 1, 0);
    int word = MIN((int)pane->word, last);
    pane->word = (guint)CLAMP(word + count, 0, last);
    if ((int)pane->word != word || count < 0) {
        shift_to_word(pane);
    } else if (!pane->document.page.wrap) {
        int hidden = view_line_width(row->text) - view_page_room(&pane->document.page, row);
        pane->shift = MAX(pane->shift, MIN(pane->shift + SHIFT_COLUMNS, hidden));
    }
}

static void edge(ViewSession *session, int direction) {
    ViewIr *pane = fitted(session);
    view_ir_remember_jump(session);
    ViewSpot start = {.node = pane->document.root->node.id};
    view_ir_place(session, direction < 0 ? start : (ViewSpot){start.node, UINT32_MAX, 0}, 0);
}

static void click(ViewSession *session, int column, int row) {
    ViewIr *pane = fitted(session);
    list_shown(pane);
    pane->cursor = g_array_index(pane->shown, ViewSpot, MIN((guint)row, pane->shown->len - 1));
    pane->fresh = false;
    int word =
        view_strip_word_at(&pane->document.page, view_document_strip(&pane->document, pane->cursor),
                           column, pane->shift);
    pane->word = (guint)MAX(word, 0);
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
    return view_ir_find(session, direction, matches_search, false);
}

const ViewPane view_pane_ir = {title, draw, move, scroll_lines, shift, edge, click, search, NULL};
