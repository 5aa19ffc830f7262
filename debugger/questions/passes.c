#include "history/ask/passes.h"
#include "debugger/questions/answer.h"

static json_t *describe_dialects(GHashTable *counts) {
    json_t *object = json_object();
    g_autoptr(GPtrArray) dialects = history_dialects_by_count(counts);
    for (guint i = 0; i < dialects->len; i++) {
        g_autofree char *key = g_utf8_make_valid(dialects->pdata[i], -1);
        DATA_ADD(object, FIELD(key, history_dialect_count(counts, dialects->pdata[i])));
    }
    return object;
}

static json_t *describe_pass(const HistoryPass *pass) {
    return DATA(FIELD("name", pass->name), FIELD("ops_before", pass->ops_before),
                FIELD("ops_after", pass->ops_after),
                FIELD("changed", json_boolean(pass->first_change != HISTORY_NONE)),
                FIELD("failed", pass->failed), FIELD("steps", pass->steps),
                FIELD("nanoseconds", pass->nanoseconds ? pass->nanoseconds : HISTORY_NONE),
                FIELD("partly_timed", pass->is_partly_timed), FIELD("slow", pass->is_slow),
                FIELD("only_on", pass->only_on ? data_of_texts(pass->only_on) : NULL),
                FIELD("findings", pass->errors + pass->warnings), FIELD("errors", pass->errors),
                FIELD("times", pass->times), FIELD("run", pass->run),
                FIELD("run_symbol", data_of_name(pass->run_symbol)),
                FIELD("first_step", pass->first_step), FIELD("first_change", pass->first_change),
                FIELD("last_step", pass->last_step),
                FIELD("dialects", describe_dialects(pass->dialects)));
}

static int compare_times(const void *left, const void *right) {
    int64_t a = (*(HistoryPass *const *)left)->nanoseconds;
    int64_t b = (*(HistoryPass *const *)right)->nanoseconds;
    return (a < b) - (a > b);
}

static bool answer_passes(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) findings = answer_findings(scope);
    g_autoptr(GPtrArray) passes = history_pipeline(scope->history, scope->cursor, findings);
    DATA_ADD(answer->about, FIELD("step", answer_step(scope, arguments)),
             FIELD("growing", json_boolean(history_state(scope->history) == HISTORY_GROWING)));
    if (passes && data_is(arguments, "sort", "time"))
        g_ptr_array_sort(passes, compare_times);
    for (guint i = 0; passes && i < passes->len; i++)
        answer_row(answer, describe_pass(passes->pdata[i]));
    return passes != NULL;
}

const Question question_passes = {
    "passes", "List what each pass did to the ops and dialects", answer_passes,
    .parameters = {QUESTION_SWITCH_OPTION("all", "Include the passes that changed nothing"),
                   {"sort", QUESTION_CHOICE, "order|time",
                    "List them in the order in which they ran, or the slowest first",
                    .use = QUESTION_OPTION}}};
