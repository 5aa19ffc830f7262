#include "debugger/questions/answer.h"
#include "history/explain/mid_pass.h"

enum { TERM_LIMIT = 400, CONTEXT_LINES = 3 };

/* What the verifier holds against the IR after `to`, and did not after `from`. */
static json_t *new_errors(History *history, int64_t from, int64_t to) {
    g_autoptr(GArray) diagnostics = history_diagnostics(history, to, to);
    g_autoptr(GPtrArray) findings = diagnostics->len ? history_findings(history) : NULL;
    HistoryStep step;
    json_t *errors = json_array();
    for (guint i = 0; i < diagnostics->len; i++) {
        const HistoryDiagnostic *fault = &g_array_index(diagnostics, HistoryDiagnostic, i);
        bool is_old = fault->step <= from && (fault->until_step < 0 || from < fault->until_step);
        if (fault->from_verifier && !is_old)
            json_array_append_new(
                errors, DATA(FIELD("severity", history_severity_word(fault->severity)),
                             FIELD("message", fault->message),
                             FIELD("mid_pass", json_boolean(history_step(history, to, &step) &&
                                                            mid_pass_explains(history, findings,
                                                                              &step, fault))),
                             FIELD("op_id", data_of_id(fault->op)),
                             FIELD("location", data_of_location(fault->location))));
    }
    return errors;
}

static bool answer_diff(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                        G_GNUC_UNUSED GError **error) {
    History *history = scope->history;
    int64_t from = answer_step(scope, arguments);
    int64_t to = data_get(arguments, "to") ? data_number(arguments, "to") : from--;
    DataDiffStyle style = {.generic = data_flag(arguments, "generic"),
                           .term_limit = data_flag(arguments, "full") ? 0 : TERM_LIMIT,
                           .context_lines = data_get(arguments, "unified")
                                                ? data_id(arguments, "unified")
                                                : CONTEXT_LINES};
    answer_row(answer, DATA(FIELD("from", data_of_step_number(history, from)),
                            FIELD("to", data_of_step_number(history, to)),
                            FIELD("cxx", to == from + 1 ? data_of_step_cxx(history, to) : NULL),
                            FIELD("diff", data_of_diff(history, from, to, style)),
                            FIELD("errors", new_errors(history, from, to))));
    return true;
}

const Question question_diff = {
    "diff", "Show what one step changed, or how two steps differ", answer_diff,
    .parameters = {
        {"step", QUESTION_STEP, "STEP", "The step, or the first of two", .use = QUESTION_REQUIRED},
        {"to", QUESTION_STEP, "STEP", "The second step", .use = QUESTION_OPERAND},
        QUESTION_GENERIC_OPTION,
        QUESTION_SWITCH_OPTION("full", "Do not shorten long constants and types"),
        {"unified", QUESTION_NUMBER, "N", "Show N lines around each change", .letter = 'U'}}};
