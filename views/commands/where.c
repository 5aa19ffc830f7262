/* `where`: what the step on show lies in, innermost first, as gdb's `bt` lists frames. */
#include "views/commands/table.h"

#include "history/store/calls.h"
#include "history/store/transforms.h"
#include "views/panes/status.h"

#include <inttypes.h>

typedef struct {
    History *history;
    HistoryReport *report;
    unsigned depth;
} Stack;

static void add_step(Stack *stack, const HistoryStep *step) {
    g_autoptr(ViewLine) title = view_line_new();
    view_status_step(step, title, 0);
    history_report_add(stack->report, step->number, step->op, "#%-2u %s", stack->depth++,
                       title->text->str);
    g_auto(HistoryCxxLine) line = {0};
    if (!history_line_behind(stack->history, step->number, 0, &line))
        return;
    g_autofree char *place = history_cxx_line_text(&line);
    history_report_add(stack->report, step->number, step->op, "    at %s", place);
}

static char *frame_title(const HistoryFrame *frame) {
    switch (frame->kind) {
    case WIRE_FRAME_RUN:
        return g_strdup_printf("run %u%s%s", frame->run, *frame->name ? " of " : "", frame->name);
    case WIRE_FRAME_AUXILIARY:
        return g_strdup("run on auxiliary IR");
    case WIRE_FRAME_PASS:
        return g_strconcat("pass ", frame->name, NULL);
    case WIRE_FRAME_CONVERSION:
        return g_strconcat(frame->name, " conversion", NULL);
    case WIRE_FRAME_TRANSFORM:
    case WIRE_FRAME_TRANSLATION:
        return g_strdup(frame->name);
    default:
        return g_strconcat(history_frame_word(frame->kind), " driver", NULL);
    }
}

/* It leads to the frame's first step. */
static void add_frame(Stack *stack, const HistoryFrame *frame) {
    g_autofree char *title = frame_title(frame);
    const char *op = frame->kind == WIRE_FRAME_RUN ? "" : frame->op_name;
    history_report_add(stack->report, frame->first_step, frame->op,
                       "#%-2u %s%s%s%s%s, from step %" PRId64, stack->depth++, title,
                       *op ? " on " : "", op, *frame->symbol ? " @" : "", frame->symbol,
                       frame->first_step);
    HistoryTransform transform;
    if (frame->kind == WIRE_FRAME_TRANSFORM &&
        history_transform(stack->history, frame->id, &transform) && transform.location.line)
        history_report_add(stack->report, frame->first_step, 0, "    at %s:%u",
                           transform.location.file, transform.location.line);
}

bool view_do_where(ViewContext *context, G_GNUC_UNUSED const ViewCall *call,
                   G_GNUC_UNUSED GError **error) {
    if (view_show_backtrace(context))
        return true;
    Stack stack = {debugger_history(context->debugger), history_report_new(), 0};
    HistoryStep step = *debugger_step(context->debugger);
    HistoryFrame frame = step.frame;
    do
        add_step(&stack, &step);
    while (history_step(stack.history, step.parent, &step));
    do
        add_frame(&stack, &frame);
    while (frame.parent && history_frame(stack.history, frame.parent, &frame));
    view_show_report(context, "Where this step is", stack.report, 0);
    return true;
}
