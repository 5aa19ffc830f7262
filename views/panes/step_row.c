#include "views/panes/step_row.h"

#include "history/explain/mid_pass.h"
#include "history/store/bookmarks.h"
#include "history/store/transforms.h"
#include "views/listing/names.h"

#include <inttypes.h>

enum { MAX_NESTING_SHOWN = 8 };

static int headings_above(const ViewTree *tree, uint32_t id) {
    int count = 0;
    for (HistoryFrame frame = {.parent = id};
         frame.parent && history_frame(tree->history, frame.parent, &frame);)
        count += view_tree_has_heading(tree, &frame);
    return count;
}

/* The gravest sign that the steps in [first, end) have earned. */
static void add_sign(const Debugger *debugger, int64_t first, int64_t end, const HistoryStep *step,
                     ViewLine *line) {
    const GPtrArray *findings = debugger_findings(debugger);
    bool is_mid_pass = step && mid_pass_at(debugger_history(debugger), findings, step);
    bool error = step && ((step->verdict == WIRE_INVALID && !is_mid_pass) ||
                          step->result == HISTORY_CRASHED);
    bool warning = false;
    bool noted = false;
    const GArray *bookmarks = debugger_bookmarks(debugger);
    for (guint i = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        int64_t anchor = history_finding_anchor(finding);
        *(finding->is_error ? &error : &warning) |= anchor >= first && anchor < end;
    }
    for (guint i = 0; i < bookmarks->len; i++) {
        int64_t at = g_array_index(bookmarks, HistoryBookmark, i).step;
        noted |= at >= first && at < end;
    }
    if (error || warning)
        view_line_add(line, error ? VIEW_ERROR : VIEW_WARNING, error ? "✗" : "!");
    else if (step && step->result == HISTORY_ROLLED_BACK)
        view_line_add(line, VIEW_MARKED, "↩");
    else if (is_mid_pass && !noted)
        view_line_add(line, VIEW_DIM, "…");
    else
        view_line_add(line, VIEW_NOTE, noted ? "•" : " ");
}

static int number_columns(const ViewTree *tree) {
    return g_snprintf(NULL, 0, "%" PRId64, history_step_count(tree->history) - 1);
}

static void describe_transform(History *history, uint32_t frame, ViewLine *line) {
    HistoryTransform transform;
    if (!history_transform(history, frame, &transform))
        return;
    const char *dot = strrchr(transform.frame.name, '.');
    view_line_add(line, VIEW_HEADING, "%s", dot ? dot + 1 : transform.frame.name);
    view_line_add(line, VIEW_DIM, " line %u", transform.location.line);
    if (*transform.silenceable_failure)
        view_line_add(line, VIEW_WARNING, ", silenceable failure");
}

static void describe_heading(const Debugger *debugger, const ViewTree *tree,
                             const HistoryFrame *frame, ViewLine *line) {
    bool folded = view_tree_is_folded(tree, frame);
    int64_t end = view_tree_frame_end(tree, frame);
    add_sign(debugger, frame->first_step, folded ? end : 0, NULL, line);
    view_line_repeat(line, VIEW_PLAIN, " ",
                     number_columns(tree) + 1 + headings_above(tree, frame->parent));
    view_line_add(line, VIEW_DIM, folded ? "▸ " : "▾ ");
    if (frame->kind == WIRE_FRAME_PASS)
        view_line_add(line, VIEW_HEADING, "%s", frame->name);
    else if (frame->kind == WIRE_FRAME_TRANSFORM)
        describe_transform(tree->history, frame->id, line);
    else if (frame->kind == WIRE_FRAME_CONVERSION)
        view_line_add(line, VIEW_DIM, "%s conversion", frame->name);
    else
        view_line_add(line, VIEW_DIM, "%s", history_frame_kind(frame->kind)->title);
    if (*frame->symbol)
        view_line_add(line, VIEW_SYMBOL, " @%s", frame->symbol);
    if (frame->outcome == WIRE_OUTCOME_FAILURE)
        view_line_add(line, VIEW_ERROR,
                      frame->kind == WIRE_FRAME_GREEDY ? ", not converged" : ", failed");
    if (folded)
        view_line_add(line, VIEW_DIM, " (%" PRId64 ")", end - frame->first_step);
}

static void describe_rule(const HistoryStep *step, ViewLine *line, int columns) {
    const HistoryRule *rule = &step->rule;
    ViewRole role = step->result == HISTORY_ROLLED_BACK ? VIEW_DIM : VIEW_PLAIN;
    if (rule->kind == WIRE_STEP_PATTERN) {
        g_autofree char *name = view_short_name(*rule->name ? rule->name : rule->cxx_symbol);
        /* Where room is short, the op says more than a template's arguments. */
        char *arguments = strchr(name, '<');
        bool cut = arguments &&
                   view_line_width(line) + (int)(strlen(name) + strlen(rule->op_name)) >= columns;
        if (cut)
            *arguments = '\0';
        view_line_add(line, role, "%s%s", *name ? name : "unnamed pattern", cut ? "<…>" : "");
        view_line_add(line, VIEW_DIM, " %s", rule->op_name);
        return;
    }
    if (rule->kind == WIRE_STEP_REWRITE) {
        view_line_add(line, role, "%s", rule->action);
        view_line_add(line, VIEW_DIM, " %s", rule->op_name);
        return;
    }
    if (rule->kind != WIRE_STEP_DRIVER)
        view_line_add(line, role, "%s ", history_kind_word(rule->kind));
    g_autofree char *title = history_step_title(step);
    if (rule->kind == WIRE_STEP_DRIVER)
        view_line_add(line, VIEW_NOTE, "%s", title);
    else
        view_line_add(line, rule->kind == WIRE_STEP_PASS ? VIEW_HEADING : VIEW_DIM, "%s",
                      rule->kind == WIRE_STEP_LOAD ? basename(title) : title);
    if (rule->kind == WIRE_STEP_LOAD && step->frame.run > 0)
        view_line_add(line, VIEW_DIM, ", run %u", step->frame.run);
    if (rule->kind == WIRE_STEP_PASS && *step->symbol)
        view_line_add(line, VIEW_SYMBOL, " @%s", step->symbol);
}

static void describe_step(const Debugger *debugger, const ViewTree *tree, const HistoryStep *step,
                          ViewLine *line, int columns) {
    bool folded = view_tree_is_step_folded(tree, step->number);
    int64_t end = folded ? view_tree_step_end(tree, step->number) : step->number + 1;
    add_sign(debugger, step->number, end, step, line);
    view_line_add(line, VIEW_DIM, "%*" PRId64 " ", number_columns(tree), step->number);
    view_line_repeat(line, VIEW_PLAIN, " ", headings_above(tree, step->frame.id));
    HistoryStep outer = *step;
    for (int depth = 0;
         depth < MAX_NESTING_SHOWN && history_step(tree->history, outer.parent, &outer); depth++)
        view_line_add(line, VIEW_DIM, "│ ");
    if (view_tree_has_children(tree, step->number))
        view_line_add(line, VIEW_DIM, folded ? "▸ " : "▾ ");
    if (step->result == HISTORY_CRASHED)
        view_line_add(line, VIEW_ERROR, "crash: ");
    if (folded && step->rule.kind == WIRE_STEP_PASS)
        view_line_add(line, VIEW_DIM, "%" PRId64 " passes, no change", end - step->number);
    else if (step->frame.kind != WIRE_FRAME_TRANSFORM || step->rule.kind != WIRE_STEP_DRIVER)
        describe_rule(step, line, columns);
    else if (view_tree_has_heading(tree, &step->frame))
        view_line_add(line, VIEW_DIM, "done");
    else
        describe_transform(tree->history, step->frame.id, line);
    if (folded && step->rule.kind != WIRE_STEP_PASS)
        view_line_add(line, VIEW_DIM, " (%" PRId64 ")", end - step->number);
    const GArray *bookmarks = debugger_bookmarks(debugger);
    for (guint i = 0; i < bookmarks->len; i++) {
        const HistoryBookmark *note = &g_array_index(bookmarks, HistoryBookmark, i);
        if (note->step == step->number)
            view_line_add(line, VIEW_NOTE, " • %s", note->text);
    }
}

void view_step_row_describe(const Debugger *debugger, const ViewTree *tree, ViewTreeRow row,
                            ViewLine *line, int columns) {
    HistoryFrame frame;
    HistoryStep step;
    if (row.frame && history_frame(tree->history, row.frame, &frame))
        describe_heading(debugger, tree, &frame, line);
    else if (history_step(tree->history, row.step, &step))
        describe_step(debugger, tree, &step, line, columns);
}
