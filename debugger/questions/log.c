#include "debugger/condition.h"
#include "debugger/questions/answer.h"
#include "debugger/questions/remarks.h"
#include "history/ask/grep.h"
#include "history/ask/passes.h"
#include "history/explain/mid_pass.h"
#include "history/store/search.h"

static json_t *describe_matches(const GArray *matches) {
    json_t *list = json_array();
    for (guint i = 0; i < matches->len; i++) {
        const HistoryGrepMatch *match = &g_array_index(matches, HistoryGrepMatch, i);
        json_array_append_new(list, DATA(FIELD("change", history_grep_word(match->change)),
                                         FIELD("op_id", match->op), FIELD("text", match->text)));
    }
    return list;
}

static json_t *describe_step(const QuestionScope *scope, const HistoryStep *step, bool has_causes) {
    History *history = scope->history;
    int depth = 0;
    for (HistoryStep outer = *step; history_step(history, outer.parent, &outer);)
        depth++;
    bool ends_transform =
        step->rule.kind == WIRE_STEP_DRIVER && step->frame.kind == WIRE_FRAME_TRANSFORM;
    return DATA_ADD(
        data_of_step(history, step), FIELD("run", step->frame.run), FIELD("root", step->frame.root),
        FIELD("parent", step->parent), FIELD("depth", depth),
        FIELD("auxiliary", step->frame.auxiliary),
        FIELD("location", data_of_location(step->location)),
        FIELD("action", data_of_name(step->rule.action)),
        FIELD("transform", data_of_transform(history, step->frame.id)),
        FIELD("ends_transform", ends_transform),
        FIELD("cxx", has_causes ? data_of_cxx(history, step->number, 0) : NULL),
        FIELD("reasons", has_causes ? data_of_reasons(history, step->number) : json_array()),
        FIELD("idle", history_step_is_idle(scope->cursor, step)));
}

static int compare_latest_first(const void *left, const void *right) {
    int64_t a = history_finding_anchor(*(HistoryFinding *const *)left);
    int64_t b = history_finding_anchor(*(HistoryFinding *const *)right);
    return (a < b) - (a > b);
}

/* Takes the findings up to `step` off the end of `waiting`. Those of the steps that were left out
 * go with this one, unless the user chose the steps. */
static json_t *take_findings(GPtrArray *waiting, int64_t step, bool is_filtered) {
    json_t *taken = json_array();
    while (waiting->len && history_finding_anchor(waiting->pdata[waiting->len - 1]) <= step) {
        const HistoryFinding *finding = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!is_filtered || history_finding_anchor(finding) == step)
            json_array_append_new(taken,
                                  DATA(FIELD("kind", finding->word),
                                       FIELD("severity", finding->is_error ? "error" : "warning"),
                                       FIELD("message", finding->message),
                                       FIELD("op_id", data_of_id(finding->op))));
    }
    return taken;
}

/* Moves `*next` past the remarks of `step`. */
static json_t *take_remarks(History *history, const GArray *remarks, guint *next, int64_t step) {
    json_t *taken = json_array();
    for (; *next < remarks->len; ++*next) {
        const HistoryRemark *remark = &g_array_index(remarks, HistoryRemark, *next);
        if (remark->diagnostic->step > step)
            break;
        if (remark->diagnostic->step == step)
            json_array_append_new(taken, data_of_remark(history, remark));
    }
    return taken;
}

static bool answer_log(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                       GError **error) {
    History *history = scope->history;
    const char *where = data_given(arguments, "where");
    const char *grep = data_given(arguments, "grep");
    bool all = data_flag(arguments, "all");
    g_autoptr(Condition) condition = NULL;
    g_autoptr(GRegex) regex = NULL;
    if ((where && !(condition = condition_parse(where, error))) ||
        (grep && !(regex = history_grep_regex(grep, error))))
        return false;
    g_autoptr(GPtrArray) findings = answer_findings(scope);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (guint i = findings->len; i-- > 0;)
        g_ptr_array_add(waiting, findings->pdata[i]);
    g_ptr_array_sort(waiting, compare_latest_first);
    g_auto(HistoryRemarks) remarks = history_remarks(history);
    guint next_remark = 0;
    int64_t next_with_causes = HISTORY_NONE;
    HistoryStep step;
    for (int64_t number = 0;
         history_step(history, number, &step) && progress_at_step(scope->progress, number);
         number++) {
        if ((step.frame.auxiliary && !all) ||
            (condition && !condition_holds(condition, history, scope->cursor, &step, false)))
            continue;
        g_autoptr(GArray) matches =
            regex ? history_grep(history, scope->cursor, number, regex, G_MAXUINT) : NULL;
        if (matches && matches->len == 0)
            continue;
        if (next_with_causes < number)
            next_with_causes = history_next_with_causes(history, number);
        json_t *row =
            DATA_ADD(describe_step(scope, &step, next_with_causes == number),
                     FIELD("mid_pass", mid_pass_at(history, findings, &step)),
                     FIELD("remarks", take_remarks(history, remarks.list, &next_remark, number)),
                     FIELD("findings", take_findings(waiting, number, where || grep)));
        answer_row(answer,
                   matches ? DATA_ADD(row, FIELD("matches", describe_matches(matches))) : row);
    }
    return true;
}

const Question question_log = {
    "log", "List the steps", answer_log,
    .parameters = {
        QUESTION_SWITCH_OPTION("all", "Include auxiliary IR, and each pass that changed nothing"),
        {"grep", QUESTION_TEXT, "REGEX",
         "Only steps that made, changed or erased an op that matches", .use = QUESTION_OPTION},
        {"where", QUESTION_TEXT, "CONDITION", "Only steps that meet it, such as 'not kind fold'",
         .use = QUESTION_OPTION}}};
