#include "views/commands/output.h"

#include "history/explain/mid_pass.h"
#include "ir/escape.h"
#include "views/panes/find.h"
#include "views/panes/status.h"

enum { UNLIMITED_COLUMNS = 1 << 28 };

static void print_text(const char *safe) {
    g_autoptr(GString) text = g_string_new("");
    view_text_spell(text, ir_slice(safe), !g_get_charset(NULL));
    puts(g_strchomp(text->str));
}

void view_output_lines(const GPtrArray *lines) {
    for (guint i = 0; i < lines->len; i++)
        print_text(((const ViewLine *)lines->pdata[i])->text->str);
}

static void print_report(const HistoryReport *report) {
    for (guint i = 0; report && i < report->lines->len; i++)
        print_text(history_report_line(report, i)->text);
}

static void list_place(const ViewDisplay *display, IrPlace place, bool only_changes,
                       HistoryReport *report) {
    ViewParagraph *paragraph = view_paragraph_new(display, place);
    bool has_diagnostics = false;
    for (guint i = 0; i < paragraph->rows->len; i++) {
        const ViewRow *row = paragraph->rows->pdata[i];
        has_diagnostics |= row->sign && row->node;
    }
    for (guint i = 0; i < paragraph->lines->len; i++) {
        const ViewScreenLine *screen_line = view_paragraph_line(paragraph, i);
        const ViewRow *row = screen_line->now.row;
        if (only_changes && !has_diagnostics && row->change == IR_SAME && !row->sign)
            continue;
        g_autoptr(ViewLine) line = view_line_new();
        view_screen_line_draw(display, screen_line, &(ViewHighlights){0}, line);
        history_report_add(report, HISTORY_NONE, row->node, "%s", line->text->str + 1);
    }
    view_paragraph_free(paragraph);
}

HistoryReport *view_output_listing(ViewBrowser *browser, ViewListing listing) {
    ViewDisplay display = browser->document.display;
    display.width = UNLIMITED_COLUMNS;
    display.wrap = display.split = false;
    display.diff.max_erased_rows = 0;
    HistoryReport *report = history_report_new();
    if (listing == VIEW_LIST_CURSOR) {
        list_place(&display, view_document_place(&browser->document, browser->cursor), false,
                   report);
        return report;
    }
    g_autoptr(GHashTable) wanted =
        listing == VIEW_LIST_CHANGES ? view_find_candidates(browser) : NULL;
    IrPlace place = {.op = browser->document.root};
    do
        if (view_find_is_candidate(browser, wanted, place))
            list_place(&display, place, listing == VIEW_LIST_CHANGES, report);
    while (ir_place_next(display.style, &place) && view_progress(browser->progress, "listing"));
    return report;
}

static const char *verdict_word(const Debugger *debugger) {
    const HistoryStep *step = debugger_step(debugger);
    if (step->result == HISTORY_CRASHED)
        return "crashed";
    return mid_pass_at(debugger_history(debugger), debugger_findings(debugger), step)
               ? "mid-pass"
               : history_verdict_word(step->verdict);
}

void view_output_flush(ViewContext *context, bool travelled) {
    if (travelled) {
        g_autoptr(ViewLine) line = view_line_new();
        view_status_step(debugger_step(context->debugger), line, 0);
        view_line_add(line, VIEW_PLAIN, "  [%s]", verdict_word(context->debugger));
        g_autoptr(HistoryReport) changes =
            view_output_listing(view_layout_browser(context->layout), VIEW_LIST_CHANGES);
        view_progress_end(context->progress);
        print_text(line->text->str);
        print_report(changes);
    }
    if (context->console->message->len) {
        g_autoptr(GString) safe = g_string_new("");
        ir_escape_append_lines(safe, ir_slice(context->console->message->str));
        print_text(safe->str);
    }
    view_clear_message(context->console);
    print_report(view_report_take_new(view_layout_report(context->layout)));
    fflush(stdout);
}
