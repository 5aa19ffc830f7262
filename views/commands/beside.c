/* Shows the IR beside that of another recording, and moves through both, pass by pass. */
#include "views/commands/beside.h"

#include "debugger/questions/differences.h"
#include "views/answers/renderers.h"
#include "views/commands/table.h"

struct ViewBeside {
    History *other;
    ComparePipelines *pipelines;
    const ComparePass *pass; /* the one on show */
    int64_t step;            /* that the screen was at when `pass` was chosen */
};

void view_beside_free(ViewBeside *beside) {
    if (!beside)
        return;
    compare_pipelines_free(beside->pipelines);
    history_close(beside->other);
    g_free(beside);
}

/* The pass in which the first recording made `step`. */
static const ComparePass *pass_holding(const ViewBeside *beside, int64_t step) {
    const ComparePass *best = compare_find_pass(beside->pipelines, 0);
    const ComparePass *pass;
    for (int64_t number = 1; (pass = compare_find_pass(beside->pipelines, number)); number++)
        if (pass->steps[0] >= step && (best->steps[0] < step || pass->steps[0] < best->steps[0]))
            best = pass;
    return best;
}

static HistoryReport *make_report(void *data) {
    ViewContext *context = data;
    ViewBeside *beside = context->beside;
    int64_t step = debugger_step(context->debugger)->number;
    if (step != beside->step)
        beside->pass = pass_holding(beside, step);
    beside->step = step;
    g_autoptr(json_t) rows = differences_of_ir(beside->pipelines, beside->pass);
    g_autoptr(json_t) about = DATA(FIELD("a", history_path(debugger_history(context->debugger))),
                                   FIELD("b", history_path(beside->other)),
                                   FIELD("pass", differences_name_pass(beside->pass)));
    g_auto(ViewText) text = {.columns = context->layout->width - 1};
    view_text_render(&text, view_render_side_by_side, rows, about);
    return g_steal_pointer(&text.report);
}

static void show(ViewContext *context) {
    view_layout_close_report(context->layout);
    view_follow_report(context, "Side by side: ) and ( go to the next pass and back", make_report,
                       VIEW_REPORT_WIDE);
    if (!context->console->screen)
        return;
    context->layout->focus = VIEW_PANE_REPORT;
    context->options->zoom = true;
}

static bool do_beside(ViewContext *context, const ViewCall *call, GError **error) {
    g_autofree char *path = view_file_name(call->rest);
    History *history = debugger_history(context->debugger);
    g_autoptr(History) other = history_open(path, error);
    g_autoptr(ComparePipelines) pipelines =
        other ? compare_pipelines(history, other, view_as_progress(context->progress)) : NULL;
    if (!pipelines)
        return other && history_check(other, error) && error_fail(error, "interrupted");
    for (int side = 0; side < 2; side++)
        history_cursor_set_progress(pipelines->cursors[side], (Progress){0});
    view_beside_free(context->beside);
    context->beside = g_new(ViewBeside, 1);
    *context->beside =
        (ViewBeside){g_steal_pointer(&other), g_steal_pointer(&pipelines), .step = HISTORY_NONE};
    show(context);
    return true;
}

static bool changes_ir(const ComparePass *pass) {
    return pass->sides[0] || pass->sides[1]
               ? compare_pass_has_changes(pass)
               : pass->change != COMPARE_SAME || pass == pass->run->passes->pdata[0];
}

static bool do_move(ViewContext *context, const ViewCall *call, GError **error) {
    ViewBeside *beside = context->beside;
    if (!beside)
        return error_fail(error, "first choose the other recording: beside OTHER-REC");
    if (beside->step != debugger_step(context->debugger)->number)
        beside->pass = pass_holding(beside, debugger_step(context->debugger)->number);
    const ComparePass *start = beside->pass;
    const ComparePass *pass = start;
    for (int left = call->count;
         left && (pass = compare_find_pass(beside->pipelines,
                                           (int64_t)pass->number + call->command->variant));) {
        left -= changes_ir(pass);
        beside->pass = changes_ir(pass) ? pass : beside->pass;
    }
    if (beside->pass == start)
        return error_fail(error, "no %s pass changes the IR",
                          call->command->variant > 0 ? "later" : "earlier");
    if (beside->pass->steps[0] != HISTORY_NONE)
        debugger_seek(context->debugger, beside->pass->steps[0], HISTORY_NONE);
    beside->step = debugger_step(context->debugger)->number;
    show(context);
    return true;
}

// clang-format off
const ViewCommand view_beside_commands[] = {
    {"beside", "OTHER-REC", "Show the IR beside that of another recording", do_beside, .flags = VIEW_TAKES_FILE | VIEW_NEEDS_WORDS, .group = "Side by side"},
    {"beside-next", "[N]", "Move both to the next pass that changes the IR", do_move, 1, .flags = VIEW_COUNTS},
    {"beside-previous", "[N]", "Move both to the one before", do_move, -1, .flags = VIEW_COUNTS},
    {0},
};
// clang-format on
