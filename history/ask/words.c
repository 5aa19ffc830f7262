#include "history/ask/words.h"

#include "ir/print/print.h"

enum { TERM_LIMIT = 120 };

char *history_words_step(const HistoryStep *step) {
    g_autofree char *title = history_step_title(step);
    return g_strconcat(history_step_kind(step->rule.kind)->lead, title, NULL);
}

char *history_words_passes(History *history, uint32_t frame) {
    g_autoptr(GPtrArray) passes = history_passes(history, frame);
    g_ptr_array_add(passes, NULL);
    return g_strjoinv(" > ", (char **)passes->pdata);
}

char *history_words_term(IrTerms *terms, uint32_t term) {
    GString *text = g_string_new("");
    ir_print_term(terms, term, TERM_LIMIT, true, text, NULL);
    return g_string_free(text, FALSE);
}

const char *history_symbol_around(const IrOp *op) {
    for (op = ir_op_parent(op); op; op = ir_op_parent(op))
        if (*op->form->symbol)
            return op->form->symbol;
    return "";
}

char *history_words_place(const IrOp *op) {
    const char *symbol = history_symbol_around(op);
    return g_strdup_printf("op %u%s%s", op->node.id, *symbol ? " in @" : "", symbol);
}

HistoryLocation history_op_location(IrTerms *terms, IrLocation location) {
    return (HistoryLocation){ir_term_start(terms, location.file), location.line, location.column};
}

bool history_is_imported(History *history) {
    g_autofree char *origin = history_meta(history, "origin");
    return g_strcmp0(origin, "import") == 0;
}
