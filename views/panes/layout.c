#include "views/panes/layout.h"

#include "views/panes/ir.h"

enum {
    /* On a narrower screen the step list lies above the IR, which needs the width more. */
    WIDE_COLUMNS = 110,
    MAX_STEPS_COLUMNS = 52,
    MIN_STEPS_ROWS = 4,
    /* With less for the two of them, the source lies under the IR. */
    BESIDE_SOURCE_COLUMNS = 112,
    MIN_IR_ROWS = 9,
    BAR_ROWS = 3,
    DEFAULT_WIDTH = 80,
    DEFAULT_HEIGHT = 24,
};

ViewLayout *view_layout_new(Debugger *debugger, ViewOptions *options, ViewProgress *progress) {
    ViewLayout *layout = g_new(ViewLayout, 1);
    *layout =
        (ViewLayout){.debugger = debugger,
                     .options = options,
                     .panes = {[VIEW_PANE_STEPS] = view_steps_new(debugger, options, progress),
                               [VIEW_PANE_IR] = view_ir_new(debugger, options, progress),
                               [VIEW_PANE_SOURCE] = view_source_new(debugger),
                               [VIEW_PANE_REPORT] = view_report_new()},
                     .focus = VIEW_PANE_IR,
                     .width = DEFAULT_WIDTH,
                     .height = DEFAULT_HEIGHT};
    return layout;
}

void view_layout_free(ViewLayout *layout) {
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++)
        layout->panes[id]->ops->free(layout->panes[id]);
    g_clear_pointer(&layout->search, g_regex_unref);
    g_free(layout);
}

void view_layout_reset(ViewLayout *layout) {
    view_layout_close_report(layout);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++)
        layout->panes[id]->ops->reset(layout->panes[id]);
}

void view_layout_follow(ViewLayout *layout) {
    view_layout_arrange(layout);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++)
        if (layout->panes[id]->ops->follow)
            layout->panes[id]->ops->follow(layout->panes[id]);
    view_layout_link_source(layout);
}

void view_layout_link_source(ViewLayout *layout) {
    ViewSource *source = (ViewSource *)layout->panes[VIEW_PANE_SOURCE];
    ViewBrowser *browser = view_layout_browser(layout);
    view_layout_arrange(layout);
    if (history_failure(debugger_history(layout->debugger)))
        return;
    uint32_t chosen = view_source_take_choice(source);
    if (chosen)
        view_browser_select(browser, chosen, 0);
    if (layout->options->source != VIEW_OFF)
        view_source_show(source, browser->change->root, view_browser_target(browser).op);
    view_layout_arrange(layout);
    browser->source =
        view_layout_is_open(layout, VIEW_PANE_SOURCE) ? view_source_place(source) : (IrLocation){0};
}

bool view_layout_is_open(const ViewLayout *layout, ViewPaneId id) {
    if (id == VIEW_PANE_REPORT)
        return view_report_is_open(view_layout_report(layout));
    if (id == VIEW_PANE_SOURCE)
        return layout->options->source == VIEW_AUTO
                   ? view_source_has_met_front_end((ViewSource *)layout->panes[id])
                   : layout->options->source == VIEW_ON;
    return id != VIEW_PANE_STEPS || layout->options->steps;
}

static ViewRect whole_area(const ViewLayout *layout) {
    return (ViewRect){0, 1, layout->width,
                      MAX(layout->height - BAR_ROWS - layout->message_rows, 0)};
}

static void place_steps(const ViewLayout *layout, ViewRect *steps, ViewRect *rest) {
    bool focused = layout->focus == VIEW_PANE_STEPS;
    if (rest->width >= WIDE_COLUMNS) {
        *steps = *rest;
        steps->width = MIN(rest->width * 3 / 10, MAX_STEPS_COLUMNS);
        rest->x = steps->width + 1;
        rest->width -= rest->x;
    } else if (focused || (!view_layout_is_open(layout, VIEW_PANE_REPORT) &&
                           rest->height > 3 * MIN_STEPS_ROWS)) {
        *steps = *rest;
        steps->height =
            focused ? rest->height / 2 : MAX((layout->height - BAR_ROWS) / 4, MIN_STEPS_ROWS);
        rest->y += steps->height;
        rest->height -= steps->height;
    }
}

static void place_source(const ViewLayout *layout, ViewRect *source, ViewRect *rest) {
    bool focused = layout->focus == VIEW_PANE_SOURCE;
    if (rest->width >= BESIDE_SOURCE_COLUMNS) {
        *source = *rest;
        source->width = rest->width * 2 / 5;
        rest->width -= source->width + 1;
        source->x = rest->x + rest->width + 1;
    } else if (focused || rest->height * 3 / 4 >= MIN_IR_ROWS) {
        *source = *rest;
        source->height = focused ? rest->height / 2 : rest->height / 4;
        rest->height -= source->height;
        source->y += rest->height;
    }
}

static void place(const ViewLayout *layout, ViewRect *rects) {
    ViewRect rest = whole_area(layout);
    if (layout->options->zoom) {
        rects[layout->focus] = rest;
        return;
    }
    if (view_layout_is_open(layout, VIEW_PANE_REPORT)) {
        int most = rest.height * (layout->focus == VIEW_PANE_REPORT ? 3 : 2) / 5;
        int height =
            MIN(view_report_height(view_layout_report(layout), MAX(rest.width, 1)) + 1, most);
        rest.height -= height;
        rects[VIEW_PANE_REPORT] = (ViewRect){0, rest.y + rest.height, rest.width, height};
    }
    if (layout->options->steps)
        place_steps(layout, &rects[VIEW_PANE_STEPS], &rest);
    if (view_layout_is_open(layout, VIEW_PANE_SOURCE))
        place_source(layout, &rects[VIEW_PANE_SOURCE], &rest);
    rects[VIEW_PANE_IR] = rest;
}

void view_layout_arrange(ViewLayout *layout) {
    if (!view_layout_is_open(layout, layout->focus))
        layout->focus = VIEW_PANE_IR;
    ViewRect rects[VIEW_PANE_COUNT] = {0};
    place(layout, rects);
    for (ViewPaneId id = 0; id < VIEW_PANE_COUNT; id++) {
        ViewPane *pane = layout->panes[id];
        ViewRect rect = rects[id].height ? rects[id] : whole_area(layout);
        pane->rect = rects[id];
        pane->body = (ViewRect){rect.x, rect.y + 1, MAX(rect.width, 1), MAX(rect.height - 1, 1)};
        pane->focused = id == layout->focus;
    }
}

void view_layout_close_report(ViewLayout *layout) {
    view_report_clear(view_layout_report(layout));
    if (layout->focus == VIEW_PANE_REPORT) {
        layout->focus = VIEW_PANE_IR;
        layout->options->zoom = false;
    }
}

static bool go_to_op(ViewLayout *layout, int64_t step, uint32_t op, GError **error) {
    Debugger *debugger = layout->debugger;
    if (step >= history_step_count(debugger_history(debugger)) || (step == HISTORY_NONE && !op))
        return error_fail(error, "this line leads nowhere");
    view_browser_remember_jump(view_layout_browser(layout));
    layout->options->zoom = false;
    if (step != HISTORY_NONE && step != debugger_step(debugger)->number &&
        !debugger_seek(debugger, step, HISTORY_NONE))
        return false;
    view_layout_arrange(layout);
    if (op)
        view_browser_select(view_layout_browser(layout), op, 0);
    return true;
}

bool view_layout_go_to(ViewLayout *layout, ViewLink link, GError **error) {
    switch (link.kind) {
    case VIEW_LINK_OP:
        return go_to_op(layout, link.step, link.op, error);
    case VIEW_LINK_DIFF:
        view_browser_remember_jump(view_layout_browser(layout));
        return debugger_seek(layout->debugger, link.step, link.base);
    case VIEW_LINK_IR:
        layout->focus = VIEW_PANE_IR;
        return true;
    default:
        return true;
    }
}
