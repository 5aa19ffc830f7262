#include "views/panes/out_of_view.h"

static ViewPosition shown_at(const ViewBrowser *browser, guint index) {
    return g_array_index(browser->shown, ViewPosition, index);
}

static IrPlace place_at(const ViewBrowser *browser, guint index) {
    return view_document_place(&browser->document, shown_at(browser, index));
}

static bool is_erased(ViewBrowser *browser, guint index) {
    return view_browser_slice(browser, shown_at(browser, index))->row->change == IR_ERASED;
}

/* The same place in the older IR. False if it is new, or has moved. */
static bool find_older(const IrDiff *diff, IrPlace place, IrPlace *older) {
    *older = place;
    if (!place.op)
        return (older->block = ir_block(diff->before, place.block->node.id)) != NULL;
    older->op = ir_op(diff->before, place.op->node.id);
    return ir_diff_has_stayed(diff, place.op);
}

static bool find_older_line(ViewBrowser *browser, guint index, IrPlace *older) {
    const IrDiff *diff = &browser->change->diff;
    const ViewRow *row = view_browser_slice(browser, shown_at(browser, index))->row;
    if (row->change != IR_ERASED)
        return find_older(diff, place_at(browser, index), older);
    const char *text = row->text->text->str;
    *older =
        (IrPlace){.op = ir_op(diff->before, row->node), .block = ir_block(diff->before, row->node)};
    if (older->op && text[strspn(text, " ")] == '}')
        *older = ir_place_op_end(&browser->style, *older);
    return older->op || older->block;
}

/* Erased rows follow the last op that stayed. So with only new lines in view, those before the next
 * such op are above. */
static ViewOutOfView count_erased(ViewBrowser *browser) {
    const IrTally *erased = browser->erased;
    const IrStyle *style = &browser->style;
    guint first = 0;
    guint last = browser->shown->len - 1;
    IrPlace top;
    while (first <= last && !find_older_line(browser, first, &top))
        first++;
    IrPlace bottom = place_at(browser, last);
    if (first > last) {
        while (!find_older(&browser->change->diff, bottom, &top))
            if (!ir_place_next(style, &bottom))
                return (ViewOutOfView){0};
        bottom = top;
    } else {
        while (!find_older_line(browser, last, &bottom))
            last--;
    }
    size_t through = ir_tally_before(erased, style, bottom, true);
    return (ViewOutOfView){ir_tally_before(erased, style, top, false),
                           ir_tally_size(erased) - through};
}

ViewOutOfView view_out_of_view(ViewBrowser *browser) {
    if (!browser->erased) {
        browser->erased = ir_tally_new();
        browser->others = ir_tally_new();
        ir_diff_tally(&browser->change->diff, browser->change->nodes, browser->erased,
                      browser->others);
    }
    view_browser_list_shown(browser);
    ViewOutOfView counts =
        ir_tally_size(browser->erased) ? count_erased(browser) : (ViewOutOfView){0};
    const IrTally *others = browser->others;
    IrPlace bottom = place_at(browser, browser->shown->len - 1);
    counts.above +=
        ir_tally_before(others, &browser->style, place_at(browser, 0), is_erased(browser, 0));
    counts.below += ir_tally_size(others) - ir_tally_before(others, &browser->style, bottom, true);
    return counts;
}
