#include "debugger/questions/answer.h"
#include "ir/print/print.h"
#include "ir/print/text.h"

/* One op with what it holds, at the left margin. */
static GString *op_text(const Ir *ir, const IrOp *op, bool generic) {
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.generic = generic, .revealed = revealed};
    ir_style_reveal(&style, op);
    g_autoptr(IrRows) rows = ir_rows_new();
    IrPlace place = ir_place_of_op(&style, op);
    IrPlace end = ir_place_op_end(&style, place);
    do
        ir_print_place(ir, &style, place, rows);
    while ((place.op != end.op || place.piece != end.piece) && ir_place_next(&style, &place));
    GString *text = g_string_new("");
    for (guint i = 0; i < rows->rows->len; i++) {
        IrRow row = *ir_row(rows, i);
        row.indent -= MIN(row.indent, ir_row(rows, 0)->indent);
        ir_row_append_line(rows, &row, text);
    }
    return text;
}

static bool answer_show(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                        GError **error) {
    const char *op = data_given(arguments, "op");
    bool generic = data_flag(arguments, "generic");
    AnswerOp found;
    if (!scope->selection && !op)
        history_cursor_forgo_undo(scope->cursor);
    if (!answer_find_op(scope, op, answer_step(scope, arguments), answer, &found, error))
        return false;
    g_autoptr(GString) text = op ? op_text(found.ir, found.op, generic)
                                 : ir_text(found.ir, found.op, generic, NULL, NULL);
    /* The printer has escaped all that is not UTF-8. */
    answer_row(answer, DATA(FIELD("step", found.target.step), FIELD("op", found.op->form->name),
                            FIELD("op_id", found.op->node.id),
                            FIELD("text", json_stringn_nocheck(text->str, text->len))));
    return true;
}

const Question question_show = {
    "show", "Print the IR, or one op, after a step or 'last'", answer_show,
    .parameters = {
        {"step", QUESTION_STEP, "STEP", "A step's number, or 'last'", .use = QUESTION_REQUIRED},
        QUESTION_OP_OPERAND(QUESTION_OPERAND),
        QUESTION_GENERIC_OPTION}};
