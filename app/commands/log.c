#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "history/ask/words.h"
#include "history/store/findings.h"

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
    answer_line(call, step->number, 0, "%s", line->str);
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
