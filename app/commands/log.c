#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "history/ask/words.h"
#include "history/store/evidence.h"
#include "history/store/findings.h"
#include "history/store/transforms.h"

static json_t *json_transform(History *history, uint32_t frame) {
    HistoryTransform transform;
    if (!history_transform(history, frame, &transform))
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "op", reading_json_text(transform.frame.name), "location",
                     reading_json_location(transform.location), "silenceable_failure",
                     *transform.silenceable_failure
                         ? reading_json_text(transform.silenceable_failure)
                         : json_null());
}

static json_t *json_reasons(History *history, int64_t step) {
    g_autoptr(GArray) reasons = history_reasons(history, step);
    json_t *list = json_array();
    for (guint i = 0; i < reasons->len; i++)
        json_array_append_new(list,
                              reading_json_text(g_array_index(reasons, HistoryReason, i).message));
    return list;
}

static void print_json(QuestionCall *call, const HistoryStep *step) {
    History *history = call->history;
    json_t *row = json_object();
    json_object_set_new(row, "step", json_integer(step->number));
    json_object_set_new(row, "kind", json_string(history_kind_word(step->rule.kind)));
    json_object_set_new(row, "name", reading_json_name(&step->rule));
    json_object_set_new(row, "op", reading_json_text(step->rule.op_name));
    json_object_set_new(row, "passes", reading_json_passes(history, step->frame.id));
    json_object_set_new(row, "result", json_string(history_result_word(step->result)));
    json_object_set_new(row, "verdict", json_string(history_verdict_word(step->verdict)));
    json_object_set_new(row, "run", json_integer(step->frame.run));
    json_object_set_new(row, "root", json_integer(step->frame.root));
    json_object_set_new(row, "parent", reading_json_step(step->parent));
    json_object_set_new(row, "undone_by", reading_json_step(step->undone_by));
    json_object_set_new(row, "auxiliary", json_boolean(step->frame.auxiliary));
    json_object_set_new(row, "op_id", json_integer(step->op));
    json_object_set_new(row, "symbol", reading_json_text(step->symbol));
    json_object_set_new(row, "location", reading_json_location(step->location));
    json_object_set_new(row, "action",
                        *step->rule.action ? reading_json_text(step->rule.action) : json_null());
    json_object_set_new(row, "transform", json_transform(history, step->frame.id));
    json_object_set_new(row, "cxx", reading_json_cxx(history, step->number, 0));
    json_object_set_new(row, "reasons", json_reasons(history, step->number));
    reading_write_json(call->out, row);
}

/* A line for the passes that the steps below it ran in. */
static void print_heading(QuestionCall *call, const HistoryStep *step, char **last) {
    History *history = call->history;
    g_autofree char *passes = history_words_passes(history, step->frame.id);
    if (*passes && g_strcmp0(passes, *last) != 0)
        answer_line(call, step->number, 0, "%s", passes);
    g_free(*last);
    *last = g_steal_pointer(&passes);
}

static void print_finding(QuestionCall *call, const HistoryFinding *finding) {
    answer_line(call, history_finding_anchor(finding), finding->op, "%16s^ %s: %s: %.*s", "",
                finding->is_error ? "error" : "warning", finding->word,
                (int)strcspn(finding->message, "\n"), finding->message);
}

static void print_text(QuestionCall *call, const HistoryStep *step) {
    History *history = call->history;
    int depth = 0;
    for (HistoryStep outer = *step; history_step(history, outer.parent, &outer);)
        depth++;
    g_autofree char *title = history_step_title(step);
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "%6" G_GINT64_FORMAT "  %-8s%*s%s", step->number,
                    history_kind_word(step->rule.kind), 2 * depth, "", title);
    if (*step->symbol)
        g_string_append_printf(line, "  in @%s", step->symbol);
    if (step->location.line && history_step_kind(step->rule.kind)->has_root)
        g_string_append_printf(line, "  line %u", step->location.line);
    if (step->result != HISTORY_APPLIED)
        g_string_append_printf(line, "  [%s", history_result_word(step->result));
    if (step->undone_by != HISTORY_NONE)
        g_string_append_printf(line, " at %" G_GINT64_FORMAT, step->undone_by);
    g_string_append(line, step->result != HISTORY_APPLIED ? "]" : "");
    if (step->verdict != WIRE_VALID && step->verdict != WIRE_PENDING)
        g_string_append_printf(line, "  [%s]", history_verdict_word(step->verdict));
    HistoryTransform transform = {.silenceable_failure = ""};
    if (step->rule.kind == WIRE_STEP_DRIVER && step->frame.kind == WIRE_FRAME_TRANSFORM &&
        history_transform(history, step->frame.id, &transform))
        g_string_append_printf(line, "  line %u", transform.location.line);
    answer_line(call, step->number, 0, "%s", line->str);
    if (*transform.silenceable_failure)
        answer_line(call, step->number, 0, "%16s^ silenceable failure: %s", "",
                    transform.silenceable_failure);
    g_autoptr(GArray) reasons = history_reasons(history, step->number);
    for (guint i = 0; i < reasons->len; i++)
        answer_line(call, step->number, g_array_index(reasons, HistoryReason, i).op, "%16s^ %s", "",
                    g_array_index(reasons, HistoryReason, i).message);
}

static bool answer(QuestionCall *call, GError **error) {
    History *history = call->history;
    bool json = question_has(call, "json");
    bool all = question_has(call, "all");
    g_autofree char *heading = NULL;
    g_autoptr(GPtrArray) findings = history_findings(history);
    guint next = 0;
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        if (!answer_pulse(call, number))
            return error_fail(error, "interrupted");
        if (step.frame.auxiliary && !all)
            continue;
        if (json) {
            print_json(call, &step);
            continue;
        }
        print_heading(call, &step, &heading);
        print_text(call, &step);
        for (; next < findings->len && history_finding_anchor(findings->pdata[next]) <= number;
             next++)
            print_finding(call, findings->pdata[next]);
    }
    return true;
}

const Question question_log = {
    .name = "log",
    .operands = "",
    .summary = "List the steps",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION, {"all", 0, NULL, "Include the steps on auxiliary IR"}},
    .flags = QUESTION_WIDE};
