/* `why` and `findings`. */
#include "history/explain/why.h"
#include "app/commands/questions.h"
#include "app/commands/why.h"
#include "app/shell/reading.h"
#include "history/explain/explainer.h"

static json_t *json_id(uint32_t id) {
    return id ? json_integer(id) : json_null();
}

static json_t *json_text_or_null(const char *text) {
    return text && *text ? reading_json_text(text) : json_null();
}

static json_t *json_notes(History *history, HistoryCursor *cursor, const HistoryFinding *finding) {
    json_t *notes = json_array();
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        g_autofree char *op = why_note_op(cursor, history, note);
        json_array_append_new(notes, json_pack("{s:o, s:o, s:o, s:o, s:o}", "message",
                                               reading_json_text(note->message), "step",
                                               reading_json_step(note->step), "op_id",
                                               json_id(note->op), "ir", json_text_or_null(op),
                                               "location", reading_json_location(note->location)));
    }
    return notes;
}

static json_t *json_cxx(History *history, const HistoryFinding *finding) {
    g_auto(HistoryCxxLine) line = {0};
    return history_finding_cxx(history, finding, &line) ? reading_json_cxx_line(&line)
                                                        : json_null();
}

static void print_json(FILE *out, History *history, HistoryCursor *cursor,
                       const HistoryFinding *finding) {
    HistoryStep step = {0};
    HistoryFrame frame = {0};
    bool has_step = history_step(history, finding->step, &step);
    bool has_frame = finding->frame && history_frame(history, finding->frame, &frame);
    g_autofree char *name = history_finding_name(history, finding);
    json_t *row = json_object();
    json_object_set_new(row, "kind", reading_json_text(finding->word));
    json_object_set_new(row, "severity", json_string(finding->is_error ? "error" : "warning"));
    json_object_set_new(row, "step", reading_json_step(finding->step));
    json_object_set_new(row, "step_kind",
                        has_step ? json_string(history_kind_word(step.rule.kind)) : json_null());
    json_object_set_new(row, "name", name ? reading_json_text(name) : json_null());
    json_object_set_new(row, "op",
                        json_text_or_null(has_step ? step.rule.op_name : finding->op_name));
    json_object_set_new(row, "passes", reading_json_passes(history, finding->frame));
    json_object_set_new(row, "message", reading_json_text(finding->message));
    json_object_set_new(
        row, "range",
        finding->last_step == HISTORY_NONE
            ? json_null()
            : json_pack("[I, I]", (json_int_t)finding->first_step, (json_int_t)finding->last_step));
    json_object_set_new(row, "run", has_frame ? json_integer(frame.run) : json_null());
    json_object_set_new(row, "symbol", json_text_or_null(has_step ? step.symbol : frame.symbol));
    json_object_set_new(row, "location",
                        reading_json_location(history_finding_location(history, finding)));
    json_object_set_new(row, "cxx", json_cxx(history, finding));
    json_object_set_new(row, "transform", reading_json_transform(history, finding->frame));
    json_object_set(row, "facts", finding->facts);
    json_object_set_new(row, "notes", json_notes(history, cursor, finding));
    reading_write_json(out, row);
}

void why_print_json(FILE *out, History *history, const GPtrArray *findings) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    for (guint i = 0; i < findings->len; i++)
        print_json(out, history, cursor, findings->pdata[i]);
}

static HistoryReport *explain(History *history, const GPtrArray *findings) {
    HistoryReport *report = history_report_new();
    why_report_findings(report, history, findings);
    return report;
}

static GPtrArray *all_findings(const QuestionCall *call) {
    return call->debugger ? g_ptr_array_ref((GPtrArray *)debugger_findings(call->debugger))
                          : explainer_findings(call->history);
}

static void say_no_findings(QuestionCall *call) {
    int64_t count = history_step_count(call->history);
    if (!call->at_prompt) {
        answer_line(call, HISTORY_NONE, 0, "no findings in %" G_GINT64_FORMAT " step%s", count,
                    count == 1 ? "" : "s");
    } else if (history_state(call->history) == HISTORY_GROWING) {
        answer_line(call, HISTORY_NONE, 0, "no findings so far; 'continue' runs on");
    } else {
        answer_line(call, HISTORY_NONE, 0, "no findings");
        answer_line(call, HISTORY_NONE, 0,
                    "If an op looks wrong, 'blame' lists the steps that made it so.");
    }
}

static bool answer_why(QuestionCall *call, GError **error) {
    g_autoptr(GPtrArray) findings = all_findings(call);
    const char *which = call->operands[0];
    guint64 number = 0;
    if (which && !g_str_equal(which, "all") &&
        !(findings->len && g_ascii_string_to_unsigned(which, 10, 1, findings->len, &number, NULL)))
        return error_fail(error, "no finding '%s'; 'findings' lists them", which);
    bool nearest = !which && call->debugger;
    g_autoptr(GPtrArray) chosen =
        nearest ? debugger_nearest_findings(call->debugger) : g_ptr_array_new();
    for (guint i = 0; !nearest && i < findings->len; i++)
        if (!number || i + 1 == number)
            g_ptr_array_add(chosen, findings->pdata[i]);
    if (nearest && chosen->len < findings->len)
        call->title = "Why: this step; ':why all' has more";
    if (question_has(call, "json"))
        why_print_json(call->out, call->history, chosen);
    else if (findings->len)
        answer_report(call, explain(call->history, chosen));
    else
        say_no_findings(call);
    return true;
}

const Question question_why = {.name = "why",
                               .operands = "[N|all]",
                               .summary = "Explain what went wrong, and name the cause",
                               .answer = answer_why,
                               .options = {QUESTION_JSON_OPTION}};

static bool answer_findings(QuestionCall *call, G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) findings = all_findings(call);
    for (guint i = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        int64_t step = history_finding_anchor(finding);
        g_autofree char *place = step == HISTORY_NONE
                                     ? g_strdup("no step")
                                     : g_strdup_printf("step %" G_GINT64_FORMAT, step);
        answer_line(call, step, finding->op, "%u  %-9s %s: %s: %.*s", i + 1, place,
                    finding->is_error ? "error" : "warning", finding->word,
                    (int)strcspn(finding->message, "\n"), finding->message);
    }
    if (findings->len == 0)
        say_no_findings(call);
    return true;
}

const Question question_findings = {.name = "findings",
                                    .operands = "",
                                    .summary = "List the findings; each leads to its culprit",
                                    .answer = answer_findings};
