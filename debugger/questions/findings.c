/* `why`, `findings` and `verify`. */
#include "debugger/questions/answer.h"
#include "history/ask/extract.h"
#include "history/explain/explainer.h"

static const DataDiffStyle REPORT_DIFF_STYLE = {.term_limit = 120, .context_lines = 3};

static void describe_recording(History *history, Answer *answer) {
    DATA_ADD(answer->about, FIELD("steps", history_step_count(history)),
             FIELD("growing", json_boolean(history_state(history) == HISTORY_GROWING)),
             FIELD("exit_status", history_exit_status(history)),
             FIELD("command", data_take_text(history_meta(history, "command"))),
             FIELD("mlir_version", data_take_text(history_meta(history, "mlir_version"))),
             FIELD("irstep_version", data_take_text(history_meta(history, "irstep_version"))));
}

/* What a bug report needs besides: the step's change, and the IR that its pass was given. */
static void add_evidence(History *history, const HistoryFinding *finding, json_t *row) {
    int64_t step = finding->step;
    g_autoptr(HistoryExtract) input =
        history_extract(history, history_finding_anchor(finding), finding, HISTORY_FROM_PASS,
                        HISTORY_KEEP_NEEDED, false, NULL);
    bool has_diff = step > 0 && !data_is(row, "step_kind", "load");
    DATA_ADD(
        row,
        FIELD("diff", has_diff ? data_of_diff(history, step - 1, step, REPORT_DIFF_STYLE) : NULL),
        FIELD("input", input ? input->text->str : NULL),
        FIELD("pipeline", input ? input->pipeline : NULL));
}

static bool answer_why(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                       GError **error) {
    g_autoptr(GPtrArray) findings = answer_findings(scope);
    const char *which = data_given(arguments, "finding");
    guint64 number = 0;
    if (which && !g_str_equal(which, "all") &&
        !(findings->len && g_ascii_string_to_unsigned(which, 10, 1, findings->len, &number, NULL)))
        return error_fail(error, "no finding '%s'; 'findings' lists them", which);
    const GPtrArray *here = !which && scope->selection ? scope->selection->findings : NULL;
    describe_recording(scope->history, answer);
    DATA_ADD(answer->about, FIELD("findings", findings->len),
             FIELD("only_this_step", json_boolean(here && here->len < findings->len)));
    bool wants_evidence = data_flag(arguments, "markdown");
    for (guint i = 0, next = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        if (here ? next == here->len || here->pdata[next] != finding : number && number != i + 1)
            continue;
        json_t *row = data_of_finding(scope->history, scope->cursor, finding);
        if (wants_evidence && next == 0)
            add_evidence(scope->history, finding, row);
        next++;
        answer_row(answer, DATA_ADD(row, FIELD("number", i + 1)));
    }
    return true;
}

const Question question_why = {
    "why", "Explain what went wrong, and name the cause", answer_why,
    .parameters = {
        {"finding", QUESTION_TEXT, "N|all", "A finding's number, or 'all'",
         .use = QUESTION_OPERAND},
        QUESTION_SWITCH_OPTION("markdown", "Write a bug report on the first finding, or on N")}};

static bool answer_list(const QuestionScope *scope, G_GNUC_UNUSED const json_t *arguments,
                        Answer *answer, G_GNUC_UNUSED GError **error) {
    g_autoptr(GPtrArray) findings = answer_findings(scope);
    describe_recording(scope->history, answer);
    for (guint i = 0; i < findings->len; i++)
        answer_row(answer, DATA_ADD(data_of_finding(scope->history, NULL, findings->pdata[i]),
                                    FIELD("number", i + 1)));
    return true;
}

const Question question_findings = {"findings", "List the findings; each leads to its culprit",
                                    .answer = answer_list};

static bool answer_verify(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    History *history = scope->history;
    AnswerOp found;
    HistoryStep step;
    if (!answer_op(scope, arguments, answer, &found, error) ||
        !history_step(history, found.target.step, &step))
        return false;
    bool nested = !data_flag(arguments, "no-nested") && found.op->form->region_count;
    g_autoptr(Explainer) explainer = explainer_new(history);
    const HistoryFinding *faults = explainer_faults(explainer, found.ir, &step, found.op, nested);
    json_t *row =
        DATA_ADD(data_of_op(found.ir, found.op), FIELD("step", step.number),
                 FIELD("name", data_of_name(found.op->form->symbol)), FIELD("nested", nested),
                 FIELD("verdict", history_verdict_word(step.verdict)));
    answer_row(answer,
               DATA_ADD(row, FIELD("notes", data_of_notes(history, scope->cursor, faults))));
    return true;
}

const Question question_verify = {
    "verify", "Show what is invalid in an op and those inside it", answer_verify,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_OPERAND),
                   QUESTION_SWITCH_OPTION("no-nested", "Leave out the ops inside it"),
                   QUESTION_STEP_OPTION}};
