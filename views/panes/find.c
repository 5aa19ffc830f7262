#include "views/panes/find.h"

GHashTable *view_find_candidates(const ViewBrowser *browser) {
    enum { FEW_NODES = 256 };
    const GArray *nodes = browser->change->nodes;
    if (nodes->len > FEW_NODES)
        return NULL;
    const IrDiff *diff = &browser->change->diff;
    GHashTable *set = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        g_autoptr(GArray) one = g_array_append_val(g_array_new(FALSE, FALSE, sizeof node), node);
        g_hash_table_add(set, GUINT_TO_POINTER(node));
        g_hash_table_add(set, GUINT_TO_POINTER(ir_diff_summarize(diff, &(IrStyle){0}, one).focus));
    }
    return set;
}

bool view_find_is_candidate(const ViewBrowser *browser, GHashTable *candidates, IrPlace place) {
    const IrOp *op = place.op;
    return !candidates || !op || op->form->region_count ||
           op == browser->document.display.home.op || ir_set_has(candidates, op->node.id) ||
           view_diagnostics_of(&browser->diagnostics, op->node.id);
}

/* It sets the byte at which the cursor should stand. */
static bool is_wanted(const GRegex *search, const ViewRow *row, size_t *byte) {
    *byte = 0;
    if (!search)
        return row->change != IR_SAME || row->sign;
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(search, row->text->text->str, 0, &match))
        return false;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    *byte = (size_t)start;
    return true;
}

bool view_find_row(ViewBrowser *browser, const GRegex *search, int direction) {
    g_autoptr(GHashTable) candidates = search ? NULL : view_find_candidates(browser);
    view_browser_fit(browser);
    IrStyle style = browser->style;
    style.folded = NULL;
    ViewDisplay display = browser->document.display;
    display.style = &style;
    display.wrap = display.split = false;
    guint own = view_browser_row_index(browser);
    IrPlace first = view_document_place(&browser->document, browser->cursor);
    IrPlace place = first;
    size_t byte = 0;
    bool skip_run =
        !search && is_wanted(search, view_browser_slice(browser, browser->cursor)->row, &byte);
    for (guint places = 0; view_progress(browser->progress, "searching, %u lines so far", places);
         places++) {
        ViewParagraph *paragraph = view_find_is_candidate(browser, candidates, place)
                                       ? view_paragraph_new(&display, place)
                                       : NULL;
        int count = paragraph ? (int)paragraph->rows->len : 0;
        skip_run &= paragraph != NULL;
        int index = direction > 0 ? 0 : count - 1;
        for (index = places ? index : (int)own + direction; index >= 0 && index < count;
             index += direction) {
            bool matches = is_wanted(search, paragraph->rows->pdata[index], &byte);
            if (matches && !skip_run)
                break;
            skip_run &= matches;
        }
        g_clear_pointer(&paragraph, view_paragraph_free);
        if (index >= 0 && index < count) {
            view_browser_remember_jump(browser);
            view_browser_select_byte(browser, place, (guint)index, byte);
            return true;
        }
        if (places && view_position_equal(view_position_of(place), view_position_of(first)))
            return false;
        if (!(direction > 0 ? ir_place_next : ir_place_previous)(&style, &place)) {
            place = (IrPlace){.op = browser->document.root};
            place = direction > 0 ? place : ir_place_op_end(&style, place);
            skip_run = false;
        }
    }
    return false;
}
