#include "views/batch.h"

#include "ir/escape.h"
#include "views/panes/browser.h"
#include "views/commands/commands.h"
#include "views/panes/report.h"
#include "views/panes/status.h"

enum { UNLIMITED_COLUMNS = 1 << 28 };

static void print_text(const char *safe) {
    g_autoptr(GString) text = g_string_new("");
    view_text_spell(text, ir_slice(safe), !g_get_charset(NULL));
    puts(g_strchomp(text->str));
}

void view_batch_print(const GPtrArray *lines) {
    for (guint i = 0; i < lines->len; i++)
        print_text(((const ViewLine *)lines->pdata[i])->text->str);
}

static void print_report(const HistoryReport *report) {
    for (guint i = 0; report && i < report->lines->len; i++)
        print_text(history_report_line(report, i)->text);
}

static void list_place(const ViewPage *page, IrPlace place, bool only_changes,
                       HistoryReport *report) {
    ViewPassage *passage = view_passage_new(page, place);
    bool has_remarks = false;
    for (guint i = 0; i < passage->rows->len; i++) {
        const ViewRow *row = passage->rows->pdata[i];
        has_remarks |= row->remark && row->node;
    }
    for (guint i = 0; i < passage->strips->len; i++) {
        const ViewStrip *strip = view_passage_strip(passage, i);
        const ViewRow *row = strip->now.row;
        if (only_changes && !has_remarks && row->change == IR_SAME && !row->remark)
            continue;
        g_autoptr(ViewLine) line = view_line_new();
        view_strip_draw(page, strip, &(ViewLights){0}, line);
        history_report_add(report, HISTORY_NONE, row->node, "%s", line->text->str + 1);
    }
    view_passage_free(passage);
}

HistoryReport *view_batch_listing(ViewSession *session, ViewListing listing) {
    ViewBrowser *browser = session->browser;
    ViewPage page = browser->document.page;
    page.width = UNLIMITED_COLUMNS;
    page.wrap = page.split = false;
    page.diff.max_erased_rows = 0;
    HistoryReport *report = history_report_new();
    if (listing == VIEW_LIST_CURSOR) {
        list_place(&page, view_document_place(&browser->document, browser->cursor), false, report);
        return report;
    }
    g_autoptr(GHashTable) wanted =
        listing == VIEW_LIST_CHANGES ? view_browser_suspects(session) : NULL;
    IrPlace place = {.op = browser->document.root};
    do
        if (view_browser_is_suspect(browser, wanted, place))
            list_place(&page, place, listing == VIEW_LIST_CHANGES, report);
    while (ir_place_next(page.style, &place) && view_pulse(session, "listing"));
    return report;
}

void view_batch_flush(ViewSession *session, bool travelled) {
    if (travelled) {
        g_autoptr(ViewLine) line = view_line_new();
        view_status_step(session, line, 0);
        view_line_add(line, VIEW_PLAIN, "  [%s]",
                      session->step.result == HISTORY_CRASHED
                          ? "crashed"
                          : history_verdict_word(session->step.verdict));
        g_autoptr(HistoryReport) changes = view_batch_listing(session, VIEW_LIST_CHANGES);
        view_rest(session);
        print_text(line->text->str);
        print_report(changes);
    }
    if (session->message->len) {
        g_autoptr(GString) safe = g_string_new("");
        ir_escape_append_lines(safe, ir_slice(session->message->str));
        print_text(safe->str);
    }
    view_hush(session);
    print_report(view_report_take_news(session));
    fflush(stdout);
}

static bool run_line(ViewSession *session, const char *line, GError **error) {
    bool done = view_execute(session, line, 0, error);
    view_take_signals(session);
    /* Ctrl-C stops one command, as on the screen. */
    session->interrupted = session->quitting;
    return done;
}

bool view_batch_run(ViewSession *session, char *const *commands, GError **error) {
    view_batch_flush(session, false);
    bool done = true;
    for (; *commands && done && !session->quitting; commands++)
        done = run_line(session, *commands, error);
    return done;
}
