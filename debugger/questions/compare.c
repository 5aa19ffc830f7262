#include "history/ask/compare.h"
#include "debugger/questions/answer.h"
#include "debugger/questions/differences.h"
#include "history/ask/words.h"
#include "history/explain/explainer.h"
#include "history/explain/mid_pass.h"

static const DataDiffStyle DIFF_STYLE = {.term_limit = 120, .context_lines = 2};

static const char MIXED[] = "an imported log holds only text, so it differs from any recorded "
                            "compile. Import both, or record both";

static json_t *first_difference(const HistorySide *side) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(side->history);
    const Ir *ir = side->op ? history_seek(cursor, side->step) : NULL;
    const IrOp *op = ir ? ir_op(ir, side->op) : NULL;
    if (!op)
        return json_null();
    HistoryLocation location = history_op_location(ir_terms(ir), op->location);
    return DATA_ADD(data_of_op(ir, op), FIELD("source", data_of_source(side->history, location)));
}

static json_t *describe_step(const HistorySide *side) {
    HistoryStep step;
    if (!history_step(side->history, side->step, &step))
        return json_null();
    json_t *diff = step.rule.kind == WIRE_STEP_LOAD
                       ? NULL
                       : data_of_diff(side->history, step.number - 1, step.number, DIFF_STYLE);
    g_autoptr(GPtrArray) findings =
        step.verdict == WIRE_INVALID ? explainer_findings(side->history) : NULL;
    return DATA_ADD(
        data_of_step(side->history, &step),
        FIELD("mid_pass", json_boolean(findings && mid_pass_at(side->history, findings, &step))),
        FIELD("first_difference", first_difference(side)), FIELD("diff", diff),
        FIELD("cxx", data_of_step_cxx(side->history, step.number)));
}

static json_t *describe_decline(const HistoryComparison *comparison, int side) {
    HistoryDecline decline;
    if (!history_compare_decline(comparison, side, &decline))
        return json_null();
    return DATA_ADD(data_of_rule(&decline.rule), FIELD("reason", data_of_name(decline.reason)),
                    FIELD("after_step", decline.after_step), FIELD("op_id", decline.op));
}

static const char *ending_word(const History *history) {
    static const char *const WORDS[] = {[COMPARE_ENDED_WELL] = "success",
                                        [COMPARE_FAILED] = "failure",
                                        [COMPARE_CUT_SHORT] = "cut-short"};
    return WORDS[compare_ending(history)];
}

static json_t *describe_parting(const HistoryComparison *result) {
    return DATA(
        FIELD("a_ending", ending_word(result->sides[0].history)),
        FIELD("b_ending", ending_word(result->sides[1].history)),
        FIELD("difference", history_parting_word(result->parting)),
        FIELD("common_steps", result->common_steps), FIELD("same_final_ir", result->same_ending),
        FIELD("a", describe_step(&result->sides[0])), FIELD("b", describe_step(&result->sides[1])),
        FIELD("declined_in_a", describe_decline(result, 0)),
        FIELD("declined_in_b", describe_decline(result, 1)));
}

/* The rows that were asked for. Plain `compare` has the two lists in `about`. */
static json_t *describe_pipelines(const ComparePipelines *pipelines, const json_t *arguments,
                                  const HistoryComparison *result, json_t *about, GError **error) {
    if (data_flag(arguments, "passes"))
        return differences_of_passes(pipelines);
    if (data_flag(arguments, "outcome"))
        return differences_of_outcome(pipelines);
    if (!data_get(arguments, "after")) {
        DATA_ADD(about, FIELD("passes", differences_of_passes(pipelines)),
                 FIELD("outcome", differences_of_outcome(pipelines)));
        return json_pack("[o]", describe_parting(result));
    }
    const ComparePass *pass = compare_find_pass(pipelines, data_number(arguments, "after"));
    if (!pass) {
        error_set(error, ERROR_RANGE, "no pass has that number; 'compare --passes' lists them");
        return NULL;
    }
    DATA_ADD(about, FIELD("pass", differences_name_pass(pass)));
    return differences_of_ir(pipelines, pass);
}

static bool answer_compare(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    int views = data_flag(arguments, "passes") + data_flag(arguments, "outcome") +
                (data_get(arguments, "after") != NULL);
    if (views > 1)
        return error_set(error, ERROR_USAGE, "give only one of --passes, --outcome and --after");
    g_autoptr(History) other = answer_open(answer, data_text(arguments, "other"), error);
    if (!other)
        return false;
    bool is_mixed = history_is_imported(scope->history) != history_is_imported(other);
    if (is_mixed && views)
        return error_set(error, ERROR_USAGE, "%s", MIXED);
    if (is_mixed)
        answer_say(answer, "%s", MIXED);
    HistoryComparison result = history_compare(scope->history, other, scope->progress);
    bool are_alike = result.parting == HISTORY_PART_NEVER;
    g_autoptr(ComparePipelines) pipelines =
        views || (!are_alike && !is_mixed)
            ? compare_pipelines(scope->history, other, scope->progress)
            : NULL;
    if (!progress_goes_on(scope->progress) || !history_check(other, error) ||
        !history_check(scope->history, error))
        return false;
    result.same_ending = pipelines ? compare_ends_alike(pipelines) : result.same_ending;
    DATA_ADD(answer->about, FIELD("a", history_path(scope->history)),
             FIELD("b", history_path(other)), FIELD("a_ending", ending_word(scope->history)),
             FIELD("b_ending", ending_word(other)), FIELD("same_final_ir", result.same_ending),
             FIELD("same_translated_ir",
                   json_boolean(pipelines && compare_translations_alike(pipelines))));
    g_autoptr(json_t) rows =
        pipelines ? describe_pipelines(pipelines, arguments, &result, answer->about, error)
                  : json_pack("[o]", describe_parting(&result));
    if (!rows || !history_check(other, error))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        answer_row(answer, json_incref(json_array_get(rows, i)));
    answer->status = data_flag(arguments, "exit-code") && !are_alike;
    return true;
}

const Question question_compare = {
    "compare", "Say what differs between two compiles, and where they part", answer_compare,
    .parameters = {
        {"other", QUESTION_FILE, "OTHER-REC", "The second recording", .use = QUESTION_REQUIRED},
        QUESTION_SWITCH_OPTION("passes",
                               "Align the passes, and say which made a lasting difference"),
        QUESTION_SWITCH_OPTION("outcome", "Say how the final IR differs, and what caused that"),
        {"after", QUESTION_NUMBER, "N", "Show the IR side by side, after pass N of --passes",
         .use = QUESTION_OPTION},
        QUESTION_SWITCH_OPTION("exit-code", "Exit 1 if the recordings part")}};
