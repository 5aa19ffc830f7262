#include "history/ask/passes.h"
#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "history/explain/explainer.h"

static json_t *json_dialects(GHashTable *counts) {
    json_t *object = json_object();
    g_autoptr(GPtrArray) dialects = history_dialects_by_count(counts);
    for (guint i = 0; i < dialects->len; i++) {
        g_autofree char *key = g_utf8_make_valid(dialects->pdata[i], -1);
        json_object_set_new(object, key,
                            json_integer(history_dialect_count(counts, dialects->pdata[i])));
    }
    return object;
}

static void print_json(QuestionCall *call, const HistoryPass *pass) {
    json_t *row = json_object();
    json_object_set_new(row, "name", reading_json_text(pass->name));
    json_object_set_new(row, "ops_before", json_integer(pass->ops_before));
    json_object_set_new(row, "ops_after", json_integer(pass->ops_after));
    json_object_set_new(row, "changed", json_boolean(pass->first_change != HISTORY_NONE));
    json_object_set_new(row, "failed", json_boolean(pass->failed));
    json_object_set_new(row, "steps", json_integer(pass->steps));
    json_object_set_new(row, "nanoseconds",
                        pass->nanoseconds ? json_integer(pass->nanoseconds) : json_null());
    json_object_set_new(row, "partly_timed", json_boolean(pass->is_partly_timed));
    json_t *only_on = pass->only_on ? json_array() : json_null();
    for (guint i = 0; pass->only_on && i < pass->only_on->len; i++)
        json_array_append_new(only_on, reading_json_text(pass->only_on->pdata[i]));
    json_object_set_new(row, "only_on", only_on);
    json_object_set_new(row, "findings", json_integer(pass->errors + pass->warnings));
    json_object_set_new(row, "times", json_integer(pass->times));
    json_object_set_new(row, "run", json_integer(pass->run));
    json_object_set_new(row, "first_step", reading_json_step(pass->first_step));
    json_object_set_new(row, "last_step", reading_json_step(pass->last_step));
    json_object_set_new(row, "dialects", json_dialects(pass->dialects));
    reading_write_json(call->out, row);
}

static bool answer(QuestionCall *call, GError **error) {
    g_autoptr(GPtrArray) findings =
        call->debugger ? g_ptr_array_ref((GPtrArray *)debugger_findings(call->debugger))
                       : explainer_findings(call->history);
    g_autoptr(GPtrArray) passes = history_pipeline(call->history, call->cursor, findings);
    if (!passes)
        return history_check(call->history, error) && error_fail(error, "interrupted");
    bool is_growing = history_state(call->history) == HISTORY_GROWING;
    call->title = is_growing ? "Passes so far" : NULL;
    if (question_has(call, "json"))
        for (guint i = 0; i < passes->len; i++)
            print_json(call, passes->pdata[i]);
    else if (passes->len)
        answer_report(call, history_pipeline_report(passes, question_has(call, "all"),
                                                    call->at_prompt, call->step, &call->focus));
    else
        answer_line(call, HISTORY_NONE, 0, "no pass has run%s", is_growing ? " so far" : "");
    return true;
}

const Question question_passes = {
    .name = "passes",
    .operands = "",
    .summary = "List what each pass did to the ops and dialects",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION, {"all", 0, NULL, "Include the passes that changed nothing"}},
    .flags = QUESTION_WIDE};
