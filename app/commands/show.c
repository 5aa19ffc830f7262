#include "app/commands/questions.h"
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

static bool answer(QuestionCall *call, GError **error) {
    const char *op = call->operands[1];
    bool generic = question_has(call, "generic");
    AnswerOp found;
    call->selected.op = 0;
    if (!call->at_prompt && !op)
        history_cursor_forgo_undo(call->cursor);
    if (!answer_choose_step(call, call->operands[0], error) ||
        !answer_find_op(call, op, &found, error))
        return false;
    g_autoptr(GString) text = op ? op_text(found.ir, found.op, generic)
                                 : ir_text(found.ir, found.op, generic, NULL, NULL);
    if (!history_check(call->history, error))
        return false;
    fwrite(text->str, 1, text->len, call->out);
    return true;
}

const Question question_show = {.name = "show",
                                .operands = "STEP [OP]",
                                .summary = "Print the IR, or one op, after a step or 'last'",
                                .answer = answer,
                                .options = {QUESTION_GENERIC_OPTION},
                                .flags = QUESTION_WIDE,
                                .title = "IR"};
