#include "history/ask/grep.h"

#include "history/store/steps.h"
#include "ir/error.h"
#include "ir/print/print.h"

/* A model's weights are not searched to their end. */
enum { SEARCHED_TERM_BYTES = 4096 };

/* An op that the step's edits name, as it was before them. */
typedef struct {
    uint32_t id;
    const IrForm *form; /* NULL if it was not there */
    char *text;
    char *summary; /* NULL unless it matched */
} Touched;

typedef struct {
    const GRegex *regex;
    uint32_t root;
    GHashTable *seen;
    GArray *touched; /* Touched */
    GArray *erased;  /* uint32_t: ops and blocks */
    IrRows *rows;
} Search;

GRegex *history_grep_regex(const char *text, GError **error) {
    if (!g_utf8_validate(text, -1, NULL)) {
        error_fail(error, "the expression is not UTF-8");
        return NULL;
    }
    bool has_capital = g_regex_match_simple("(?<!\\\\)\\p{Lu}", text, 0, 0);
    return g_regex_new(text, G_REGEX_OPTIMIZE | (has_capital ? 0 : G_REGEX_CASELESS), 0, error);
}

static void clear_touched(void *element) {
    g_free(((Touched *)element)->text);
    g_free(((Touched *)element)->summary);
}

static void clear_match(void *element) {
    g_free(((HistoryGrepMatch *)element)->text);
}

static void touch(Search *search, uint32_t id) {
    if (g_hash_table_add(search->seen, GUINT_TO_POINTER(id)))
        g_array_append_vals(search->touched, &(Touched){.id = id}, 1);
}

static bool note_edit(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    Search *search = context;
    if (ir_edit_kind(edit->kind)->has_state || edit->kind == WIRE_EDIT_OP_OPERAND)
        touch(search, edit->node);
    else if (edit->kind == WIRE_EDIT_OP_ERASE || edit->kind == WIRE_EDIT_BLOCK_ERASE)
        g_array_append_val(search->erased, edit->node);
    return true;
}

static void touch_tree(Search *search, const IrOp *top) {
    for (const IrOp *op = top; op; op = ir_op_walk(top, op))
        touch(search, op->node.id);
}

/* One edit erases all that an op or a block holds. The end of other IR is no change to this one. */
static void touch_erased(Search *search, const Ir *before, uint32_t node) {
    const IrOp *op = ir_op(before, node);
    const IrBlock *block = ir_block(before, node);
    if (op && (op->block || node == search->root))
        touch_tree(search, op);
    for (op = block ? block->first : NULL; op; op = op->next)
        touch_tree(search, op);
}

static char *line_of(const Search *search, const Ir *ir, const IrOp *op) {
    return g_strdup(ir_print_op_line(ir, op, SEARCHED_TERM_BYTES, false, search->rows));
}

/* Spelling it out changes only a text with an alias, or one whose name lacks its dialect. */
static bool matches(const Search *search, const Ir *ir, const IrOp *op, const char *text) {
    if (!search->regex || g_regex_match(search->regex, text, 0, NULL))
        return true;
    return (strpbrk(text, "#!") || !strstr(text, op->form->name)) &&
           g_regex_match(search->regex,
                         ir_print_op_line(ir, op, SEARCHED_TERM_BYTES, true, search->rows), 0,
                         NULL);
}

static void read_before(Search *search, const Ir *before) {
    for (guint i = 0; i < search->erased->len; i++)
        touch_erased(search, before, g_array_index(search->erased, uint32_t, i));
    for (guint i = 0; i < search->touched->len; i++) {
        Touched *old = &g_array_index(search->touched, Touched, i);
        const IrOp *op = ir_op(before, old->id);
        if (!op)
            continue;
        old->form = op->form;
        old->text = line_of(search, before, op);
        if (matches(search, before, op, old->text))
            old->summary = ir_print_op_summary(before, op);
    }
}

static void compare(const Search *search, Touched *old, const Ir *after, GArray *found) {
    const IrOp *op = ir_op(after, old->id);
    HistoryGrepMatch match = {HISTORY_GREP_ERASED, old->id, NULL};
    if (op) {
        g_autofree char *text = line_of(search, after, op);
        bool differs = !old->form || old->form != op->form || g_strcmp0(old->text, text) != 0;
        match.change = old->form ? HISTORY_GREP_CHANGED : HISTORY_GREP_MADE;
        if (differs && (old->summary || matches(search, after, op, text)))
            match.text = ir_print_op_summary(after, op);
    } else {
        match.text = g_steal_pointer(&old->summary);
    }
    if (match.text)
        g_array_append_val(found, match);
}

GArray *history_grep(History *history, HistoryCursor *cursor, int64_t step, const GRegex *regex,
                     guint most) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(HistoryGrepMatch));
    g_array_set_clear_func(found, clear_match);
    HistoryStep row;
    if (!history_step(history, step, &row))
        return found;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(Touched));
    g_autoptr(GArray) erased = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(IrRows) rows = ir_rows_new();
    g_array_set_clear_func(touched, clear_touched);
    Search search = {
        regex, row.rule.kind == WIRE_STEP_LOAD ? 0 : row.frame.root, seen, touched, erased, rows};
    if (!history_scan_edits(cursor, step, step, note_edit, &search) ||
        touched->len + erased->len == 0)
        return found;
    const Ir *before = history_seek(cursor, step - 1);
    if (before)
        read_before(&search, before);
    const Ir *after = before ? history_seek(cursor, step) : NULL;
    for (guint i = 0; after && i < touched->len && found->len < most; i++)
        compare(&search, &g_array_index(touched, Touched, i), after, found);
    return found;
}

bool history_grep_hits(History *history, HistoryCursor *cursor, int64_t step, const GRegex *regex) {
    g_autoptr(GArray) found = history_grep(history, cursor, step, regex, 1);
    return found->len > 0;
}

const char *history_grep_word(HistoryGrepChange change) {
    static const char *const words[] = {[HISTORY_GREP_MADE] = "made",
                                        [HISTORY_GREP_CHANGED] = "changed",
                                        [HISTORY_GREP_ERASED] = "erased"};
    return words[change];
}
