#include "history/explain/why.h"

#include "history/explain/explain.h"
#include "history/store/transforms.h"
#include "ir/print/print.h"

enum { NOTE_INDENT = 8 };

char *why_note_op(HistoryCursor *cursor, History *history, const HistoryNote *note) {
    bool has_op = note->op && note->step >= 0 && note->step < history_step_count(history);
    const Ir *ir = has_op ? history_seek(cursor, note->step) : NULL;
    const IrOp *op = ir ? ir_op(ir, note->op) : NULL;
    return op ? ir_print_op_summary(ir, op) : NULL;
}

static bool same_location(HistoryLocation one, HistoryLocation other) {
    return one.line == other.line && one.column == other.column &&
           g_strcmp0(one.file, other.file) == 0;
}

/* An op that still reads as in the source is shown once. */
static void add_op(HistoryReport *report, History *history, HistoryCursor *cursor,
                   const HistoryNote *note, bool has_source, const char *lead) {
    g_autofree char *op = why_note_op(cursor, history, note);
    g_autofree char *source = has_source ? history_source_line(history, note->location) : NULL;
    if (op && (lead || !source || !g_str_equal(g_strstrip(source), g_strstrip(op))))
        history_report_add(report, note->step, note->op, "%-*s%s%s", NOTE_INDENT, lead ? lead : "",
                           lead ? "" : "IR: ", op);
}

/* `shown` is the last source line in the report, which is not shown twice in a row. */
static void add_notes(HistoryReport *report, History *history, HistoryCursor *cursor,
                      const HistoryFinding *finding, HistoryLocation shown) {
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        /* The heading has already said the first note's first line. */
        size_t known = i == 0 && g_str_has_prefix(note->message, finding->message)
                           ? strlen(finding->message)
                           : 0;
        const char *text = note->message + known + (known && note->message[known] == '\n');
        const char *lead = known ? "  here: " : "  note: ";
        if (*text)
            history_report_add_lines(report, note->step, note->op, lead, text);
        bool has_source =
            *note->location.file && note->location.line && !same_location(shown, note->location);
        add_op(report, history, cursor, note, has_source, *text ? NULL : lead);
        if (!has_source)
            continue;
        shown = note->location;
        history_report_add_source(report, note->step, note->op, NOTE_INDENT, history, shown);
    }
}

static void add_passes(HistoryReport *report, History *history, const HistoryFinding *finding) {
    g_autoptr(GPtrArray) passes = history_passes(history, finding->frame);
    HistoryFrame pass;
    if (!history_enclosing(history, finding->frame, WIRE_FRAME_PASS, &pass))
        return;
    g_ptr_array_add(passes, NULL);
    g_autofree char *stack = g_strjoinv(" > ", (char **)passes->pdata);
    history_report_add(report, history_finding_anchor(finding), pass.op, "  pass: %s, on %s%s%s",
                       stack, pass.op_name, *pass.symbol ? " @" : "", pass.symbol);
}

static void add_finding(HistoryReport *report, History *history, HistoryCursor *cursor,
                        const HistoryFinding *finding) {
    int64_t anchor = history_finding_anchor(finding);
    g_autofree char *lead =
        g_strdup_printf("%s[%s]: ", finding->is_error ? "error" : "warning", finding->word);
    history_report_add_lines(report, anchor, finding->op, lead, finding->message);
    add_passes(report, history, finding);
    HistoryTransform transform;
    if (history_transform(history, finding->frame, &transform)) {
        history_report_add(report, anchor, 0, "  transform: %s", transform.frame.name);
        history_report_add_source(report, anchor, 0, NOTE_INDENT, history, transform.location);
    }
    HistoryStep step = {0};
    if (history_step(history, finding->step, &step)) {
        g_autofree char *title = explain_step_title(&step);
        history_report_add(report, anchor, step.op, "  step: " EXPLAIN_STEP ", %s%s%s", anchor,
                           title, *step.symbol ? " in @" : "", step.symbol);
        if (!history_step_kind(step.rule.kind)->has_root)
            step.location = (HistoryLocation){0};
        history_report_add_source(report, anchor, step.op, NOTE_INDENT, history, step.location);
    } else if (finding->first_step < finding->last_step) {
        history_report_add(report, finding->first_step, finding->op,
                           "  steps: " EXPLAIN_STEP " to " EXPLAIN_STEP, finding->first_step,
                           finding->last_step);
    }
    add_notes(report, history, cursor, finding, step.location);
}

void why_report_finding(HistoryReport *report, History *history, const HistoryFinding *finding) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    add_finding(report, history, cursor, finding);
}

void why_report_findings(HistoryReport *report, History *history, const GPtrArray *findings) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    for (guint i = 0; i < findings->len; i++) {
        if (i)
            history_report_add(report, HISTORY_NONE, 0, "%s", "");
        add_finding(report, history, cursor, findings->pdata[i]);
    }
}

void why_report_validity(HistoryReport *report, History *history, const Ir *ir, int64_t step,
                         const IrOp *op, bool nested) {
    g_autoptr(Explainer) explainer = explainer_new(history);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    Scene scene = explain_begin(explainer, HISTORY_FINDING_INVALID_IR, true, 0, step, step);
    scene.ir = ir;
    HistoryStep row;
    if (!history_step(history, step, &row))
        return;
    const char *subject =
        explain_text(&scene, "%s%s", explain_op(&scene, op->form->name, op->form->symbol),
                     nested && op->form->region_count ? " with its nested ops" : "");
    if (row.verdict == WIRE_INVALID)
        explain_faults(&scene, op, nested, 0);
    const char *verdict = scene.finding->notes->len ? "is invalid" : "is valid";
    if (row.verdict == WIRE_PENDING)
        verdict = "has no verdict until the conversion ends";
    else if (row.verdict == WIRE_UNCHECKED)
        verdict = "was not verified";
    else if (row.verdict == WIRE_INVALID && !scene.finding->notes->len)
        verdict = "has no diagnostic, but the IR is invalid elsewhere";
    history_report_add(report, step, op->node.id, "after step " EXPLAIN_STEP ", %s %s", step,
                       subject, verdict);
    add_notes(report, history, cursor, scene.finding, (HistoryLocation){0});
}

void why_report_backtrace(HistoryReport *report, History *history, const Backtrace *backtrace) {
    g_autoptr(Explainer) explainer = explainer_new(history);
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    const HistoryFinding *finding = explain_hang(explainer, backtrace, "the compiler is");
    history_report_add(report, finding->last_step, finding->op, "%s", finding->message);
    add_notes(report, history, cursor, finding, (HistoryLocation){0});
}
