#include "views/panes/compose.h"

#include "views/panes/status.h"

static void draw_title(ViewPane *pane, GPtrArray *canvas) {
    ViewRect rect = pane->rect;
    g_autoptr(ViewLine) left = view_line_new();
    g_autoptr(ViewLine) right = view_line_new();
    view_line_add(left, VIEW_PLAIN, " ");
    view_line_add(right, VIEW_PLAIN, " ");
    pane->ops->title(pane, left, right);
    view_line_add(left, VIEW_PLAIN, " ");
    if (pane->focused) {
        view_line_paint(left, 0, SIZE_MAX, VIEW_HEADING);
        view_line_accent(left, 0, SIZE_MAX, VIEW_SELECTED);
    }
    view_line_fit(right, right->text->len == 1 ? 0 : view_line_width(right) + 1);
    int room = MAX(rect.width - view_line_width(right) - 2, rect.width / 3);
    view_line_fit(left, MIN(view_line_width(left), room));

    g_autoptr(ViewLine) line = view_line_new();
    view_line_repeat(line, VIEW_DIM, "─", 1);
    view_line_copy(line, left, 0, SIZE_MAX);
    view_line_repeat(line, VIEW_DIM, "─", room - view_line_width(left));
    view_line_copy(line, right, 0, SIZE_MAX);
    view_line_repeat(line, VIEW_DIM, "─", 1);
    view_canvas_put(canvas, rect, 0, line);
}

static void draw_pane(ViewPane *pane, GPtrArray *canvas, const GRegex *search) {
    ViewRect rect = pane->rect;
    if (rect.height == 0)
        return;
    const char *corner = rect.y > 1 ? "├" : "┬";
    for (int row = 0; rect.x > 0 && row < rect.height; row++) {
        g_autoptr(ViewLine) border = view_line_new();
        view_line_repeat(border, VIEW_DIM, row ? "│" : corner, 1);
        view_canvas_put(canvas, (ViewRect){rect.x - 1, rect.y, 1, rect.height}, row, border);
    }
    draw_title(pane, canvas);
    if (rect.height > 1)
        pane->ops->draw(pane, canvas, search);
}

static void replace_row(const ViewLayout *layout, GPtrArray *canvas, int row,
                        const ViewLine *line) {
    if (row < 0)
        return;
    g_autoptr(ViewLine) copy = view_line_new();
    view_line_copy(copy, line, 0, SIZE_MAX);
    view_canvas_put(canvas, (ViewRect){0, row, layout->width, 1}, 0, copy);
}

static GPtrArray *compose(ViewLayout *layout, const GPtrArray *footer, int message_rows) {
    Debugger *debugger = layout->debugger;
    ViewBrowser *browser = view_layout_browser(layout);
    ViewReport *report = view_layout_report(layout);
    layout->message_rows = message_rows;
    view_layout_link_source(layout);
    if (view_report_maker(report))
        view_report_update(report, debugger_step(debugger)->number,
                           view_browser_target(browser).op->node.id);
    view_layout_arrange(layout);
    GPtrArray *canvas = view_lines_new();
    g_autoptr(ViewLine) top = view_line_new();
    view_status_bar(debugger, browser->diagnostics.invalid_since, top, layout->width);
    replace_row(layout, canvas, 0, top);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++)
        draw_pane(layout->panes[id], canvas, layout->search);

    int first = layout->height - (int)footer->len;
    g_autoptr(ViewLine) step = view_line_new();
    view_status_step(debugger_step(debugger), step, layout->width);
    view_line_accent(step, 0, SIZE_MAX, VIEW_BAR);
    replace_row(layout, canvas, first - 1, step);
    for (guint i = 0; i < footer->len; i++)
        replace_row(layout, canvas, first + (int)i, footer->pdata[i]);
    return canvas;
}

GPtrArray *view_compose_with_footer(ViewLayout *layout, const GPtrArray *footer) {
    return compose(layout, footer, 0);
}

static void add_hints(const ViewLayout *layout, const ViewKeys *keys, ViewLine *line) {
    for (const char *const *command = layout->panes[layout->focus]->ops->hints; *command;
         command++) {
        const char *key = view_keys_first(keys, *command);
        const char *space = strrchr(*command, ' ');
        bool quits =
            !view_layout_is_open(layout, VIEW_PANE_REPORT) && g_str_equal(*command, "close");
        const char *word = space ? space + 1 : *command;
        word = quits ? "quit" : word;
        if (!key || view_line_width(line) + (int)(strlen(key) + strlen(word)) + 3 > layout->width)
            continue;
        view_line_add(line, VIEW_HEADING, " %s", key);
        view_line_add(line, VIEW_DIM, " %s ", word);
    }
}

GPtrArray *view_compose(ViewLayout *layout, const ViewProgress *progress,
                        const ViewConsole *console, const ViewKeys *keys) {
    g_autoptr(GPtrArray) lines = view_lines_new();
    if (progress->text)
        view_line_add(view_lines_add(lines), VIEW_HEADING, "%s… %s", progress->text,
                      view_is_interrupted(progress) ? "stopping" : "Ctrl-C stops");
    else
        view_wrap(lines, console->message_is_error ? VIEW_ERROR : VIEW_PLAIN, console->message->str,
                  layout->width);
    if (lines->len == 0)
        add_hints(layout, keys, view_lines_add(lines));
    return compose(layout, lines, MIN((int)lines->len - 1, layout->height / 2));
}
