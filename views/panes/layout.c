/* Shares the screen among the panes, and puts it together. */
#include "views/panes/pane.h"
#include "views/panes/report.h"
#include "views/panes/status.h"

enum {
    /* On a narrower screen the step list lies above the IR, which needs the width more. */
    WIDE_COLUMNS = 110,
    MAX_STEPS_COLUMNS = 52,
    MIN_STEPS_ROWS = 4,
    BAR_ROWS = 3,
};

const ViewPane *view_pane(ViewPaneId id) {
    static const ViewPane *const panes[] = {&view_pane_steps, &view_pane_ir, &view_pane_report};
    return panes[id];
}

static ViewRect whole_area(const ViewSession *session) {
    return (ViewRect){0, 1, session->width,
                      MAX(session->height - BAR_ROWS - session->message_rows, 0)};
}

static void place_steps(ViewSession *session, ViewRect *rest) {
    ViewRect *steps = &session->rects[VIEW_PANE_STEPS];
    bool focused = session->focus == VIEW_PANE_STEPS;
    if (rest->width >= WIDE_COLUMNS) {
        *steps = *rest;
        steps->width = MIN(rest->width * 3 / 10, MAX_STEPS_COLUMNS);
        rest->x = steps->width + 1;
        rest->width -= rest->x;
    } else if (focused || (!view_report_is_open(session) && rest->height > 3 * MIN_STEPS_ROWS)) {
        *steps = *rest;
        steps->height =
            focused ? rest->height / 2 : MAX((session->height - BAR_ROWS) / 4, MIN_STEPS_ROWS);
        rest->y += steps->height;
        rest->height -= steps->height;
    }
}

void view_arrange(ViewSession *session) {
    memset(session->rects, 0, sizeof session->rects);
    if (session->focus == VIEW_PANE_STEPS && !session->options.steps)
        session->focus = VIEW_PANE_IR;
    ViewRect rest = whole_area(session);
    if (session->options.zoom) {
        session->rects[session->focus] = rest;
        return;
    }
    if (view_report_is_open(session)) {
        int most = rest.height * (session->focus == VIEW_PANE_REPORT ? 3 : 2) / 5;
        int height = MIN(view_report_height(session) + 1, most);
        rest.height -= height;
        session->rects[VIEW_PANE_REPORT] = (ViewRect){0, rest.y + rest.height, rest.width, height};
    }
    if (session->options.steps)
        place_steps(session, &rest);
    session->rects[VIEW_PANE_IR] = rest;
}

ViewRect view_body(const ViewSession *session, ViewPaneId id) {
    ViewRect rect = session->rects[id].height ? session->rects[id] : whole_area(session);
    return (ViewRect){rect.x, rect.y + 1, MAX(rect.width, 1), MAX(rect.height - 1, 1)};
}

static void draw_title(ViewSession *session, GPtrArray *canvas, ViewPaneId id) {
    ViewRect rect = session->rects[id];
    g_autoptr(ViewLine) left = view_line_new();
    g_autoptr(ViewLine) right = view_line_new();
    view_line_add(left, VIEW_PLAIN, " ");
    view_line_add(right, VIEW_PLAIN, " ");
    view_pane(id)->title(session, left, right);
    view_line_add(left, VIEW_PLAIN, " ");
    if (session->focus == id) {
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

static void draw_pane(ViewSession *session, GPtrArray *canvas, ViewPaneId id) {
    ViewRect rect = session->rects[id];
    if (rect.height == 0)
        return;
    for (int row = 0; rect.x > 0 && row < rect.height; row++) {
        g_autoptr(ViewLine) border = view_line_new();
        view_line_repeat(border, VIEW_DIM, row ? "│" : "┬", 1);
        view_canvas_put(canvas, (ViewRect){rect.x - 1, rect.y, 1, rect.height}, row, border);
    }
    draw_title(session, canvas, id);
    if (rect.height > 1)
        view_pane(id)->draw(session, canvas, view_body(session, id));
}

void view_wrap(GPtrArray *lines, ViewRole role, const char *text, int columns) {
    g_auto(GStrv) parts = g_strsplit(text, "\n", -1);
    for (char **part = parts; *part; part++) {
        g_autoptr(ViewLine) whole = view_line_new();
        view_line_add_slice(whole, role, ir_slice(*part));
        for (size_t start = 0, end; start < whole->text->len; start = end) {
            end = view_line_break(whole, start, columns);
            view_line_copy(view_lines_add(lines), whole, start, end);
        }
    }
}

static GPtrArray *message_lines(ViewSession *session) {
    GPtrArray *lines = view_lines_new();
    if (session->progress)
        view_line_add(view_lines_add(lines), VIEW_HEADING, "%s… %s", session->progress,
                      session->interrupted ? "stopping" : "Ctrl-C stops");
    else
        view_wrap(lines, session->message_is_error ? VIEW_ERROR : VIEW_PLAIN, session->message->str,
                  session->width);
    if (lines->len == 0)
        view_status_hints(session, view_lines_add(lines));
    return lines;
}

static void replace_row(ViewSession *session, GPtrArray *canvas, int row, const ViewLine *line) {
    if (row < 0)
        return;
    g_autoptr(ViewLine) copy = view_line_new();
    view_line_copy(copy, line, 0, SIZE_MAX);
    view_canvas_put(canvas, (ViewRect){0, row, session->width, 1}, 0, copy);
}

GPtrArray *view_compose(ViewSession *session, const GPtrArray *footer) {
    g_autoptr(GPtrArray) message = footer ? NULL : message_lines(session);
    session->message_rows = message ? MIN((int)message->len - 1, session->height / 2) : 0;
    view_report_update(session);
    view_arrange(session);
    GPtrArray *canvas = view_lines_new();
    g_autoptr(ViewLine) top = view_line_new();
    view_status_bar(session, top);
    replace_row(session, canvas, 0, top);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++)
        draw_pane(session, canvas, id);

    footer = footer ? footer : message;
    int first = session->height - (int)footer->len;
    g_autoptr(ViewLine) step = view_line_new();
    view_status_step(session, step, session->width);
    view_line_accent(step, 0, SIZE_MAX, VIEW_BAR);
    replace_row(session, canvas, first - 1, step);
    for (guint i = 0; i < footer->len; i++)
        replace_row(session, canvas, first + (int)i, footer->pdata[i]);
    return canvas;
}
