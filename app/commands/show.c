#include "app/shell/asking.h"
#include "app/shell/command.h"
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

static int run(const Command *command, char **words, GError **error) {
    gboolean generic = FALSE;
    const GOptionEntry entries[] = {
        {"generic", 0, 0, G_OPTION_ARG_NONE, &generic, "Print every op in the generic form", NULL},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 2, 3, error);
    g_auto(Asking) asking = {0};
    if (!operands || !asking_open(&asking, operands[0], operands[1], operands[2], error))
        return 0;
    g_autoptr(GString) text = operands[2] ? op_text(asking.ir, asking.op, generic)
                                          : ir_text(asking.ir, asking.op, generic, NULL, NULL);
    if (history_check(asking.history, error))
        fwrite(text->str, 1, text->len, stdout);
    return 0;
}

const Command command_show = {"show", "[--generic] REC STEP [OP]",
                              "Print the whole IR, or one op, after STEP: a number or 'last'.", run,
                              APP_EXIT_TROUBLE};
